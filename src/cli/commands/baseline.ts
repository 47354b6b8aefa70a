import { existsSync } from "node:fs";
import { ProofmarkError } from "../../core/errors.ts";
import type { RunRecord } from "../../core/model/run.ts";
import { plural } from "../../core/util/text.ts";
import { toBaseline } from "../../engine/baseline/baseline.ts";
import { formatValue } from "../../reports/format.ts";
import { sanitizeLine } from "../../reports/sanitize.ts";
import { writeBaseline } from "../../storage/folder/baseline-file.ts";
import {
  DEFAULT_OUT,
  findRun,
  listRunFolders,
  locateRun,
  readResults,
  readRun,
  type StoredRun,
} from "../../storage/folder/folder.ts";
import type { Register } from "../command.ts";
import { collectResults } from "../tasks/for-each-suite.ts";

/** A run that failed with one of these has no results, so to accept it the suite must be run again. */
const BASELINE_ERRORS = ["baseline_missing", "baseline_outdated", "baseline_invalid"];

export const register: Register = (command, exit) => {
  command
    .command("accept")
    .description("write a run's case scores beside its evaluation, as the baseline to commit")
    .argument("[run]", "a run's id or folder (default: the latest), or a Definition, eval file or folder to run now")
    .option("--out <dir>", "where the run folders are", DEFAULT_OUT)
    .action(async (reference: string | undefined, { out }: { out: string }) => {
      for (const run of await runsToAccept(reference, out)) {
        const path = writeBaseline(run.record, await toBaseline({ record: run.record, results: readResults(run) }));
        for (const line of describeAccepted(run.record, path)) console.log(sanitizeLine(line, 1000));
      }
      exit(0);
    });
};

async function runsToAccept(reference: string | undefined, out: string): Promise<StoredRun[]> {
  if (reference !== undefined && !locateRun(out, reference) && existsSync(reference)) return runNow(reference, out);
  // This takes the latest run even if it failed, because an older run must not be accepted in its place.
  const [latest] = listRunFolders(out);
  const run = reference === undefined ? latest && readRun(latest) : findRun(out, reference);
  if (!run) throw new ProofmarkError("run_not_found", `${out} holds no run`, { hint: "Run the evaluation first." });
  const { candidates, reasons, file } = run.record;
  const refused = candidates.length === 0 && BASELINE_ERRORS.includes(reasons[0]?.code ?? "");
  return refused && file !== undefined ? runNow(file, out, run.record) : [run];
}

/** `refused` is a run that failed for lack of a usable baseline. The new run has the same suite and overrides. */
async function runNow(path: string, out: string, refused?: RunRecord): Promise<StoredRun[]> {
  console.error(sanitizeLine(`Running ${path} to record its baseline.`));
  const options = { ...refused?.provenance.overrides, out, withoutBaseline: true };
  const events = await collectResults(path, { kind: "run", options, suite: refused?.suite });
  const runs = events.flatMap((event) => (event.type === "finished" ? [event.run] : []));
  if (runs.length > 0) return runs;
  throw new ProofmarkError("no_suites", `${path} no longer holds the suite ${refused?.suite}`, { hint: "" });
}

function describeAccepted({ id, suite, candidates, reasons, baseline }: RunRecord, path: string): string[] {
  const lines = candidates.map(({ name, cases, scores: [overall] }) => {
    const score = overall ? `, overall score ${formatValue(overall.value, overall.source)}` : "";
    return `${name}: ${cases.passed} of ${plural(cases.total, "case")} passed${score}.`;
  });
  if (reasons.some(({ code }) => code === "hard_check_failed")) {
    lines.push("A hard check failed in this run; no baseline makes up for that.");
  }
  if (baseline !== undefined) {
    lines.push(`While the evaluation names "${baseline}" as its baseline, this file is not read.`);
  }
  return [...lines, `Accepted run ${id} as the baseline of ${suite}.`, `Commit ${path}`];
}
