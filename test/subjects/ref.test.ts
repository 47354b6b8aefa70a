import { expect, test } from "bun:test";
import { z } from "zod";
import { uploadedFiles } from "../../src/core/config/files.ts";
import { subjectSchema } from "../../src/subjects/index.ts";
import { scriptedGateway } from "../support/gateway.ts";
import { bench, evaluate, refusal, serve } from "./support.ts";

const FILES = {
  "prompts/v1.yaml": "model: small\nparams: { top_p: 0.5, seed: 1 }\nmessages: [{ role: system, content: one }]\n",
  "prompts/v2.yaml": "model: small\nmessages: [{ role: system, content: two }]\n",
  "proofmark.yaml": `subjects:
  support: { kind: prompt, ref: "prompts/{version}.yaml" }
  small: { kind: model, ref: small, system: Be brief. }
  sales-v1: { model: small, template: sell }
  shell: { kind: agent, cmd: [echo, '{"final_text":"from the operator"}'] }
`,
};

test("--subject-version selects a prompt's file, and a missing one stops the run before any call", async () => {
  using gateway = scriptedGateway();
  const suite = { subject: { kind: "prompt", ref: "support" }, files: FILES, env: gateway.env };
  const missing = await evaluate({ ...suite, args: ["--subject-version", "v3"] });
  expect([missing.exitCode, gateway.requests]).toEqual([2, []]);
  expect(missing.reasons).toContain("prompts/v3.yaml");
  const found = await evaluate({ ...suite, args: ["--subject-version", "v2"] });
  expect([found.exitCode, found.run.candidates[0].name, gateway.requests[0].text]).toEqual([0, "small", "two\nHi"]);
});

test.each([
  [{ kind: "model", ref: "a/b" }, {}, { model: "a/b", messages: [{ role: "user", content: "Hi" }] }],
  [{ kind: "model", ref: "a/b" }, { model: "c" }, { model: "c" }],
  [{ kind: "model", ref: "./weights/small.gguf" }, {}, { model: "./weights/small.gguf" }],
  [{ kind: "model", model: "a" }, { ref: "c" }, { model: "c" }],
  [{ kind: "model", ref: "{version}" }, { version: "m-4.1" }, { model: "m-4.1" }],
  [{ kind: "model", ref: "small" }, { model: "c" }, { model: "c", messages: [{ content: "Be brief." }, {}] }],
  [{ kind: "prompt", ref: "chat.default" }, {}, { model: "chat.default" }],
  [{ kind: "prompt", ref: "chat.{version}" }, { version: "v7" }, { model: "chat.v7" }],
  [{ kind: "prompt", ref: "sales-{version}" }, { version: "v1" }, { messages: [{ content: "sell" }, {}] }],
  [{ kind: "prompt", ref: "support", version: "v1" }, { version: "v2" }, { messages: [{ content: "two" }, {}] }],
  [{ kind: "prompt", file: "prompts/v1.yaml" }, { params: { seed: 2 } }, { top_p: 0.5, seed: 2 }],
  [
    { kind: "prompt", template: "old", model: "m" },
    { ref: "prompts/v2.yaml" },
    { model: "m", messages: [{ content: "two" }, {}] },
  ],
])("%j as %j sends %j", async (spec, candidate, request) => {
  using lab = bench(FILES);
  await lab.run(spec, {}, candidate);
  expect(lab.requests).toMatchObject([request]);
});

test.each([
  [{ kind: "prompt", ref: "support" }, {}, /^invalid_version.*needs a version/],
  [{ kind: "prompt", ref: "prompts/v1.yaml" }, { version: "v2" }, /^invalid_version.*no place/],
  [{ kind: "model", ref: "a/b" }, { version: "v2" }, /^invalid_version.*no place/],
  [{ kind: "prompt", ref: "support" }, { version: "../prompts/v1" }, /^invalid_version.*plain name/],
  [{ kind: "prompt", ref: "support" }, { version: "" }, /^invalid_version.*plain name/],
  [{ kind: "prompt", ref: "prompts/{version}" }, { version: "v3" }, /^invalid_version.*does not exist/],
  [{ kind: "prompt", ref: "sales-{version}" }, { version: "v3" }, /^invalid_version.*does not exist/],
  [{ kind: "prompt", ref: "promts/v1.yaml" }, {}, /^unknown_subject/],
  [{ kind: "prompt", file: "support" }, {}, /^unknown_subject/],
  [{ kind: "agent", ref: "shel" }, {}, /^unknown_subject.*Did you mean "shell"/],
  [{ kind: "bot", ref: "shell" }, {}, /^unknown_subject.*proofmark.yaml:5.*kind is agent/],
  [{ kind: "prompt", ref: "chat.default" }, { model: "other" }, /^invalid_candidate/],
  [{ kind: "model", ref: "m-{version}" }, { model: "other", version: "v2" }, /^invalid_candidate/],
  [{ kind: "model" }, { model: "a", ref: "b" }, /^invalid_candidate/],
  [{ kind: "model" }, {}, /^invalid_value.*names no model/],
  [{ kind: "prompt", model: "m" }, {}, /^invalid_value.*no text/],
  [{ kind: "agent", ref: "shell", cmd: ["true"] }, {}, /^invalid_value.*"cmd" cannot stand/],
  [{ kind: "agent", cmd: ["true"], headers: {} }, {}, /^unknown_key.*headers/],
  [{ kind: "agent", cmd: ["true"], timeout: "30" }, {}, /^invalid_value.*unit/],
  [{ kind: "model", reff: "m" }, {}, /^unknown_key.*Did you mean "ref"/],
  [{ kind: "modle" }, {}, /^unknown_kind.*Did you mean "model"/],
])("%j as %j is refused", async (spec, candidate, error) => {
  using lab = bench(FILES);
  expect(await refusal(lab.create(spec, candidate))).toMatch(error);
});

test("the hash follows the prompt's text and the version", async () => {
  using lab = bench(FILES);
  const hash = async (version) => (await lab.create({ kind: "prompt", ref: "support" }, { version })).hash;
  const [first, again, second] = [await hash("v1"), await hash("v1"), await hash("v2")];
  lab.dir.write("prompts/v1.yaml", FILES["prompts/v1.yaml"].replace("one", "uno"));
  expect(again).toBe(first);
  expect(new Set([first, second, await hash("v1")]).size).toBe(3);
});

test("an untrusted Definition reaches code and URLs only through the operator's entries", async () => {
  using bot = serve(() => ({ final_text: "reached" }));
  using lab = bench(FILES);
  const uploads = { "bot.yaml": `url: ${bot.url}`, "agent.ts": "export default () => 'ran'" };
  const files = uploadedFiles(new Map(Object.entries(uploads).map(([path, text]) => [path, new Blob([text])])));
  const run = (spec) => lab.run(spec, {}, {}, { files, trusted: false });
  for (const spec of [
    { kind: "agent", cmd: ["true"] },
    { kind: "agent", ref: "agent.ts" },
    { kind: "agent", url: bot.url },
    { kind: "bot", url: bot.url },
    { kind: "bot", ref: "bot.yaml" },
  ]) {
    expect(await refusal(run(spec))).toStartWith("not_allowed");
  }
  expect(await refusal(run({ kind: "agent", ref: "shell", env: { A: "b" } }))).toStartWith("invalid_value");
  expect(await refusal(run({ kind: "prompt", ref: `${lab.dir.path}/prompts/v1.yaml` }))).toStartWith("unknown_subject");
  expect(bot.requests).toEqual([]);
  expect((await run({ kind: "agent", ref: "shell" })).finalText).toBe("from the operator");
});

test("every kind is in the JSON Schema", () => {
  const kinds = z.toJSONSchema(subjectSchema, { io: "input" }).oneOf.map((each) => each.properties.kind.const);
  expect(kinds).toEqual(["model", "prompt", "skill", "bot", "agent", "system", "traffic"]);
});
