"""An agent that takes 1.5 s to import, and 50 ms to answer. It sleeps, so many imports at once cost no more."""

import asyncio
import time

time.sleep(1.5)


async def agent(question: str) -> str:
    await asyncio.sleep(0.05)
    return f"You asked: {question}"
