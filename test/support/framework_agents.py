"""One agent in each Python framework. A case's `how` names the function that runs it."""

import datetime
import os
from concurrent.futures import ThreadPoolExecutor

import agents
import pydantic_ai
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.agents.structured_output import ToolStrategy
from langchain_core.language_models.fake_chat_models import FakeListChatModel
from langchain_core.messages import BaseMessage, HumanMessage
from langchain_core.tools import ToolException, tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState, StateGraph
from langgraph.types import Command, interrupt
from openai import AsyncOpenAI
from pydantic import BaseModel, TypeAdapter
from pydantic_ai.capabilities import ProcessHistory
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.models.test import TestModel
from pydantic_ai.providers.openai import OpenAIProvider

agents.set_tracing_disabled(True)
URL = os.environ["MODEL_URL"]
kept = {}


class Answer(BaseModel):
    total: int
    currency: str = "EUR"


class TypedState(BaseModel):
    messages: list[BaseMessage]


def client():
    return AsyncOpenAI(base_url=URL, api_key="none", max_retries=0)


def lookup_raising(error):
    def lookup(id: str):
        """Look an order up."""
        if id == "bad":
            raise error("No such order")
        if id == "odd":
            return {"weight": float("nan"), "since": datetime.date(2020, 1, 2), "label": b"abc"}
        return f"Order {id} shipped"

    return lookup


def refund(id: str) -> str:
    """Refund an order."""
    return "Done"


def pydantic_agent(question, **settings):
    async def ask_billing(context: pydantic_ai.RunContext, input: str) -> str:
        usage = context.usage if "shared" in question else None
        return (await pydantic_agent(input).run(input, usage=usage)).output

    if "extract" in question or "json" in question:
        kind = pydantic_ai.NativeOutput(Answer) if "json" in question else pydantic_ai.ToolOutput(Answer, name="Answer")
        settings["output_type"] = kind
    model = OpenAIChatModel("mock", provider=OpenAIProvider(openai_client=client()))
    tools = [lookup_raising(pydantic_ai.ModelRetry), pydantic_ai.Tool(refund, requires_approval=True), ask_billing]
    settings = {"output_type": [str, pydantic_ai.DeferredToolRequests], "tools": tools, **settings}
    return pydantic_ai.Agent(model, **settings)


async def pydantic_run(question, context):
    last, given = kept.get(context.session), {}
    if question in ("yes", "no"):
        approvals = {call.tool_call_id: question == "yes" for call in last.output.approvals}
        question, given = "", {"deferred_tool_results": pydantic_ai.DeferredToolResults(approvals=approvals)}
    if last:
        given |= {"message_history": last.all_messages(), "usage": last.usage if "carried" in question else None}
    kept[context.session] = await pydantic_agent(question).run(question or None, **given)
    return kept[context.session]


async def pydantic_messages(question, context):
    return (await pydantic_run(question, context)).all_messages()


def pydantic_pooled(question, _):
    def ask_billing(input: str) -> str:
        with ThreadPoolExecutor() as pool:
            return pool.submit(pydantic_agent(input).run_sync, input).result().output

    return pydantic_agent(question, tools=[ask_billing]).run(question)


async def pydantic_json(question, _):
    result = await pydantic_agent(question).run(question)
    return TypeAdapter(pydantic_ai.AgentRunResult[object]).dump_python(result, mode="json")


async def pydantic_read_stream(question, _):
    async with pydantic_agent(question).run_stream(question) as run:
        await run.get_output()
    run.context = ["A passage"]
    return run


def pydantic_validated(question, _):
    agent = pydantic_agent(question)

    @agent.output_validator
    def check(text):
        if "Draft" in text:
            raise pydantic_ai.ModelRetry("redraft")
        return text

    return agent.run(question)


def pydantic_with_metadata(question, _):
    def lookup(id: str):
        metadata = {"connection": object()}
        metadata["itself"] = metadata
        return pydantic_ai.ToolReturn("Shipped", metadata=metadata)

    return pydantic_agent(question, tools=[lookup]).run(question)


def pydantic_trimmed(question, _):
    def trim(messages):
        return messages if len(messages) < 5 else [messages[0], *messages[-2:]]

    return pydantic_agent(question, capabilities=[ProcessHistory(trim)]).run(question)


def pydantic_external(question, _):
    tools = pydantic_ai.ExternalToolset([pydantic_ai.ToolDefinition(name="lookup")])
    return pydantic_agent(question, tools=[], toolsets=[tools]).run(question)


def openai_agent(question):
    model = agents.OpenAIChatCompletionsModel("mock", client())
    lookup = agents.function_tool(lookup_raising(ValueError))
    billing = agents.Agent(name="billing", model=model, tools=[lookup])

    async def ask_billing(input: str) -> str:
        return (await agents.Runner.run(billing, input)).final_output

    ask = billing.as_tool("ask_billing", "Asks.") if "shared" in question else agents.function_tool(ask_billing)
    tools = [lookup, agents.function_tool(refund, needs_approval=True), ask]
    output_type = Answer if "json" in question else None
    return agents.Agent(name="shop", model=model, tools=tools, handoffs=[billing], output_type=output_type)


async def openai_run(question, context):
    last, agent, given = kept.get(context.session), openai_agent(question), question
    if question in ("yes", "no"):
        agent, given = last.last_agent, last.to_state()
        (given.approve if question == "yes" else given.reject)(last.interruptions[0])
    elif last:
        given = [*last.to_input_list(), {"role": "user", "content": question}]
    kept[context.session] = await agents.Runner.run(agent, given)
    return kept[context.session]


async def openai_stream(question, _):
    return agents.Runner.run_streamed(openai_agent(question), question)


async def openai_read_stream(question, context):
    run = await openai_stream(question, context)
    async for _ in run.stream_events():
        pass
    return run


def chat_model():
    return ChatOpenAI(model="mock", base_url=URL, api_key="none", max_retries=0, stream_usage=True)


threads = InMemorySaver()


def graph(question):
    def ask_billing(input: str) -> str:
        """Ask the billing agent."""
        return create_agent(chat_model(), [lookup]).invoke({"messages": input})["messages"][-1].text

    lookup = tool(lookup_raising(ToolException))
    lookup.handle_tool_error = True
    return create_agent(
        chat_model(),
        [lookup, refund, ask_billing],
        middleware=[HumanInTheLoopMiddleware({"refund": True})],
        response_format=ToolStrategy(Answer) if "extract" in question else None,
        checkpointer=threads,
    )


def graph_call(method, **options):
    def call(question, context):
        given = {"messages": question}
        if question in ("yes", "no"):
            given = Command(resume={"decisions": [{"type": "approve" if question == "yes" else "reject"}]})
        return getattr(graph(question), method)(given, {"configurable": {"thread_id": context.session}}, **options)

    return call


def own_graph(node):
    return StateGraph(MessagesState).add_node("only", node).set_entry_point("only").compile()


def delegate(state):
    inner = create_agent(chat_model(), [lookup_raising(ValueError)])
    return {"messages": inner.invoke(state)["messages"][-1]}


HOW = {
    "pydantic run": pydantic_run,
    "pydantic sync": lambda question, _: pydantic_agent(question).run_sync(question),
    "pydantic messages": pydantic_messages,
    "pydantic pooled": pydantic_pooled,
    "pydantic json": pydantic_json,
    "pydantic events": lambda question, _: pydantic_agent(question).run_stream_events(question),
    "pydantic iter": lambda question, _: pydantic_agent(question).iter(question),
    "pydantic stream": lambda question, _: pydantic_agent(question).run_stream(question),
    "pydantic sync stream": lambda question, _: pydantic_agent(question).run_stream_sync(question),
    "pydantic read stream": pydantic_read_stream,
    "pydantic validated": pydantic_validated,
    "pydantic metadata": pydantic_with_metadata,
    "pydantic trimmed": pydantic_trimmed,
    "pydantic external": pydantic_external,
    "pydantic function": lambda question, _: pydantic_agent(
        question, tools=[], output_type=pydantic_ai.ToolOutput(lookup_raising(ValueError), name="lookup")
    ).run(question),
    "pydantic test model": lambda question, _: pydantic_ai.Agent(TestModel(), output_type=Answer, tools=[refund]).run(
        question
    ),
    "openai run": openai_run,
    "openai stream": openai_stream,
    "openai read stream": openai_read_stream,
    "graph invoke": graph_call("invoke"),
    "graph v2": graph_call("ainvoke", version="v2"),
    "graph updates": graph_call("astream", stream_mode="updates"),
    "graph values": graph_call("stream", stream_mode="values"),
    "graph v2 values": graph_call("stream", stream_mode="values", version="v2"),
    "graph tokens": graph_call("stream", stream_mode="messages"),
    "graph typed": lambda question, _: TypedState(messages=[HumanMessage(question), chat_model().invoke(question)]),
    "graph node": lambda question, _: own_graph(delegate).invoke({"messages": question}),
    "graph tuple": lambda question, _: own_graph(lambda _: {"messages": [("ai", "Hi")]}).stream({"messages": question}),
    "graph asks": lambda question, _: own_graph(lambda _: interrupt("Which order?")).invoke({"messages": question}),
    "graph fake": lambda question, _: create_agent(FakeListChatModel(responses=["Hi"])).invoke({"messages": question}),
    "model invoke": lambda question, _: chat_model().invoke(question),
    "model stream": lambda question, _: chat_model().astream(question),
}


def agent(question, context):
    return HOW[context.vars["how"]](question, context)
