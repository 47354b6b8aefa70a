import { ProofmarkError } from "../../core/errors.ts";
import type { Evaluation } from "../../engine/index.ts";
import { limitToPublished } from "../../subjects/chat/mcp/replace-tools.ts";
import { parseSubject } from "../../subjects/index.ts";
import { resolveSubject } from "../../subjects/resolve/resolve.ts";
import type { LiveSpec, SpecOf } from "../../subjects/spec.ts";
import type { Draft } from "./request.ts";

/** What a draft keeps of the subject that it replaces: everything but the text. */
const SETTINGS = ["model", "params", "system", "tools", "max_steps", "rivals"];

/** Puts a draft in place of the subject. The baseline, and any candidate that pins a version or ref, keep the published one. */
export async function withDraft(evaluation: Evaluation, draft: Draft, version?: string): Promise<Evaluation> {
  const kind = draft.files ? "skill" : "prompt";
  if (evaluation.subject.kind !== kind) {
    const reason = `The draft is of a ${kind}, and the subject's kind is ${evaluation.subject.kind}`;
    throw new ProofmarkError("invalid_request", reason, { hint: "Gate it by subject_version." });
  }
  const published = (await publishedSpec(evaluation, version)) as SpecOf<typeof kind>;
  const settings = Object.entries(published).filter(([key]) => SETTINGS.includes(key));
  const written = { ...Object.fromEntries(settings), ...draft, kind };
  const subject = parseSubject(written, { file: "draft" }) as SpecOf<typeof kind>;
  if (draft.tools) subject.tools = limitToPublished(subject.tools ?? [], published.tools);
  if (evaluation.candidates.length === 0) return { ...evaluation, subject };
  const unpinned = evaluation.candidates.filter(
    ({ name, ref, version }) => (ref ?? version) === undefined && name !== evaluation.baseline,
  );
  if (unpinned.length === 0) {
    const hint = "Give the evaluation a candidate that is not the baseline and pins no version or ref.";
    throw new ProofmarkError("invalid_candidate", "No candidate would run the draft", { hint });
  }
  const overruled = draft.model !== undefined && unpinned.every(({ model }) => (model ?? draft.model) !== draft.model);
  if (overruled) {
    const hint = "Leave the model out of the draft, or make it a candidate.";
    throw new ProofmarkError("invalid_candidate", "No candidate would run the draft on the draft's model", { hint });
  }
  const candidates = evaluation.candidates.map((each) => (unpinned.includes(each) ? { ...each, subject } : each));
  return { ...evaluation, candidates };
}

/** The published subject: the named version if it exists, else the default version, else what the Definition itself says. */
async function publishedSpec({ subject, scope }: Evaluation, named: string | undefined): Promise<object> {
  for (const version of new Set([named, undefined])) {
    try {
      const { spec, alias } = await resolveSubject(subject as LiveSpec, { name: "draft", version }, scope);
      // An alias stands for the published prompt, which the gateway would send along with the draft.
      return alias ? { ...spec, model: undefined } : spec;
    } catch (error) {
      if (!(error instanceof ProofmarkError) || error.code !== "invalid_version") throw error;
    }
  }
  return subject;
}
