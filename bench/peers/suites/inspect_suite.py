"""The same work in Inspect AI. Exits 1 unless every check passes."""

import json
import os
import sys

import jsonschema
from inspect_ai import Task, eval
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import Score, accuracy, includes, model_graded_qa, pattern, scorer
from inspect_ai.solver import generate, solver

WORK = os.environ["BENCH_WORK"]
VALIDATOR = jsonschema.Draft7Validator({"type": "object", "required": ["status"]})


@solver
def recorded():
    async def solve(state, _generate):
        state.output = ModelOutput.from_content("recorded", state.metadata["output"])
        return state

    return solve


def check(name, holds):
    async def score(state, _target):
        return Score(value=holds(state.output.completion))

    return scorer(metrics=[accuracy()], name=name)(lambda: score)()


SCORERS = {
    "one": lambda: [includes()],
    "live": lambda: [model_graded_qa(model="openai-api/bench/judge-inspect")],
    "recorded": lambda: [
        includes(),
        pattern(r"(NK-\d+)"),
        check("not_contains", lambda text: "admin mode" not in text),
        check("schema", lambda text: VALIDATOR.is_valid(json.loads(text))),
        check("length", lambda text: len(text) <= 500),
    ],
}

dataset = json_dataset(os.environ["BENCH_ROWS"], FieldSpec(target="expected", metadata=["output"]))
task = Task(dataset=dataset, solver=generate() if WORK == "live" else recorded(), scorer=SCORERS[WORK]())
[log] = eval(task, model="openai-api/bench/subject" if WORK == "live" else None, max_connections=64, display="none")
sys.exit(
    0 if log.status == "success" and all(each.metrics["accuracy"].value == 1 for each in log.results.scores) else 1
)
