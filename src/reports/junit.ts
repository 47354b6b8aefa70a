import type { CaseResult } from "../core/model/result.ts";
import type { CandidateRecord, RunRecord } from "../core/model/run.ts";
import { clip } from "../core/util/text.ts";
import { explainFailureForCli, resultFields } from "./failures.ts";
import { sanitize } from "./sanitize.ts";
import { reasonSentence } from "./sentences.ts";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#x27;" };

/** A run whose results can be read more than once, without holding them all in memory. */
export interface ReportableRun {
  record: RunRecord;
  results(): Iterable<CaseResult>;
}

/** Streams one report. It has a test for each result, and one for each suite's verdict, which alone decides the gate. */
export function* renderJunit(runs: ReportableRun[]): Generator<string> {
  yield '<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="proofmark">\n';
  const runsOfSuite = new Map<string, number>();
  for (const { record, results } of runs) {
    // GitLab keeps only the first test of a name, so a second run of a suite would hide its failures.
    const number = (runsOfSuite.get(record.suite) ?? 0) + 1;
    runsOfSuite.set(record.suite, number);
    yield* suiteElement(number === 1 ? record : { ...record, suite: `${record.suite} (${number})` }, results());
  }
  yield "</testsuites>\n";
}

function* suiteElement(record: RunRecord, results: Iterable<CaseResult>): Generator<string> {
  const count = (status: keyof CandidateRecord["cases"]): number =>
    record.candidates.reduce((sum, { cases }) => sum + cases[status], 0);
  const kind = problemKind(record);
  const failures = count("failed") + Number(kind === "failure");
  const errors = count("errored") + Number(kind === "error");
  const totals = `tests="${count("total") + 1}" failures="${failures}" errors="${errors}"`;
  const times = `time="${record.durationMs / 1000}" timestamp="${record.startedAt}"`;
  yield `<testsuite name="${escapeAttribute(record.suite)}" ${totals} ${times}>\n`;
  const reasons = record.reasons.map((reason) => reasonSentence(reason, record));
  yield testElement(
    record,
    `${record.suite} gate`,
    "verdict",
    0,
    kind && problemElement(kind, record.classification, reasons),
  );
  const candidates = new Set(record.candidates.map(({ name }) => name));
  for (const result of results) if (candidates.has(result.candidate)) yield resultElement(record, result);
  yield "</testsuite>\n";
}

/** In JUnit, a failure is a test that did not hold, and an error is one that could not be decided. */
function problemKind({ verdict, classification }: RunRecord): "error" | "failure" | undefined {
  if (verdict === "pass") return undefined;
  return classification.endsWith("_error") ? "error" : "failure";
}

function resultElement(record: RunRecord, result: CaseResult): string {
  // The name must be unique and stable, since CI servers drop repeated names and follow a test by its name.
  const name = `${result.id} [${result.candidate}]${result.trial === 1 ? "" : ` trial ${result.trial}`}`;
  const seconds = Math.round(result.transcript?.latencyMs ?? 0) / 1000;
  if (result.status === "passed") return testElement(record, record.suite, name, seconds);
  const lines = [...explainFailureForCli(result), ...resultFields(result).map(([label, text]) => `${label}: ${text}`)];
  const body = problemElement(result.error ? "error" : "failure", result.error?.code ?? "check_failed", lines);
  return testElement(record, record.suite, name, seconds, body);
}

function testElement({ file }: RunRecord, group: string, name: string, seconds: number, body?: string): string {
  const attributes = `classname="${escapeAttribute(group)}" name="${escapeAttribute(name)}"${file ? ` file="${escapeAttribute(file)}"` : ""} time="${seconds}"`;
  return body ? `  <testcase ${attributes}>${body}</testcase>\n` : `  <testcase ${attributes}/>\n`;
}

/** GitLab reads only the element's text, and other servers only its message, so the cause is in both. */
function problemElement(element: string, type: string, lines: string[]): string {
  const text = lines.map((line) => clip(line, 1000)).join("\n");
  return `<${element} type="${escapeAttribute(type)}" message="${escapeAttribute(clip(lines[0] ?? "", 300))}">${escapeXml(text)}</${element}>`;
}

/** A parser turns a bare line break or tab in an attribute into a space, which could make two names one. */
function escapeAttribute(text: string): string {
  return escapeXml(text).replaceAll("\n", "&#10;").replaceAll("\t", "&#9;");
}

/** XML 1.0 has no way to write control characters, lone surrogates, U+FFFE or U+FFFF. */
function escapeXml(text: string): string {
  return sanitize(text)
    .toWellFormed()
    .replace(/[\ufffe\uffff]/g, "\ufffd")
    .replace(/[&<>"']/g, (character) => ENTITIES[character] ?? character);
}
