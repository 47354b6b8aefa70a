import { definitionSchema } from "../../authoring/schema.ts";
import { validate } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import type { RunRecord } from "../../core/model/run.ts";
import { quote } from "../../core/util/text.ts";
import { type Evaluation, liveCandidates } from "../../engine/evaluation.ts";
import type { PlanOptions } from "../../engine/plan/options.ts";
import { type Plan, planRun } from "../../engine/plan/plan.ts";
import { listVersions, type Outline } from "../../storage/sql/tables/definitions.ts";
import { LIMITS, requireAtMost } from "../limits.ts";
import { countResults } from "../runs/layout.ts";
import type { Service } from "../service.ts";
import { type Parsed, toUntrusted } from "./load.ts";

/** Throws for whatever can be found wrong, or not allowed, before a run. */
export async function checkUpload(service: Service, parsed: Parsed): Promise<Outline> {
  const { metadata, spec } = Object(parsed.document);
  validate(definitionSchema.shape.metadata.shape.name, parsed.name, { label: "the name in the URL" });
  for (const list of ["candidates", "evaluators", "metrics"]) {
    if (Array.isArray(spec?.[list])) requireAtMost(`the ${list} of a Definition`, spec[list].length, LIMITS.entries);
  }
  const evaluation = toUntrusted(service, parsed);
  if (metadata.name !== parsed.name) await requireNoMixUp(service, parsed.name, metadata.name);
  for (const hooks of service.hooks) await hooks.checkUpload?.(service, parsed.document);
  try {
    countResults(await rehearse(evaluation));
  } catch (error) {
    // Its cases are whatever traffic there is at the time of a run.
    if (Object(error).code !== "traffic_elsewhere") throw error;
  }
  const { kind, ref } = evaluation.subject;
  return { title: metadata.name, description: metadata.description, subject: { kind, ref }, monitor: spec.monitor };
}

/** A Definition may be stored under any name, but the wrong file must not take the place of another's gate. */
async function requireNoMixUp({ db }: Service, name: string, title: string): Promise<void> {
  const [latest] = await listVersions(db, name, { limit: 1 });
  if (!latest || latest.outline.title === title) return;
  const reason = `This Definition is called ${quote(title)}, and would replace ${quote(name)}`;
  throw new ProofmarkError("conflict", reason, { hint: `If that is meant, make ${quote(name)} its metadata.name.` });
}

/** Plans a run as far as that can be done before a gate names the subject's version, or a baseline is accepted. */
async function rehearse(evaluation: Evaluation): Promise<Plan> {
  const plan = (options: PlanOptions): Promise<Plan> => planRun(evaluation, { ...options, withoutBaseline: true });
  try {
    return await plan({});
  } catch (error) {
    if (!needsVersion(error)) throw error;
  }
  // That this version does not exist says nothing, but what is not allowed for it is allowed for none.
  const made = await plan({ subjectVersion: "0" }).catch((error) => {
    if (Object(error).code === "not_allowed") throw error;
  });
  // A plan to rescore sets up everything but the subject.
  const candidates = liveCandidates(evaluation);
  return made ?? plan({ rescore: { record: { candidates } as RunRecord, find: () => undefined } });
}

function needsVersion(error: unknown): boolean {
  return (
    error instanceof ProofmarkError && error.code === "invalid_version" && error.message.includes("needs a version")
  );
}
