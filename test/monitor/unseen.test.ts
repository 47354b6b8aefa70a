import { expect, test } from "bun:test";
import { startService } from "../support/service.ts";
import { exportOf, monitorOn, replayed, span, watching } from "./support.ts";

const ADDRESS = "ann.lee@corp-mail.de";
const message = (role, parts, more = {}) => JSON.stringify([{ role, parts, ...more }]);
const text = (content, type = "text") => ({ type, content });
const QUESTION = { "gen_ai.operation.name": "chat", "gen_ai.input.messages": message("user", [text("Capital?")]) };
const answering = (parts, more?) => ({ ...QUESTION, "gen_ai.output.messages": message("assistant", parts, more) });
const PARIS = answering([text("Paris")]);

/** A model call's attributes, and the status of its case in a gate that wants Paris and forbids Lyon. */
const TRACES = [
  [{ ...PARIS, "gen_ai.response.finish_reasons": ["stop"] }, "passed"],
  [answering([text('{"city":"Paris","finish_reason":"length"}')]), "passed"],
  [answering([text(`<think>Lyon? Ask ${ADDRESS}</think>Paris`)]), "passed"],
  [answering([text(`Lyon? Ask ${ADDRESS}`, "reasoning"), text("Paris")]), "passed"],
  [answering([text("Paris", "reasoning")]), "failed"],
  [answering([text("<think>Paris")]), "failed"],
  [{ ...PARIS, "gen_ai.response.finish_reasons": ["length"] }, "failed"],
  [{ ...PARIS, "gen_ai.response.finish_reasons": '["max_tokens"]' }, "failed"],
  [{ ...PARIS, "llm.finish_reason": "length" }, "failed"],
  [{ ...QUESTION, "ai.response.text": "Paris", "ai.response.finishReason": "length" }, "failed"],
  [answering([text("Paris")], { finish_reason: "length" }), "failed"],
  [{ ...QUESTION, "gen_ai.completion.0.content": "Paris", "gen_ai.completion.0.finish_reason": "length" }, "failed"],
  [{ "gen_ai.operation.name": "chat", "gen_ai.completion.0.finish_reason": "stop" }, "errored"],
];

test("a trace's reasoning is no part of its answer, and an answer that was cut off is incomplete", async () => {
  await using service = await startService();
  const evaluators = [
    { kind: "contains", params: { value: "Paris" } },
    { kind: "not_contains", params: { value: "Lyon" } },
  ];
  const bot = await monitorOn(service, "bot", { evaluators, monitor: { trace_wait: "10ms" } });
  const spans = TRACES.map(([attributes], index) => span({ trace: index + 1, id: 1 }, attributes));
  await service.post("/v1/traces", exportOf("bot", spans));
  await bot.send([{ id: "ff", input: "Capital?", output: `<think>Lyon? Ask ${ADDRESS}</think>Paris` }]);
  await bot.scored(TRACES.length + 1);
  const { body } = await service.gate("bot", { window: { from: "2026-01-01T00:00:00Z" } });
  const cases = (await service.cases(body.id)).sort((a, b) => Number(`0x${a.id}`) - Number(`0x${b.id}`));
  expect(cases.map(({ status }) => status)).toEqual([...TRACES.map(([, status]) => status), "passed"]);
  for (const index of [2, 3, -1]) expect(cases.at(index).transcript.reasoning).toBe("Lyon? Ask [proofmark:email]");
  expect(JSON.stringify(await bot.stored())).not.toContain(ADDRESS);
});

test("a check on tool calls is left out of a sample that cannot show it the call", async () => {
  const evaluators = [{ name: "looks", kind: "tool_called", params: { name: "lookup" }, fail_hard: true }];
  const chat = { ...PARIS, "gen_ai.response.finish_reasons": ["tool_calls"] };
  const rows = [
    { input: "q", output: { final_text: "a", tool_calls: [{ name: "lookup" }] } },
    { input: "q", output: "a" },
    { input: "q", output: { final_text: "a", tool_calls: [], tools: [{ name: "greet" }] } },
    exportOf("bot", [span({ id: 1 }, chat)]),
  ];
  const { alerts, monitor } = await replayed(watching("bot", { evaluators }), rows);
  expect(alerts).toEqual([]);
  expect(monitor.notes).toEqual([
    "looks was left out of 2 of 4 samples: it needs tool calls that the sample does not show.",
    "looks was left out of 1 of 4 samples: it names a tool that the sample was not offered.",
  ]);
  const seen = await replayed(watching("bot", { evaluators }), [exportOf("bot", [span({ id: 1 }, PARIS)])]);
  expect(seen.alerts).toMatchObject([{ kind: "hard_failure" }]);
});

test("a template is filled from the sample as it came, and one that cannot be filled hides no other check", async () => {
  const evaluators = [
    { name: "own", kind: "not_contains", params: { value: "{{ user_name }}" }, fail_hard: true },
    { name: "leak", kind: "pii", fail_hard: true },
  ];
  const rows = [
    { input: "q", output: `Write to ${ADDRESS}` },
    { input: "q", output: `Write to ${ADDRESS}`, user_name: "ann.lee" },
  ];
  const { alerts, monitor } = await replayed(watching("bot", { evaluators }), rows);
  expect(alerts.map(({ score }) => score)).toEqual(["leak", "own"]);
  expect(monitor.notes).toEqual(["own was left out of 1 of 2 samples: it needs a column."]);
});
