import { appendFileSync, statSync } from "node:fs";
import { sep } from "node:path";
import { messageOf } from "../core/errors.ts";
import type { CaseResult } from "../core/model/result.ts";
import type { RunRecord } from "../core/model/run.ts";
import { recordJson } from "../engine/masking/names.ts";
import { githubAnnotations } from "./github.ts";
import { renderMarkdown } from "./markdown.ts";
import { plain } from "./plain.ts";
import { resultLine } from "./sentences.ts";
import { FAILURES_SHOWN, renderRun } from "./terminal.ts";

/** GitHub drops a step's whole summary once it passes 1 MiB. */
const STEP_SUMMARY_BYTES = 1 << 20;

/** Prints one finished suite. `failures` are those that a FailurePicker chose. */
export function printRun(
  record: RunRecord,
  failures: CaseResult[],
  where: string | undefined,
  { json }: { json?: boolean },
): void {
  const log = json ? process.stderr : process.stdout;
  if (json) process.stdout.write(`${recordJson(record)}\n`);
  // Even under --json, whoever reads the log should see why it failed.
  if (!json || record.verdict === "fail") log.write(renderRun(record, failures.slice(0, FAILURES_SHOWN), where));
  if (process.env.GITHUB_ACTIONS === "true") for (const line of githubAnnotations(record)) log.write(`${line}\n`);
  log.write(`${resultLine(record)}\n`);
  const summary = process.env.GITHUB_STEP_SUMMARY;
  if (summary) appendStepSummary(summary, record, failures);
}

function appendStepSummary(path: string, record: RunRecord, failures: CaseResult[]): void {
  const longestFirst = [failures, []].map((shown) => `${renderMarkdown(record, shown)}\n`);
  try {
    const room = STEP_SUMMARY_BYTES - (statSync(path, { throwIfNoEntry: false })?.size ?? 0);
    const fitting = longestFirst.find((text) => Buffer.byteLength(text) < room);
    if (fitting) appendFileSync(path, fitting);
  } catch (error) {
    // A container often inherits the variable without the file, and nobody asked for this report.
    console.error(plain(`The step summary was not written: ${messageOf(error)}`));
  }
}

/** Says where a run that reached its cases is stored. */
export function resultsLine({ record, folder }: { record: RunRecord; folder?: string }): string | undefined {
  if (folder === undefined || record.candidates.length === 0) return undefined;
  const here = process.cwd() + sep;
  return `Results: ${folder.startsWith(here) ? folder.slice(here.length) : folder}`;
}
