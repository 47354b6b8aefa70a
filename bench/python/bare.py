"""The same work with no tool. Exits 1 unless every case passes."""

import asyncio
import json
import sys
from pathlib import Path

from agent import agent


async def main() -> bool:
    slots = asyncio.Semaphore(16)

    async def passes(row: dict[str, str]) -> bool:
        async with slots:
            return row["expected"] in await agent(row["input"])

    rows = map(json.loads, Path("rows.jsonl").read_text().splitlines())
    return all(await asyncio.gather(*map(passes, rows)))


sys.exit(0 if asyncio.run(main()) else 1)
