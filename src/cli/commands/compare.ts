import { ProofmarkError } from "../../core/errors.ts";
import type { Baseline } from "../../core/model/baseline.ts";
import { redactedJson } from "../../core/util/redact.ts";
import { suggest } from "../../core/util/suggest.ts";
import { listSome } from "../../core/util/text.ts";
import { type CandidateComparison, compareRuns, type RunComparison } from "../../engine/baseline/compare.ts";
import type { RunResults } from "../../engine/baseline/score-sheet.ts";
import { changeSentences, checkRows, describeDifference } from "../../reports/comparison.ts";
import { sanitizeLine } from "../../reports/sanitize.ts";
import { paint, terminalTable } from "../../reports/terminal.ts";
import { readBaselineFile } from "../../storage/folder/baseline-file.ts";
import {
  DEFAULT_OUT,
  findRun,
  latestRun,
  listRunFolders,
  locateRun,
  type RunFolder,
  readResults,
} from "../../storage/folder/folder.ts";
import type { Register } from "../command.ts";

const IDS_SHOWN = 50;

export const register: Register = (command, exit) => {
  command
    .argument(
      "<a>",
      "the earlier side: a run's id or folder, a baseline file, either with :CANDIDATE, or a candidate of the latest run",
    )
    .argument("<b>", "the later side, named in the same way")
    .option("--out <dir>", "where the run folders are", DEFAULT_OUT)
    .option("--json", "print the comparison as JSON, with every case id")
    .action(async (a: string, b: string, { out, json }: { out: string; json?: boolean }) => {
      const compared = await compareRuns(await readSide(out, a), await readSide(out, b));
      console.log(json ? redactedJson(compared) : render(compared));
      exit(0);
    });
};

/** Reads what one argument names: a run or a baseline file, or one candidate of either. */
async function readSide(out: string, reference: string): Promise<RunResults | Baseline> {
  const [, file, wanted] = /^(.*\.json)(?::(.+))?$/s.exec(reference) ?? [];
  if (file !== undefined && !locateRun(out, file)) {
    const baseline = await readBaselineFile(file);
    const isWanted = candidateFilter(
      wanted,
      baseline.candidates.map(({ candidate }) => candidate),
      file,
    );
    return { ...baseline, candidates: baseline.candidates.filter(isWanted) };
  }
  const [run, candidate] = findRunAndCandidate(out, reference);
  const isWanted = candidateFilter(
    candidate,
    run.record.candidates.map(({ name }) => name),
    `Run ${run.record.id}`,
  );
  return { record: run.record, results: readResults(run).filter(isWanted) };
}

/** A filter for one of the candidates that `owner` has, or for all when none is wanted. */
function candidateFilter(
  wanted: string | undefined,
  names: string[],
  owner: string,
): (item: { candidate: string }) => boolean {
  if (wanted === undefined) return () => true;
  if (names.includes(wanted)) return ({ candidate }) => candidate === wanted;
  throw new ProofmarkError("unknown_candidate", `${owner} has no candidate "${wanted}"`, {
    hint: suggest(wanted, names),
  });
}

function findRunAndCandidate(out: string, reference: string): [RunFolder, candidate?: string] {
  if (locateRun(out, reference)) return [findRun(out, reference)];
  // A candidate's name can hold colons too, as model names do.
  const [, run = "", candidate] = /^(.[^:]*):(.+)$/s.exec(reference) ?? [];
  if (run && locateRun(out, run)) return [findRun(out, run), candidate];
  const latest = listRunFolders(out).length > 0 ? latestRun(out) : undefined;
  return latest?.record.candidates.some(({ name }) => name === reference)
    ? [latest, reference]
    : [findRun(out, reference)];
}

function render({ before, after, comparisons, unmatched }: RunComparison): string {
  const describeUnmatched = (side: string, names: string[]): string[] =>
    names.length === 0
      ? []
      : [sanitizeLine(`Candidates of ${side} with nothing to compare with: ${listSome(names, IDS_SHOWN)}.`, 3000)];
  return [
    ...comparisons.map((each) => renderOne(each, before, after)),
    ...describeUnmatched("A", unmatched.before),
    ...describeUnmatched("B", unmatched.after),
  ].join("\n\n");
}

function renderOne(comparison: CandidateComparison, before: string, after: string): string {
  return [
    `${paint.bold("A")}  ${sanitizeLine(`${comparison.baseline} in ${before}`)}\n${paint.bold("B")}  ${sanitizeLine(`${comparison.candidate} in ${after}`)}`,
    terminalTable(checkRows(comparison)),
    [...changeSentences(comparison, IDS_SHOWN), `Against A, B is ${describeDifference(comparison)}.`]
      .map((line) => sanitizeLine(line, 3000))
      .join("\n"),
  ].join("\n\n");
}
