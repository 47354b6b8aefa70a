from pydantic_ai import Agent, AgentRunResult
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from shop import API_KEY, BASE_URL, INSTRUCTIONS, MODEL, lookup_order

model = OpenAIChatModel(MODEL, provider=OpenAIProvider(base_url=BASE_URL, api_key=API_KEY))
assistant = Agent(model, instructions=INSTRUCTIONS, tools=[lookup_order])


async def agent(question: str) -> AgentRunResult[str]:
    return await assistant.run(question)
