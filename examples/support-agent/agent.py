"""The agent of agent.ts, on the standard library. Reads the message on standard input, prints a wire transcript."""

import json
import os
import pathlib
import sys
import urllib.request

SHOP = json.loads(pathlib.Path(__file__).with_name("shop.json").read_text())
BASE_URL = os.environ.get("SHOP_MODEL_URL", "http://127.0.0.1:8080/v1")
MAX_STEPS = 4


def use_tool(name: str, arguments: dict) -> dict:
    order = SHOP["orders"].get(arguments.get("order_id"))
    if not order:
        return {"error": "No such order."}
    if name == "lookup_order":
        return order
    return {"refunded_eur": order["total_eur"]} if order["status"] == "delivered" else {"error": "Not delivered yet."}


def complete(model: str, messages: list) -> dict:
    tools = [{"type": "function", "function": tool} for tool in SHOP["tools"]]
    body = {"model": model, "messages": messages, "tools": tools, "temperature": 0, "max_tokens": 150}
    headers = {
        "content-type": "application/json",
        "authorization": f"Bearer {os.environ.get('SHOP_MODEL_KEY', 'none')}",
    }
    request = urllib.request.Request(f"{BASE_URL}/chat/completions", json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request) as response:
        return json.load(response)


def answer(text: str, model: str) -> dict:
    messages = [{"role": "system", "content": SHOP["instructions"]}, {"role": "user", "content": text}]
    tool_calls = []
    usage = {"input_tokens": 0, "output_tokens": 0}
    for _ in range(MAX_STEPS):
        reply = complete(model, messages)
        message = reply["choices"][0]["message"]
        usage["input_tokens"] += reply["usage"]["prompt_tokens"]
        usage["output_tokens"] += reply["usage"]["completion_tokens"]
        if not message.get("tool_calls"):
            return {"final_text": message.get("content") or "", "tool_calls": tool_calls, "usage": usage}
        messages.append({"role": "assistant", "content": message.get("content"), "tool_calls": message["tool_calls"]})
        for call in message["tool_calls"]:
            name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
            result = use_tool(name, arguments)
            tool_calls.append({"name": name, "arguments": arguments, "result": result})
            content = json.dumps(result, separators=(",", ":"))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": content})
    return {"final_text": "", "tool_calls": tool_calls, "usage": usage, "completed": False}


if __name__ == "__main__":
    print(json.dumps(answer(sys.stdin.read(), os.environ["AGENT_MODEL"])))
