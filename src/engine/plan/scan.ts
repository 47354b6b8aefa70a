import { ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import { type Case, noInputError } from "../../core/model/case.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import type { Evaluation } from "../evaluation.ts";
import { AmbiguousLists } from "./ambiguous-lists.ts";
import { type PlannedCandidate, type PreparedCandidate, rowCandidateFinder } from "./candidates.ts";
import { type CheckUsage, CheckUsageCollector } from "./check-usage.ts";
import type { Checklist } from "./checklist.ts";
import { RequiredColumns } from "./columns.ts";
import { IdRegister } from "./id-register.ts";
import type { KnownTools } from "./known-tools.ts";
import type { PlanOptions } from "./options.ts";
import { Recordings } from "./recordings.ts";
import type { CaseSelection } from "./selection.ts";

interface ScanInput {
  evaluation: Evaluation;
  options: PlanOptions;
  /** The candidates that are known before any row is read. */
  listedCandidates: PreparedCandidate[];
  checklist: Checklist;
  selection: CaseSelection;
  /** Learns the tools of the subjects and of the recorded rows. The checks read it when they score. */
  tools: KnownTools;
  recorded: boolean;
  trials: number;
}

/** What one pass over the dataset found. */
export interface DatasetScan {
  /** The listed candidates, or those that the recorded rows name, each with the count of its results. */
  candidates: PlannedCandidate[];
  checkUsage: CheckUsage;
  /** The tags of all rows, including the rows that a filter leaves out. */
  allTags: ReadonlySet<string>;
  /** The cases that the baseline candidate has recordings of, if a regression gate will compare with them. */
  baselineCaseIds: ReadonlySet<string>;
  rowsWithOutput: number;
  /** Recorded rows that are left out, because their model is not a candidate. */
  rowsOfOtherModels: number;
  /** True if the subject is live, and several rows hold recordings of one case. */
  hasRepeatedCases: boolean;
  /** True if some candidate's recorded rows span several trials. */
  hasRecordedTrials: boolean;
  /** All the cases of a small dataset, so that its files need not be read again. */
  batches?: Case[][];
}

const MAX_KEPT_BYTES = 8 * 1024 * 1024;
/** A compressed file of that size can hold far more. */
const MAX_KEPT_ROWS = 20_000;

/** Reads every row before any call is paid for. It throws for the first row that cannot run, or would check nothing. */
export async function scanDataset(input: ScanInput): Promise<DatasetScan> {
  const { evaluation, options, listedCandidates, checklist, selection, tools, recorded, trials } = input;
  const candidateOf = rowCandidateFinder(listedCandidates);
  const candidatesByName = new Map(listedCandidates.map((each) => [each.name, { ...each, total: 0 }]));
  const calledCandidates = recorded ? [] : [...candidatesByName.values()];
  for (const { subject } of calledCandidates) tools.addOffered(subject?.describe?.().tools);

  const checkUsage = new CheckUsageCollector(checklist, evaluation.metrics, tools, recorded);
  const specs = checklist.suite.map(({ spec }) => spec);
  const columns = new RequiredColumns(specs);
  const ambiguousLists = new AmbiguousLists(specs, evaluation.dataset.cells);
  const recordings = new Recordings(evaluation, options.narrowed?.candidates);
  const ids = new IdRegister({ live: !recorded });
  const allTags = new Set<string>();
  const baselineCaseIds = new Set<string>();
  const baselineCandidate = checkUsage.gates.regressions.length > 0 ? evaluation.baseline : undefined;
  const counts = { rows: 0, withOutput: 0, repeated: 0, ofOtherModels: 0 };
  let batches: Case[][] | undefined = (evaluation.dataset.bytes ?? Infinity) <= MAX_KEPT_BYTES ? [] : undefined;

  for await (const batch of evaluation.dataset.cases()) {
    options.signal?.throwIfAborted();
    batches?.push(batch);
    if (counts.rows > MAX_KEPT_ROWS) batches = undefined;
    for (const row of batch) {
      const rowCandidate = recorded ? candidateOf(row) : undefined;
      const answeredBy =
        rowCandidate && getOrCreate(candidatesByName, rowCandidate.name, () => ({ ...rowCandidate, total: 0 }));
      const isRepeated = ids.add(row, answeredBy?.name ?? row.model);
      const isOfOtherModel = recorded && !answeredBy;
      for (const tag of row.tags) allTags.add(tag);
      if (recorded) tools.addRecording(row);
      tools.addOfferedByRow(row);
      columns.add(row);
      ambiguousLists.add(row);
      counts.rows++;
      if (row.output) counts.withOutput++;
      if (isRepeated) counts.repeated++;
      if (isOfOtherModel) counts.ofOtherModels++;

      const isSelected = selection.includes(row);
      options.onRow?.(row, isSelected);
      if (!isSelected || isRepeated || isOfOtherModel) continue;
      try {
        if (recorded && !row.output) throw noOutputError(row);
        for (const { subject } of calledCandidates) subject?.validateCase(row);
        const checks = checklist.checksFor(row);
        checkUsage.add(row, checks instanceof Promise ? await checks : checks);
      } catch (thrown) {
        const error = toProofmarkError(thrown, "invalid_value");
        // A misspelt column skips its check in every row. Report the column, which is the cause, instead of the row.
        if (error.code === "no_checks") columns.requireEachPresent();
        throw error.locatedAt(row.at);
      }

      for (const each of calledCandidates) each.total += trials;
      if (!answeredBy) continue;
      answeredBy.total++;
      recordings.add(answeredBy.name, row);
      if (answeredBy.name === baselineCandidate) baselineCaseIds.add(row.id);
    }
  }

  if (counts.rows === 0) throw noRowsError(evaluation);
  await recordings.requireComplete((row) => (selection.includes(row) ? candidateOf(row)?.name : undefined));
  columns.requireEachFilled();
  ambiguousLists.rejectAmbiguousCells();
  selection.requireMatches();
  tools.requireVisibleCallsAndKnownNames();
  return {
    candidates: [...candidatesByName.values()],
    checkUsage,
    allTags,
    baselineCaseIds,
    rowsWithOutput: counts.withOutput,
    rowsOfOtherModels: counts.ofOtherModels,
    hasRepeatedCases: counts.repeated > 0,
    hasRecordedTrials: ids.hasTrials,
    batches,
  };
}

function noRowsError({ name, awaitsTraffic }: Evaluation): ProofmarkError {
  return awaitsTraffic
    ? new ProofmarkError("traffic_elsewhere", "A traffic subject has no rows here")
    : new ProofmarkError("no_cases", `The dataset of ${name} has no rows`);
}

function noOutputError(row: Case): ProofmarkError {
  return row.noInput ? noInputError(row) : new ProofmarkError("output_missing", `Case ${row.id} has no output`);
}
