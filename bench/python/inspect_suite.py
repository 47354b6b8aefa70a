"""The same work in Inspect AI. Exits 1 unless every case passes."""

import sys

from agent import agent
from inspect_ai import Task, eval
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import includes
from inspect_ai.solver import solver


@solver
def ask_agent():
    async def solve(state, _generate):
        state.output = ModelOutput.from_content("agent", await agent(state.input_text))
        return state

    return solve


task = Task(dataset=json_dataset("rows.jsonl", FieldSpec(target="expected")), solver=ask_agent(), scorer=includes())
[log] = eval(task, model=None, max_samples=16, display="none")
sys.exit(0 if log.status == "success" and log.results.scores[0].metrics["accuracy"].value == 1 else 1)
