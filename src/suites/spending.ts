// A budget is for the whole command, so each suite must know what the others have spent, in earlier attempts too.
import type { RunRecord } from "../core/model/run.ts";
import { budgetedEur, budgetedEurOfCase } from "../core/model/spend.ts";
import { DEFAULT_OUT, listRunFolders, readResults, readRun } from "../storage/folder/folder.ts";
import type { SuiteOptions } from "./suite-options.ts";

/** Notes what a run that has just ended has spent. A cost that cannot even be estimated takes the whole budget. */
export function noteSpending(options: SuiteOptions, { id, candidates }: RunRecord): void {
  const { budget } = options;
  if (budget === undefined) return;
  // The record of a suite that crashed has no totals, but its finished cases are on disk.
  if (candidates.length === 0) noteStoredSpending(options);
  const spends = candidates.flatMap(({ spend }) => Object.values(spend));
  const eur = spends.reduce((sum, spend) => sum + (budgetedEur(spend) ?? budget), 0);
  note(options, id, eur);
}

/** Notes what the stored runs of the command have spent, whether or not they finished. */
export function noteStoredSpending(options: SuiteOptions): void {
  if (options.budget === undefined) return;
  for (const folder of listRunFolders(options.out ?? DEFAULT_OUT)) {
    try {
      const run = readRun(folder);
      if (run.record.provenance.batch !== options.commandId) continue;
      const eur = readResults(run).reduce((sum, result) => sum + budgetedEurOfCase(result), 0);
      note(options, run.record.id, eur);
    } catch {
      // A damaged run is an error only for the suite that it belongs to.
    }
  }
}

function note(options: SuiteOptions, runId: string, eur: number): void {
  if (eur > (options.spentByRun?.[runId] ?? 0)) options.spentByRun = { ...options.spentByRun, [runId]: eur };
}

/** A resumed run is left out, because it counts its own earlier results. */
export function spentByOthers({ spentByRun = {} }: SuiteOptions, resumedId?: string): number {
  return Object.entries(spentByRun).reduce((sum, [id, eur]) => (id === resumedId ? sum : sum + eur), 0);
}
