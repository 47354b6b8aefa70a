import { ProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import { suggest } from "../../core/util/suggest.ts";
import { createSubject, isRecorded } from "../../subjects/index.ts";
import type { Candidate, Subject, SubjectSetup } from "../../subjects/subject.ts";
import { type Evaluation, liveCandidates } from "../evaluation.ts";
import type { PlanOptions } from "./options.ts";

/** A candidate with its subject set up. */
export interface PreparedCandidate {
  name: string;
  model?: string;
  /** Absent when the candidate is not called, because its answers are recorded or come from an earlier run. */
  subject?: Subject;
}

/** A candidate whose cases have been counted. */
export interface PlannedCandidate extends PreparedCandidate {
  /** How many results it will have: one for each case and trial. */
  total: number;
}

/** How many results these candidates will have together. */
export function totalResults(planned: PlannedCandidate[]): number {
  return planned.reduce((sum, { total }) => sum + total, 0);
}

/** The candidates that are known before the dataset is read. There are none if recorded rows name their own. */
export async function prepareCandidates(
  evaluation: Evaluation,
  { subjectVersion, rescore, skipUnversioned }: PlanOptions,
  setup: SubjectSetup,
  recorded: boolean,
): Promise<PreparedCandidate[]> {
  const { subject: spec, candidates: listed } = evaluation;
  if (recorded) {
    requireNoVariants(evaluation, subjectVersion);
    return listed.map(({ name, model }) => ({ name, model }));
  }
  if (rescore) return asAlreadyRun(rescore.record.candidates);
  if (subjectVersion !== undefined) requireUnpinnedCandidate(listed, subjectVersion);

  const prepared: PreparedCandidate[] = [];
  for (const each of liveCandidates(evaluation)) {
    const variant = { ...each, version: each.version ?? subjectVersion };
    const isSkipped = skipUnversioned && (await awaitsVersion(evaluation, variant));
    const subject = isSkipped ? undefined : await createSubject(spec, variant, setup);
    const name = listed.length > 0 ? each.name : (subject?.model ?? "default");
    prepared.push({ name, model: subject?.model, subject });
  }
  return prepared;
}

/** A candidate as a run's record names it. */
export interface StoredCandidate {
  name: string;
  model?: string | null;
}

/** Candidates whose answers exist already, and which therefore need no subject. */
export function asAlreadyRun(candidates: StoredCandidate[]): PreparedCandidate[] {
  return candidates.map(({ name, model }) => ({ name, model: model ?? undefined }));
}

async function awaitsVersion({ subject, scope }: Evaluation, variant: Candidate): Promise<boolean> {
  const { needsVersion } = await import("../../subjects/resolve/resolve.ts");
  return !isRecorded(subject) && needsVersion(subject, variant, scope);
}

/** A version, ref or parameter changes nothing about a recorded answer, so the run would not test what was asked. */
function requireNoVariants({ subject, candidates: listed }: Evaluation, subjectVersion: string | undefined): void {
  if (subjectVersion !== undefined) {
    const hint = "Only a live subject has versions.";
    throw new ProofmarkError("invalid_version", `Recorded outputs have no version "${subjectVersion}"`, { hint });
  }
  const varied = listed.find(({ ref, version, params }) => (ref ?? version ?? params) !== undefined);
  if (!varied || !isRecorded(subject)) return;
  throw new ProofmarkError("invalid_candidate", `The candidate "${varied.name}" varies a subject that is never called`);
}

function requireUnpinnedCandidate(listed: Candidate[], subjectVersion: string): void {
  if (listed.length === 0 || listed.some(({ version }) => version === undefined)) return;
  const reason = `Every candidate pins a version, so none would run "${subjectVersion}"`;
  const hint = "Leave the version out of the candidate that should get it.";
  throw new ProofmarkError("invalid_version", reason, { hint });
}

/**
 * Gives a function that says which candidate a recorded row belongs to, or `undefined` if the row's model is not
 * among the `declared` ones. When no candidate is declared, each model in the rows is a candidate.
 */
export function rowCandidateFinder(declared: PreparedCandidate[]): (row: Case) => PreparedCandidate | undefined {
  if (declared.length === 0) return ({ model }) => ({ name: model ?? "default", model });
  const byName = new Map(declared.map((each) => [each.name, each]));
  return ({ model, id, at }) => {
    const named = byName.get(model ?? "default");
    if (named) return named;
    if (model !== undefined) return declared.find((each) => each.model === model);
    if (declared.length === 1) return declared[0];
    const hint = "Name it in the row's model.";
    throw new ProofmarkError("unknown_candidate", `Case ${id} does not say which candidate it records`, { at, hint });
  };
}

interface CandidateChoice {
  /** The names that the run was narrowed to. By default, every candidate is gated. */
  wanted?: string[];
  baseline?: string;
  checkReadsBaseline: boolean;
  hasRegressionGate: boolean;
}

/** Picks the gated candidates, and those that run: the baseline candidate joins them if they are compared with it. */
export function chooseCandidates(
  all: PlannedCandidate[],
  { wanted, baseline, checkReadsBaseline, hasRegressionGate }: CandidateChoice,
): { gated: PlannedCandidate[]; candidates: PlannedCandidate[] } {
  if (checkReadsBaseline && baseline === undefined) {
    const hint = "Name a candidate in baseline.";
    throw new ProofmarkError("unknown_candidate", "A check compares with the baseline, and there is none", { hint });
  }
  const names = all.map(({ name }) => name);
  const requireKnown = (name: string, label: string): void => {
    if (names.includes(name)) return;
    throw new ProofmarkError("unknown_candidate", `${label} is not a candidate`, { hint: suggest(name, names) });
  };
  if (baseline !== undefined) requireKnown(baseline, `The baseline "${baseline}"`);
  for (const name of wanted ?? []) requireKnown(name, `"${name}"`);

  const gated = all.filter(({ name }) => wanted?.includes(name) ?? true);
  const needsBaseline = checkReadsBaseline || hasRegressionGate;
  const candidates = all.filter((each) => gated.includes(each) || (needsBaseline && each.name === baseline));
  const idle = candidates.find(({ total }) => total === 0);
  if (idle) throw new ProofmarkError("no_cases", `No case is left for the candidate "${idle.name}"`);
  return { gated, candidates };
}
