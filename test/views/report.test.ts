import { expect, test } from "bun:test";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import * as fc from "fast-check";
import { textTranscript } from "../../src/core/model/transcript.ts";
import { CLI_WORDING } from "../../src/reports/remedies.ts";
import { CaseDetail } from "../../src/web/components/case-detail.tsx";
import { Conversation } from "../../src/web/components/conversation.tsx";
import { browserTabs, noBrowser } from "../support/browser.ts";
import { definition, jsonl, project } from "../support/project.ts";
import { noShared, sharedRows } from "../support/shared.ts";
import { eventually, follow, listedIds, numbered, shop, shownText } from "./fixtures.ts";

const open = browserTabs();
const idsIn = (html) => [...html.matchAll(/<th scope="row"><a href="#case-\w+">([^<]+)/g)].map(([, id]) => id);

async function reportOf(files, ...paths) {
  using dir = project(files);
  await dir.cli("run", ...paths, "--html", "report.html");
  return dir.read("report.html");
}

function danglingLinks(html) {
  const ids = new Set([...html.matchAll(/ id="([^"]+)"/g)].map(([, id]) => id));
  return [...html.matchAll(/ href="([^"?]+)/g)]
    .map(([, href]) => href)
    .filter((href) => !(href === "#" || href.startsWith("data:") || ids.has(href.slice(1))));
}

test("a report over 10 MB keeps the failures, even the last ones, and says what it left out", async () => {
  // Each "<" takes four bytes once it is escaped.
  const html = await reportOf(
    numbered(600, (index) => index < 560, 8000, "<"),
    "suite.yaml",
  );
  const ids = idsIn(html);
  expect(Buffer.byteLength(html)).toBeWithin(9e6, 10e6);
  expect(ids.slice(0, 40)).toEqual(Array.from({ length: 40 }, (_, index) => `case-${560 + index}`));
  expect(html).toContain(
    `holds ${ids.length} of 600 cases. It leaves out 0 that did not pass and ${600 - ids.length} that passed`,
  );
  expect(danglingLinks(html)).toEqual([]);
});

test("one suite's failures crowd out no other's, and one huge answer keeps its two ends", async () => {
  const huge = { id: "huge", input: "a", expected: "b", output: `START${"x".repeat(3e6)}END` };
  const other = definition({ ...shop("new"), dataset: { kind: "file", path: "huge.jsonl" } }, "other");
  const files = { ...numbered(900, () => false, 15_000), "other.yaml": other, "huge.jsonl": jsonl([huge]) };
  const html = await reportOf(files, "suite.yaml", "other.yaml");
  expect(Buffer.byteLength(html)).toBeLessThan(10e6);
  expect(html).toMatch(/STARTx+\n\[… 2,980,008 characters left out of this report …\]\nx+END/);
  expect(html).toContain(`leaves out ${901 - idsIn(html).length} that did not pass and 0 that passed`);
});

test("a suite that never ran is in the report, with its reason", async () => {
  const files = { "good.yaml": definition(shop("new"), "good"), "bad.yaml": definition({ treshold: 1 }, "bad") };
  const html = await reportOf(files, "good.yaml", "bad.yaml");
  expect(html).toMatch(/Fail · Config error.*bad\.yaml/s);
  expect(html).not.toContain("leaves out");
  expect(danglingLinks(html)).toEqual([]);
});

test("a suite with a failing shard is shown as failing, even when its newest shard passes", async () => {
  using dir = project(numbered(2, (index) => index === 1));
  for (const id of ["case-0", "case-1"]) await dir.cli("run", "suite.yaml", "--case", id);
  await dir.cli("report", "runs", "--html", "report.html");
  expect(/<span class="badge \w+">.*?<\/span> (\w+)/.exec(dir.read("report.html"))[1]).toBe("Fail");
});

test.skipIf(noShared)("tau-bench's trials fit whole, with each of their 1,164 tool calls shown once", async () => {
  const rows = sharedRows("data/tau-bench-airline/trials.jsonl").map(({ task_id, trial, instruction, messages }) => ({
    id: task_id,
    trial: trial + 1,
    input: instruction,
    output: { messages },
  }));
  const spec = {
    subject: { kind: "system" },
    dataset: { kind: "file", path: "rows.jsonl" },
    evaluators: ["no_tool_loop"],
  };
  const html = await reportOf({ "suite.yaml": definition(spec), "rows.jsonl": jsonl(rows) }, "suite.yaml");
  expect([idsIn(html).length, html.match(/<li class="call">/g).length]).toEqual([50, 1164]);
});

test("a report of several suites promises no trend, which it could never show", async () => {
  const files = { "a.yaml": definition(shop("new"), "a"), "b.yaml": definition(shop("new"), "b") };
  const html = await reportOf(files, "a.yaml", "b.yaml");
  expect([html.match(/<div class="runs">/g).length, html.includes("A trend shows")]).toEqual([2, false]);
});

test("tool calls that no message claims come before their turn's answer", () => {
  const messages = ["ask-0", "answer-0", "ask-1", "answer-1"].map((content, index) => ({
    role: index % 2 ? "assistant" : "user",
    content,
    turn: index >> 1,
  }));
  const toolCalls = [0, 1].map((turn) => ({ name: `call-${turn}`, arguments: {}, turn }));
  const html = String(Conversation({ transcript: { ...textTranscript("answer-1"), messages, toolCalls } }));
  expect(html.match(/(ask|call|answer)-\d/g).join(" ")).toBe("ask-0 call-0 answer-0 ask-1 call-1 answer-1");
});

test("no text in a result becomes an element", () => {
  const pieces = fc.constantFrom("<x-evil>", '" x-evil="', "' x-evil='", "</div>", "<!--", "&", "{", "\n- ", " ");
  const text = fc.array(pieces, { minLength: 1 }).map((parts) => parts.join(""));
  const rendered = (a, b) => {
    const toolCalls = [{ name: a, arguments: { [a]: b }, result: b, error: a }];
    const messages = ["system", "user", "tool"].map((role) => ({ role, content: a, name: b, turn: 0 }));
    const transcript = { ...textTranscript(b), toolCalls, messages, context: [{ id: a, text: b }] };
    const scores = [{ name: a, value: b, comment: b, passed: false, details: { a } }];
    const result = { input: a, expected: a, tags: [a], status: "failed", score: 0, transcript, scores };
    const columns = [{ title: a, result: { ...result, error: { code: a, message: b } } }];
    return String(CaseDetail({ columns, wording: CLI_WORDING }));
  };
  fc.assert(
    fc.property(text, text, (a, b) => !/<x-evil|["'] x-evil=["']|<!--/.test(rendered(a, b))),
    { seed: 1 },
  );
});

test.skipIf(noBrowser)("a report pages its cases, and can be read with scripts turned off", async () => {
  using dir = project(numbered(60, () => false));
  await dir.cli("run", "suite.yaml", "--html", "report.html");
  const url = pathToFileURL(join(dir.path, "report.html")).href;
  await using page = await open(url);
  expect(await listedIds(page)).toHaveLength(50);
  await page.keyboard.press("j");
  await eventually(async () => (await listedIds(page)).length, 10);
  await follow(page, "case-55", "case-55");
  await page.goBack();
  await eventually(async () => (await listedIds(page)).length, 10);

  await using plain = await open(url, { javaScriptEnabled: false });
  expect([(await listedIds(plain)).length, (await shownText(plain, ".answer")).length]).toEqual([60, 60]);
});
