import { definitionSchema } from "../../authoring/schema.ts";
import { isRecord, validate } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { quote } from "../../core/util/text.ts";
import { planRun, prepareChecks } from "../../engine/index.ts";
import { ContentMasker } from "../../monitor/ingest/masker.ts";
import { monitorSettingsOf } from "../../monitor/settings.ts";
import { type DefinitionOutline, listVersions } from "../../storage/sql/tables/definitions.ts";
import { LIMITS, requireAtMost } from "../limits.ts";
import { checkMonitor } from "../monitoring/check-monitor.ts";
import { countPlannedResults } from "../runs/batches.ts";
import type { ThreadContext } from "../threads/context.ts";
import { type ParsedUpload, toUntrustedEvaluation } from "./load.ts";

/** Throws for whatever is wrong with an uploaded Definition, or not allowed in it, as far as that shows before a run. */
export async function checkUpload(context: ThreadContext, parsed: ParsedUpload): Promise<DefinitionOutline> {
  validate(definitionSchema.shape.metadata.shape.name, parsed.name, { label: "the name in the URL" });
  // Long lists are refused before their entries are validated, since that alone takes time.
  const spec = isRecord(parsed.document) && isRecord(parsed.document.spec) ? parsed.document.spec : {};
  for (const key of ["candidates", "evaluators", "metrics"]) {
    const list = spec[key];
    if (Array.isArray(list)) requireAtMost(`the ${key} of a Definition`, list.length, LIMITS.entries);
  }
  const evaluation = toUntrustedEvaluation(context, parsed);
  const { name: title, description } = evaluation.metadata;
  if (title !== parsed.name) await requireSameTitle(context, parsed.name, title);
  checkMonitor(context.config, evaluation);
  const monitor = monitorSettingsOf(evaluation.name, evaluation);
  // Traffic that cannot be masked is refused, so a model for names must load before any arrives.
  if (monitor?.mask_model !== undefined) await ContentMasker.create(evaluation, monitor);
  // The traffic, the subject's version and the baseline can all arrive after the upload.
  if (evaluation.awaitsTraffic) await prepareChecks(evaluation);
  else {
    const plan = await planRun(evaluation, { skipUnversioned: true, withoutBaseline: true });
    await plan.closeWorkers();
    countPlannedResults(plan);
  }
  const { kind, ref } = evaluation.subject;
  return { title, description, subject: { kind, ref }, monitor: spec.monitor };
}

/** A Definition may be stored under any name, but the wrong file must not take the place of another's gate. */
async function requireSameTitle({ db }: ThreadContext, name: string, title: string): Promise<void> {
  const [latest] = await listVersions(db, name, { limit: 1 });
  if (!latest || latest.outline.title === title) return;
  const reason = `This Definition is called ${quote(title)}, and would replace ${quote(name)}`;
  throw new ProofmarkError("conflict", reason, { hint: `If that is meant, make ${quote(name)} its metadata.name.` });
}
