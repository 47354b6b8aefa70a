import { ProofmarkError } from "../core/errors.ts";
import { isRecorded, type SubjectSpec } from "./spec.ts";
import type { Candidate, Subject, SubjectSetup } from "./subject.ts";

export { isRecorded, parseSubject, type SubjectSpec, subjectSchema } from "./spec.ts";

/** Sets up a live subject for one candidate. Any config error in either is thrown here, before any call. */
export async function createSubject(spec: SubjectSpec, candidate: Candidate, setup: SubjectSetup): Promise<Subject> {
  if (isRecorded(spec)) throw new ProofmarkError("invalid_value", `A ${spec.kind} subject cannot be called`);
  const { liveSubject } = await import("./live.ts");
  return liveSubject(candidate.subject ?? spec, candidate, setup);
}
