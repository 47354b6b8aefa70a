import type { CaseResult } from "../core/model/result.ts";
import type { CandidateRecord, RunRecord } from "../core/model/run.ts";
import { clip } from "../core/util/text.ts";
import { exchangeOf, objectionsTo } from "./failures.ts";
import { plain } from "./plain.ts";
import { reasonSentence } from "./sentences.ts";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#x27;" };

export interface Reportable {
  record: RunRecord;
  results(): Iterable<CaseResult>;
}

/** Streams one report: a test for each case, and one for each suite's verdict, which is what the gate goes by. */
export function* renderJunit(runs: Reportable[]): Generator<string> {
  yield '<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="proofmark">\n';
  const seen = new Map<string, number>();
  for (const { record: run, results } of runs) {
    // GitLab keeps only the first test of a name, so a second run of a suite would hide its failures.
    const repeat = (seen.get(run.suite) ?? 0) + 1;
    seen.set(run.suite, repeat);
    const record = repeat === 1 ? run : { ...run, suite: `${run.suite} (${repeat})` };
    const count = (status: keyof CandidateRecord["cases"]): number =>
      record.candidates.reduce((sum, { cases }) => sum + cases[status], 0);
    const outcome = outcomeOf(record);
    const failures = count("failed") + Number(outcome === "failure");
    const errors = count("errored") + Number(outcome === "error");
    const totals = `tests="${count("total") + 1}" failures="${failures}" errors="${errors}"`;
    yield `<testsuite name="${attribute(record.suite)}" ${totals} time="${record.durationMs / 1000}" timestamp="${record.startedAt}">\n`;
    const reasons = record.reasons.map((reason) => reasonSentence(reason, record));
    yield testCase(
      record,
      `${record.suite} gate`,
      "verdict",
      0,
      outcome && problem(outcome, record.classification, reasons),
    );
    const candidates = new Set(record.candidates.map(({ name }) => name));
    for (const result of results()) if (candidates.has(result.candidate)) yield caseElement(record, result);
    yield "</testsuite>\n";
  }
  yield "</testsuites>\n";
}

function outcomeOf({ verdict, classification }: RunRecord): "error" | "failure" | undefined {
  if (verdict === "pass") return undefined;
  return classification.endsWith("_error") ? "error" : "failure";
}

function caseElement(record: RunRecord, result: CaseResult): string {
  // CI servers drop repeated names, and follow a test across runs by its name.
  const name = `${result.id} [${result.candidate}]${result.trial === 1 ? "" : ` trial ${result.trial}`}`;
  const seconds = Math.round(result.transcript?.latencyMs ?? 0) / 1000;
  if (result.status === "passed") return testCase(record, record.suite, name, seconds);
  const lines = [...objectionsTo(result), ...exchangeOf(result).map(([label, text]) => `${label}: ${text}`)];
  const body = problem(result.error ? "error" : "failure", result.error?.code ?? "check_failed", lines);
  return testCase(record, record.suite, name, seconds, body);
}

function testCase({ file }: RunRecord, group: string, name: string, seconds: number, body?: string): string {
  const attributes = `classname="${attribute(group)}" name="${attribute(name)}"${file ? ` file="${attribute(file)}"` : ""} time="${seconds}"`;
  return body ? `  <testcase ${attributes}>${body}</testcase>\n` : `  <testcase ${attributes}/>\n`;
}

/** GitLab reads only the element's text, and others only the message, so the cause is in both. */
function problem(element: string, type: string, lines: string[]): string {
  const text = lines.map((line) => clip(line, 1000)).join("\n");
  return `<${element} type="${attribute(type)}" message="${attribute(clip(lines[0] ?? "", 300))}">${xml(text)}</${element}>`;
}

/** A parser turns a bare line break or tab in an attribute into a space, which could make two names one. */
function attribute(text: string): string {
  return xml(text).replaceAll("\n", "&#10;").replaceAll("\t", "&#9;");
}

/** XML 1.0 has no way to write control characters, lone surrogates, U+FFFE or U+FFFF. */
function xml(text: string): string {
  return plain(text)
    .toWellFormed()
    .replace(/[\ufffe\uffff]/g, "\ufffd")
    .replace(/[&<>"']/g, (character) => ENTITIES[character] ?? character);
}
