import { expect, test } from "bun:test";
import { join } from "node:path";
import { z } from "zod";
import { bundle } from "../../src/cli/bundle.ts";
import { validate, validateAsWritten } from "../../src/core/config/validate.ts";
import { locate, parseYaml } from "../../src/core/config/yaml.ts";
import { definition, jsonl, project } from "../support/project.ts";

async function filesOf(spec, files) {
  using dir = project({ "suite.yaml": definition(spec), "unrelated.txt": "private", ...files });
  return [...(await bundle(join(dir.path, "suite.yaml"))).files.keys()].sort();
}

const oneRow = { dataset: { kind: "fixed", rows: [{ input: "q", expected: "a" }] }, evaluators: ["contains"] };

test("the files of checks are found with no judge model, wherever the check is written", async () => {
  const rows = [
    { input: "q", rubric: "picked.txt", evaluators: [{ kind: "tool_args_valid", params: { tools: "tools.json" } }] },
    { turns: [{ input: "q", evaluators: [{ kind: "rubric", params: { rubric_ref: "turn.txt" } }] }] },
  ];
  const files = {
    "picked.txt": "Brief.",
    "rows.jsonl": jsonl(rows),
    "schemas/answer.json": JSON.stringify({ properties: { part: { $ref: "part.json" } } }),
    "schemas/part.json": JSON.stringify({ type: "string" }),
    "suite.txt": "Answers in {{ input }}.",
    "tools.json": JSON.stringify([{ name: "look_up" }]),
    "turn.txt": "Polite.",
  };
  const evaluators = [
    { kind: "rubric", params: { rubric_ref: "missing.txt" } },
    { kind: "rubric", params: { rubric_ref: "suite.txt" } },
    { kind: "rubric", params: { rubric_ref: { column: "rubric" } } },
    { kind: "matches_schema", params: { schema: "schemas/answer.json" } },
  ];
  const spec = { subject: { kind: "bot", ref: "known-to-the-service" }, dataset: { kind: "file", path: "rows.jsonl" } };
  expect(await filesOf({ ...spec, evaluators }, files)).toEqual(Object.keys(files));
});

test.each([[undefined], ["v1"], ["gone"]])("every version is found, when the default is %p", async (version) => {
  const files = { "prompts/v1.md": "One", "prompts/v2.md": "Two" };
  const subject = { kind: "prompt", ref: "./prompts/{version}.md", model: "m", version };
  expect(await filesOf({ subject, ...oneRow }, files)).toEqual(Object.keys(files));
  const pinned = { subject, candidates: [{ version: "v2" }], ...oneRow };
  expect(await filesOf(pinned, files)).toEqual(["prompts/v2.md"]);
});

test("each version of a skill comes with its files and rivals, but not its hidden files", async () => {
  const skill = (name) => `---\nname: ${name}\ndescription: Helps.\n---\nHelp.`;
  const files = { "other/SKILL.md": skill("other"), "v1/SKILL.md": skill("refunds"), "v1/notes.md": "Notes" };
  const subject = { kind: "skill", ref: "{version}", model: "m", rivals: ["other"] };
  expect(await filesOf({ subject, ...oneRow }, { ...files, "v1/.env": "KEY=1" })).toEqual(Object.keys(files));
});

test("validation takes numbers as they were typed, and leaves its input as it was", () => {
  const schema = z.object({
    codes: z.array(z.string()),
    more: z.object({ version: z.string() }),
    n: z.int().default(1),
  });
  const document = parseYaml("codes: [007, true]\nmore:\n  version: 1.10\n", "a.yaml");
  const typed = { codes: ["007", "true"], more: { version: "1.10" } };
  expect(validate(schema, document, { label: "it" })).toEqual({ ...typed, n: 1 });
  const written = validateAsWritten(schema, document, { label: "it" });
  expect(written).toEqual(typed);
  expect(locate(written.more, "version")).toEqual({ file: "a.yaml", line: 3 });
  expect(document).toEqual({ codes: [7, true], more: { version: 1.1 } });
});

test("two rows' checks that differ only in how a number is typed stay apart", async () => {
  const row = (id, value) =>
    `{ id: ${id}, input: q, output: "1.1", evaluators: [{ kind: contains, params: { value: ${value} } }] }`;
  const rows = `[${row("short", "1.1")}, ${row("long", "1.10")}]`;
  const spec = `{ subject: { kind: system }, dataset: { kind: fixed, rows: ${rows} } }`;
  using dir = project({ "suite.yaml": `{ kind: evaluation, metadata: { name: suite }, spec: ${spec} }` });
  const { cases } = await dir.run("suite.yaml");
  expect(Object.fromEntries(cases.map(({ id, status }) => [id, status]))).toEqual({ short: "passed", long: "failed" });
});
