import { sep } from "node:path";
import type { CaseResult } from "../core/model/result.ts";
import type { RunRecord } from "../core/model/run.ts";
import { recordJson } from "../engine/masking/names.ts";
import { appendStepSummary, githubAnnotations } from "./github.ts";
import { resultLine } from "./sentences.ts";
import { FAILURES_SHOWN, renderRun } from "./terminal.ts";

/** Prints one finished suite. `failures` come from a `FailurePicker`, and `resultsNote` says where the rest is stored. */
export function printRun(
  record: RunRecord,
  failures: CaseResult[],
  resultsNote: string | undefined,
  { json }: { json?: boolean },
): void {
  const log = json ? process.stderr : process.stdout;
  if (json) process.stdout.write(`${recordJson(record)}\n`);
  // Even under --json, whoever reads the log should see why it failed.
  if (!json || record.verdict === "fail") log.write(renderRun(record, failures.slice(0, FAILURES_SHOWN), resultsNote));
  if (process.env.GITHUB_ACTIONS === "true") for (const line of githubAnnotations(record)) log.write(`${line}\n`);
  log.write(`${resultLine(record)}\n`);
  const summary = process.env.GITHUB_STEP_SUMMARY;
  if (summary) appendStepSummary(summary, record, failures);
}

/** Says which folder holds the results, unless the run failed before it had any. */
export function resultsFolderLine({ record, folder }: { record: RunRecord; folder?: string }): string | undefined {
  if (folder === undefined || record.candidates.length === 0) return undefined;
  const here = process.cwd() + sep;
  return `Results: ${folder.startsWith(here) ? folder.slice(here.length) : folder}`;
}
