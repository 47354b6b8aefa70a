from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from shop import API_KEY, BASE_URL, INSTRUCTIONS, MODEL, lookup_order

model = ChatOpenAI(model=MODEL, base_url=BASE_URL, api_key=API_KEY)
assistant = create_agent(model, [lookup_order], system_prompt=INSTRUCTIONS)


async def agent(question: str) -> dict[str, object]:
    return await assistant.ainvoke({"messages": question})
