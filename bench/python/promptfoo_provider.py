"""The agent as a Python provider of promptfoo."""

from agent import agent


async def call_api(prompt: str, _options: object, _context: object) -> dict[str, str]:
    return {"output": await agent(prompt)}
