"""What the three agents share: a model's address, their instructions and one tool."""

import os

BASE_URL = os.environ.get("OPENAI_BASE_URL", "http://127.0.0.1:8080/v1")
API_KEY = os.environ.get("OPENAI_API_KEY", "none")
MODEL = os.environ["AGENT_MODEL"]

INSTRUCTIONS = "You are a shop's assistant. Look an order up before you say where it is."


def lookup_order(id: str) -> str:
    """Give the status of an order."""
    return "It has shipped." if id == "A-17" else "There is no such order."
