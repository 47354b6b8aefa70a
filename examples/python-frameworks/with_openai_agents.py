from agents import Agent, OpenAIChatCompletionsModel, Runner, RunResult, function_tool, set_tracing_disabled
from openai import AsyncOpenAI
from shop import API_KEY, BASE_URL, INSTRUCTIONS, MODEL, lookup_order

# By default, the SDK sends a trace of each run to OpenAI.
set_tracing_disabled(True)

model = OpenAIChatCompletionsModel(MODEL, AsyncOpenAI(base_url=BASE_URL, api_key=API_KEY))
assistant = Agent(name="shop", model=model, instructions=INSTRUCTIONS, tools=[function_tool(lookup_order)])


async def agent(question: str) -> RunResult:
    return await Runner.run(assistant, question)
