import { ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import { type Case, noInputError } from "../../core/model/case.ts";
import type { Roster } from "./candidates.ts";
import type { Checklist } from "./checklist.ts";
import { IdRegister } from "./id-register.ts";
import type { PlanOptions } from "./options.ts";
import type { Selection } from "./selection.ts";
import type { Survey } from "./survey.ts";

interface Takers extends Pick<PlanOptions, "onRow"> {
  roster: Roster;
  checklist: Checklist;
  survey: Survey;
  selection: Selection;
  recorded: boolean;
  trials: number;
  /** The candidate whose recorded case ids are wanted, for pairing. */
  pairedWith?: string;
}

/** What one pass over the dataset found. */
export interface Census {
  rows: number;
  withOutput: number;
  /** Further recordings of a case that a live subject runs once. */
  repeated: number;
  /** Recordings of models that are not candidates. */
  foreign: number;
  /** Some recorded case has several trials. */
  hasTrials: boolean;
  pairedIds: Set<string>;
}

/** Reads every row once: throws for the first that cannot run, and counts each candidate's results. */
export async function takeCensus(
  batches: AsyncIterable<Case[]>,
  takers: Takers,
  signal?: AbortSignal,
): Promise<Census> {
  const { roster, checklist, survey, selection, recorded, trials, pairedWith } = takers;
  const census = { rows: 0, withOutput: 0, repeated: 0, foreign: 0, pairedIds: new Set<string>() };
  const live = recorded ? [] : roster.entrants;
  const ids = new IdRegister(!recorded);
  for await (const batch of batches) {
    signal?.throwIfAborted();
    for (const testCase of batch) {
      const owner = recorded ? roster.ownerOf(testCase) : undefined;
      const repeated = ids.add(testCase, owner?.name ?? testCase.model);
      const foreign = recorded && !owner;
      survey.noteRow(testCase);
      census.rows++;
      if (testCase.output) census.withOutput++;
      if (repeated) census.repeated++;
      if (foreign) census.foreign++;
      const selected = selection.includes(testCase);
      takers.onRow?.(testCase, selected);
      if (!selected || repeated || foreign) continue;
      try {
        if (recorded && !testCase.output) throw noOutputError(testCase);
        for (const entrant of live) entrant.subject?.check(testCase);
        const steps = checklist.stepsFor(testCase);
        survey.add(testCase, steps instanceof Promise ? await steps : steps, recorded);
      } catch (error) {
        // A misspelt column skips its check in every row; that, not the unchecked row, is the cause.
        if (Object(error).code === "no_checks") survey.requireColumns();
        throw toProofmarkError(error, "invalid_value").locatedAt(testCase.at);
      }
      for (const entrant of live) entrant.total += trials;
      if (!owner) continue;
      owner.total++;
      roster.recordings?.add(owner.name, testCase);
      if (owner.name === pairedWith) census.pairedIds.add(testCase.id);
    }
  }
  await roster.recordings?.requireComplete((row) => (selection.includes(row) ? roster.ownerOf(row)?.name : undefined));
  return { ...census, hasTrials: ids.hasTrials };
}

function noOutputError(testCase: Case): ProofmarkError {
  return testCase.noInput
    ? noInputError(testCase)
    : new ProofmarkError("output_missing", `Case ${testCase.id} has no output`);
}
