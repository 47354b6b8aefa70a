import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { project, ROOT, RUNTIME } from "../support/project.ts";
import { noPython, PYTHON } from "../support/python.ts";
import { streamingModel } from "../support/streaming-model.ts";

function assistant({ messages }) {
  const { role, content } = messages.at(-1);
  if (role === "tool") return { text: content };
  return JSON.stringify(content).includes("A-17") ? { calls: [["lookup_order", { id: "A-17" }]] } : { text: "Hello!" };
}

async function passesWithEachFramework(example, env = {}) {
  using model = streamingModel(assistant);
  using dir = project({}, { ...model.env, OPENAI_BASE_URL: model.url, ...env });
  const { runs, exitCode } = await dir.run(join(ROOT, "examples", example), "--out", join(dir.path, "runs"));
  expect([exitCode, runs.length, model.requests.length]).toEqual([0, 3, 9]);
  for (const { id } of runs) {
    const { transcript } = dir.cases(id).find(({ transcript }) => transcript.toolCalls.length > 0);
    expect(transcript).toMatchObject({
      steps: 2,
      usage: { inputTokens: 200 },
      toolCalls: [{ result: "It has shipped." }],
    });
  }
}

test("examples/frameworks passes with each framework, and counts its model calls", () =>
  passesWithEachFramework("frameworks"));

test.skipIf(noPython)("examples/python-frameworks does so too", () =>
  passesWithEachFramework("python-frameworks", { VIRTUAL_ENV: dirname(dirname(PYTHON)), PYTHONDONTWRITEBYTECODE: "1" }),
);

test("examples/chat-route passes with its URL alone", async () => {
  using model = streamingModel(assistant);
  using dir = project({}, model.env);
  const env = { PORT: "0", OPENAI_BASE_URL: model.url };
  await using route = dir.spawn([join(ROOT, "examples/chat-route/server.ts")], env, RUNTIME);
  const { value: greeting } = await route.stdout.getReader().read();
  const [url] = /http\S+/.exec(Buffer.from(greeting).toString());
  const suite = readFileSync(join(ROOT, "examples/chat-route/route.eval.yaml"), "utf8");
  dir.write("route.eval.yaml", suite.replace("http://127.0.0.1:8788/api/chat", url));
  const { exitCode, cases } = await dir.run();
  expect([exitCode, cases[0].transcript.steps, model.requests.length]).toEqual([0, 3, 3]);
});
