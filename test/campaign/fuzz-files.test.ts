import { spyOn, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { definitionSource } from "../../src/authoring/definition.ts";
import { runProgram } from "../../src/cli/program.ts";
import { ProofmarkError } from "../../src/core/errors.ts";
import { baselineFileName } from "../../src/engine/baseline/baseline.ts";
import { renderRun } from "../../src/reports/terminal.ts";
import { readResults } from "../../src/storage/folder/folder.ts";
import { inspectSuite } from "../../src/suites/inspect-suite.ts";
import { runSuite } from "../../src/suites/run-suite.ts";
import { jsonl, parseLines, project } from "../support/project.ts";
import { fuzzData, fuzzText } from "./fuzz.ts";
import { CONFIG, CSV, LIVE, onFile, onSubject, PROMPT, RECORDED, ROWS, SKILL } from "./samples.ts";

const yaml = (value) => stringify(value, { aliasDuplicateObjects: false });

/** Damaged files are only validated, unless their suite is a recorded one, so that no input can cause a call. */
function workshop(suite, files = {}) {
  const dir = project({ "suite.yaml": yaml(suite), "proofmark.yaml": yaml(CONFIG), ...files });
  const out = join(dir.path, "runs");
  const source = () => definitionSource(join(dir.path, "suite.yaml"));
  return {
    ...dir,
    out,
    /** A reader that saves its input under `name` and then acts. */
    saving: (name, act) => (text) => {
      dir.write(name, text);
      return act();
    },
    async validate() {
      const { error } = await inspectSuite(await source(), { out }, false);
      if (error) throw ProofmarkError.restore(error);
    },
    async score(options = {}) {
      const run = await runSuite(await source(), { out, ...options });
      const results = [...readResults(run)];
      renderRun(run.record, results, undefined);
      if (run.record.candidates.length === 0) throw ProofmarkError.restore(run.record.reasons[0]);
      return [run.record.reasons, results.map(({ error }) => error)];
    },
    /** A command that only reads. It throws what the command line would show as a crash. */
    async command(...args) {
      const said = [];
      const note = (text) => said.push(String(text)) > 0;
      using _log = spyOn(console, "log").mockImplementation(note);
      using _error = spyOn(console, "error").mockImplementation(note);
      using _out = spyOn(process.stdout, "write").mockImplementation(note);
      await runProgram(args);
      return said;
    },
  };
}

test("a Definition of recorded answers", async () => {
  using shop = workshop(RECORDED, { "proofmark.yaml": "" });
  await fuzzData(RECORDED, 100, shop.saving("suite.yaml", shop.score), yaml);
});

test("a Definition of a live subject", async () => {
  using shop = workshop(LIVE);
  await fuzzData(LIVE, 100, shop.saving("suite.yaml", shop.validate), yaml);
});

test("proofmark.yaml", async () => {
  using shop = workshop(onSubject({ kind: "bot", ref: "help" }));
  await fuzzData(CONFIG, 100, shop.saving("proofmark.yaml", shop.validate), yaml);
});

test.each([
  ["rows.json", (rows) => JSON.stringify(rows, null, 1)],
  ["rows.jsonl", jsonl],
  ["rows.yaml", yaml],
])("the dataset %s", async (name, write) => {
  using shop = workshop(onFile(name), { "proofmark.yaml": "" });
  await fuzzData(ROWS, 60, shop.saving(name, shop.score), write);
});

test.each([
  ["rows.csv", CSV],
  ["rows.tsv", CSV.replaceAll(",", "\t")],
])("the dataset %s", async (name, text) => {
  using shop = workshop(onFile(name), { "proofmark.yaml": "" });
  await fuzzText(text, 60, shop.saving(name, shop.score));
});

test.each([
  ["prompt.md", PROMPT, { kind: "prompt", ref: "prompt.md" }],
  ["notes/SKILL.md", SKILL, { kind: "skill", ref: "notes", model: "small" }],
])("the subject %s", async (name, text, subject) => {
  using shop = workshop(onSubject(subject));
  await fuzzText(text, 100, shop.saving(name, shop.validate));
});

test("a baseline", async () => {
  const suite = onFile("rows.jsonl", { thresholds: { regression: {} } });
  using shop = workshop(suite, { "rows.jsonl": jsonl(ROWS), "proofmark.yaml": "" });
  await shop.cli("baseline", "accept", "suite.yaml");
  const name = baselineFileName("suite");
  await fuzzData(JSON.parse(shop.read(name)), 60, shop.saving(name, shop.score));
});

test.each([
  ["run.json", JSON.parse, JSON.stringify],
  ["cases.jsonl", parseLines, jsonl],
])("%s in a run folder", async (name, parse, write) => {
  const suite = onFile("rows.jsonl", { thresholds: { overall_score: 0.9 }, evaluators: ["contains", "exact_match"] });
  using shop = workshop(suite, { "rows.jsonl": jsonl(ROWS), "proofmark.yaml": "" });
  await shop.score();
  const [id] = shop.runIds();
  const whole = ["run.json", "cases.jsonl"].map((file) => [`runs/${id}/${file}`, shop.read(`runs/${id}/${file}`)]);
  const reports = ["junit", "markdown", "html"].flatMap((kind) => [`--${kind}`, join(shop.path, kind)]);
  const read = async (text) => {
    rmSync(shop.out, { recursive: true });
    for (const [path, content] of whole) shop.write(path, path.endsWith(name) ? text : content);
    return [
      await shop.command("report", shop.out, ...reports),
      await shop.command("compare", id, id, "--out", shop.out),
      await shop.score({ resume: id }),
    ];
  };
  await fuzzData(parse(shop.read(`runs/${id}/${name}`)), 50, read, write);
});
