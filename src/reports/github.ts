import { appendFileSync, statSync } from "node:fs";
import { relative } from "node:path";
import { messageOf } from "../core/errors.ts";
import type { CaseResult } from "../core/model/result.ts";
import type { RunRecord } from "../core/model/run.ts";
import { renderMarkdown } from "./markdown.ts";
import { sanitize, sanitizeLine } from "./sanitize.ts";
import { reasonSentence } from "./sentences.ts";

/** GitHub shows no more than this many of a step's errors. */
const MAX_ANNOTATIONS = 10;

/** GitHub drops a step's whole summary once it passes 1 MiB. */
const MAX_STEP_SUMMARY_BYTES = 1 << 20;

/** The "file:line: " that starts the message of an error in a file. */
const LOCATION = /^([^\s:]+\.\w+):(\d+): /;

/** Workflow commands that attach each reason to the Definition, or to the file and line that its message names. */
export function githubAnnotations(record: RunRecord): string[] {
  return record.reasons.slice(0, MAX_ANNOTATIONS).map((reason) => {
    const [, file = record.file, line] = LOCATION.exec(reason.message) ?? [];
    // GitHub looks for the file from the repository's root, whatever the step's working directory.
    const path = file && relative(process.env.GITHUB_WORKSPACE ?? ".", file);
    const properties = Object.entries({ file: path, line, title: `${record.suite}: ${record.classification}` })
      .flatMap(([key, value]) => (value ? [`${key}=${escapeProperty(value)}`] : []))
      .join(",");
    return `::error ${properties}::${escapeMessage(reasonSentence(reason, record))}`;
  });
}

function escapeMessage(text: string): string {
  return sanitizeLine(text, 1000).replaceAll("%", "%25");
}

function escapeProperty(text: string): string {
  return escapeMessage(text).replaceAll(":", "%3A").replaceAll(",", "%2C");
}

/** Adds the Markdown report to the step's summary: whole if it fits, and otherwise without the failures. */
export function appendStepSummary(path: string, record: RunRecord, failures: CaseResult[]): void {
  const longestFirst = [failures, []].map((shown) => `${renderMarkdown(record, shown)}\n`);
  try {
    const room = MAX_STEP_SUMMARY_BYTES - (statSync(path, { throwIfNoEntry: false })?.size ?? 0);
    const fitting = longestFirst.find((text) => Buffer.byteLength(text) < room);
    if (fitting) appendFileSync(path, fitting);
  } catch (error) {
    // A container often inherits GITHUB_STEP_SUMMARY without the file, and that must not fail the run.
    console.error(sanitize(`The step summary was not written: ${messageOf(error)}`));
  }
}
