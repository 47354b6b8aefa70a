import { expect, test } from "bun:test";
import { runCheck } from "../../src/index.ts";
import { CLI, definition, jsonl, project } from "../support/project.ts";
import { evalFile, moduleSuite } from "./support.ts";

const REPLY = { final_text: "good", confidence: 0.9, routeTaken: { name: "billing" }, extra: { value: 7 } };
const EXTRA = { confidence: 0.9, routeTaken: { name: "billing" }, value: 7 };
const SHOW = "({ extra }) => ({ passed: true, comment: JSON.stringify(extra) })";
const byModule = { kind: "custom", params: { module: "check.ts" } };
const shown = ({ scores }) => scores.map(({ comment }) => JSON.parse(comment));

test.each(["module", "command", "url", "recording"])("those of a %s reach a function and a command", async (how) => {
  using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => Response.json(REPLY) });
  const subject = {
    module: { kind: "agent", module: "agent.ts" },
    command: { kind: "agent", cmd: ["echo", JSON.stringify(REPLY)] },
    url: { kind: "agent", url: server.url.href },
    recording: { kind: "system" },
  }[how];
  const byCommand = { kind: "custom", params: { cmd: ["bun", "command.js"] } };
  using dir = project({
    "agent.ts": `export default () => (${JSON.stringify(REPLY)});`,
    "check.ts": `export default ${SHOW};`,
    "command.js": `console.log(JSON.stringify((${SHOW})(await Bun.stdin.json())));`,
    "rows.jsonl": jsonl([{ input: "q", output: REPLY }]),
    "s.yaml": definition({ subject, dataset: { kind: "file", path: "rows.jsonl" }, evaluators: [byModule, byCommand] }),
  });
  const { run, cases } = await dir.run();
  expect(shown(cases[0])).toEqual([EXTRA, EXTRA]);
  expect(shown((await dir.run("--rescore", run.id)).cases[0])).toEqual([EXTRA, EXTRA]);
});

test("they are stored masked, and a resume and a rescore see them as the first run did", async () => {
  const [key, pin] = ["sk-live-8f3a9c1d7e5b", "48151623420"];
  using dir = project(
    {
      "agent.ts": `export default () => {
        if (process.env.RESUMED) throw new Error("called again");
        const { API_KEY, PIN_SECRET } = process.env;
        return { output: 1, debug: { [API_KEY]: API_KEY, pin: Number(PIN_SECRET) }, at: new Date(0), id: 2n ** 63n };
      };`,
      "check.ts": `export default ({ extra: { debug, at, id } }) => {
        if (!process.env.RESUMED) throw new Error("down");
        const { API_KEY, PIN_SECRET } = process.env;
        return debug[API_KEY] === API_KEY && debug.pin === Number(PIN_SECRET) && at.startsWith("1970") && id === 2n ** 63n;
      };`,
      "s.yaml": definition(moduleSuite({ evaluators: [byModule] })),
    },
    { API_KEY: key, PIN_SECRET: pin },
  );
  const { run } = await dir.run();
  expect(run.classification).toBe("harness_error");
  expect(dir.read(`runs/${run.id}/cases.jsonl`)).not.toMatch(new RegExp(`${key}|${pin}`));
  for (const flag of ["--resume", "--rescore"]) {
    expect(await dir.bun([CLI, "run", flag, run.id], { RESUMED: "1" })).toMatchObject({ exitCode: 0 });
  }
});

test("a check of one turn gets that turn's, and any other the last reply's", async () => {
  const turns = `[{ input: "a", evaluators: [${SHOW}] }, { input: "b", evaluators: [${SHOW}] }, "c"]`;
  const agent = '(input) => (input === "b" ? input : { finalText: input, asked: input })';
  using dir = project({
    "x.eval.ts": evalFile(`agent: ${agent}, evaluators: [${SHOW}], cases: [{ turns: ${turns} }]`),
  });
  expect(shown((await dir.run()).cases[0])).toEqual([{ asked: "c" }, { asked: "a" }, {}]);
});

test("one that JSON cannot hold is refused only to a check that reads it", async () => {
  const agent = '() => ({ finalText: "good", flags: new Set(["abuse"]), sure: true })';
  const cases = `[
    { id: "other", input: "a", evaluators: [({ extra }) => extra.sure] },
    { id: "function", input: "a", evaluators: [({ extra }) => !extra.flags?.size] },
    { id: "assert", input: "a", assert: (run) => run.expect(!("flags" in run.raw.extra), "none") },
  ]`;
  using dir = project({
    "x.eval.ts": evalFile(`agent: ${agent}, cases: [${cases}.find(({ id }) => id === process.env.ID)]`),
  });
  const exitOf = async (ID) => (await dir.bun([CLI, "run"], { ID })).exitCode;
  expect(await Promise.all(["other", "function", "assert"].map(exitOf))).toEqual([0, 2, 2]);
});

test("a misspelt key is refused, and an ordinary name is not", async () => {
  const read = (key) => runCheck(({ extra }) => key in extra, { finalText: "a", [key]: false });
  const misspelt = "compelted complete eror errror contxt toolcalls tool_cals finish_reasn latencyMS usgae retriable";
  for (const key of misspelt.split(" ")) await expect(read(key)).rejects.toThrow(`unknown key "${key}"`);
  const ordinary = `confidence content message errors stage state status score sources route intent model reason tool step
    cost_usd latency tokens total valid valueOf user usage_id session trace_id metadata citations escalated 置信度 __proto__`;
  for (const key of ordinary.split(/\s+/)) expect([key, (await read(key)).passed]).toEqual([key, true]);
});
