import { ProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import { suggest } from "../../core/util/nearest.ts";
import { Pace } from "../../core/util/pace.ts";
import { createSubject, isRecorded } from "../../subjects/index.ts";
import type { Candidate, Subject, SubjectSetup } from "../../subjects/subject.ts";
import { type Evaluation, liveCandidates } from "../evaluation.ts";
import type { PlanOptions } from "./options.ts";
import { Recordings } from "./recordings.ts";

/** A candidate as a run has it. */
export interface Entrant {
  name: string;
  model?: string;
  /** Absent when its transcripts already exist. */
  subject?: Subject;
  /** The results that it will have. */
  total: number;
}

/** Who takes part in a run. Recorded rows can name their own candidates, so it may grow as rows are read. */
export class Roster {
  private readonly byName = new Map<string, Entrant>();
  private readonly declared: boolean;

  constructor(
    entrants: Omit<Entrant, "total">[],
    /** Present when the rows hold the transcripts. */
    readonly recordings?: Recordings,
  ) {
    for (const entrant of entrants) this.byName.set(entrant.name, { ...entrant, total: 0 });
    this.declared = entrants.length > 0;
  }

  get entrants(): Entrant[] {
    return [...this.byName.values()];
  }

  /** Whose recording a row is; `undefined` for a model that is not among the declared candidates. */
  ownerOf({ model, id, at }: Case): Entrant | undefined {
    const name = model ?? "default";
    const known = this.byName.get(name);
    if (known) return known;
    if (!this.declared) return this.byName.set(name, { name, model, total: 0 }).get(name);
    if (model !== undefined) return this.entrants.find((entrant) => entrant.model === model);
    if (this.byName.size === 1) return this.entrants[0];
    const hint = "Name it in the row's model.";
    throw new ProofmarkError("unknown_candidate", `Case ${id} does not say which candidate it records`, { at, hint });
  }

  /** The gated candidates, and with them a baseline that they need. Each must have a case. */
  narrow(wanted: string[] | undefined, needed: string | undefined): { gated: Entrant[]; entrants: Entrant[] } {
    for (const name of wanted ?? []) this.require(name, "--candidate");
    const gated = this.entrants.filter(({ name }) => wanted?.includes(name) ?? true);
    const entrants = this.entrants.filter((entrant) => gated.includes(entrant) || entrant.name === needed);
    const idle = entrants.find(({ total }) => total === 0);
    if (idle) throw new ProofmarkError("no_cases", `No case is left for the candidate "${idle.name}"`);
    return { gated, entrants };
  }

  require(name: string, role: string): void {
    if (this.byName.has(name)) return;
    const hint = suggest(name, [...this.byName.keys()]);
    throw new ProofmarkError("unknown_candidate", `${role} "${name}" is not a candidate`, { hint });
  }
}

export async function createRoster(
  evaluation: Evaluation,
  { subjectVersion, rescore, narrowed }: PlanOptions,
  setup: SubjectSetup,
  recorded: boolean,
): Promise<Roster> {
  const { subject: spec, candidates } = evaluation;
  if (recorded && subjectVersion !== undefined) {
    const hint = "Only a live subject has versions.";
    throw new ProofmarkError("invalid_version", `Recorded outputs have no version "${subjectVersion}"`, { hint });
  }
  const varied = candidates.find(({ ref, version, params }) => (ref ?? version ?? params) !== undefined);
  if (varied && isRecorded(spec)) {
    throw new ProofmarkError(
      "invalid_candidate",
      `The candidate "${varied.name}" varies a subject that is never called`,
    );
  }
  if (recorded) {
    const declared = candidates.map(({ name, model }) => ({ name, model }));
    return new Roster(declared, new Recordings(evaluation, narrowed?.candidates));
  }
  if (rescore) {
    return new Roster(rescore.record.candidates.map(({ name, model }) => ({ name, model: model ?? undefined })));
  }
  if (
    subjectVersion !== undefined &&
    candidates.length > 0 &&
    candidates.every(({ version }) => version !== undefined)
  ) {
    const hint = "Leave the version out of the candidate that should get it.";
    throw new ProofmarkError(
      "invalid_version",
      `Every candidate pins a version, so none would run "${subjectVersion}"`,
      { hint },
    );
  }
  const enter = async (candidate: Candidate): Promise<Omit<Entrant, "total">> => {
    const subject = await createSubject(spec, { ...candidate, version: candidate.version ?? subjectVersion }, setup);
    return {
      name: candidates.length > 0 ? candidate.name : (subject.model ?? "default"),
      model: subject.model,
      subject,
    };
  };
  const entrants: Omit<Entrant, "total">[] = [];
  const pace = new Pace();
  for (const candidate of liveCandidates({ candidates })) {
    if (pace.due) await pace.pause();
    entrants.push(await enter(candidate));
  }
  return new Roster(entrants);
}

/** One for each case, candidate and trial. */
export function resultsDue(entrants: Entrant[]): number {
  return entrants.reduce((sum, { total }) => sum + total, 0);
}
