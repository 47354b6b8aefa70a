import { expect, test } from "bun:test";
import { noPython3 } from "../support/python3.ts";
import { startService, until } from "../support/service.ts";
import { isAlive } from "./support.ts";

test.skipIf(noPython3)(
  "the service runs the operator's Python functions by ref, and ends their workers with the run",
  async () => {
    const files = {
      "proofmark.yaml": "subjects:\n  echo: { kind: agent, module: own.py }\nevaluators:\n  same: { module: own.py }\n",
      "own.py": `import os
with open("pids.log", "a") as log: print(os.getpid(), file=log)
def agent(input): return input
def check(sample): return sample.output == sample.input`,
    };
    await using service = await startService({ files, ownProcess: true });
    await service.put("suite", {
      subject: { kind: "agent", ref: "echo" },
      dataset: { kind: "fixed", rows: Array.from({ length: 40 }, (_, index) => ({ input: `case ${index}` })) },
      evaluators: [{ kind: "custom", params: { ref: "same" } }],
    });
    expect((await service.gate("suite")).status).toBe(200);
    const pids = service.dir.read("pids.log").trim().split("\n");
    // One for the agent and one for the check, at the upload and again for the run.
    expect(pids).toHaveLength(4);
    await until(() => !pids.some(isAlive));
  },
);
