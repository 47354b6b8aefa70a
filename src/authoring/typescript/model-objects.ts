import type { ModelObject } from "../../core/config/config.ts";
import { isRecord } from "../../core/config/validate.ts";
import { type Location, ProofmarkError } from "../../core/errors.ts";
import { valueAt } from "../../core/util/collections.ts";
import type { EvalConfig } from "./config.ts";

const CALLS_A_MODEL = ["model", "prompt", "skill"];

/** Puts a name in the place of each AI SDK model in a suite, since runs, baselines and reports know models by name. */
export function nameModelObjects(
  config: EvalConfig,
  at: Location,
): { config: EvalConfig; modelObjects?: Map<string, ModelObject> } {
  if (!isRecord(config)) return { config };
  const modelObjects = new Map<string, ModelObject>();
  const named = (value: unknown): unknown => (isModelObject(value) ? register(value, modelObjects, at) : value);
  const withNamedModel = (holder: unknown): unknown =>
    isRecord(holder) && isModelObject(holder.model) ? { ...holder, model: named(holder.model) } : holder;

  const { subject: given, candidates: listed } = config;
  const subject = withNamedModel(isModelObject(given) ? { kind: "model", model: given } : given);
  const candidates = Array.isArray(listed) ? listed.map((each) => withNamedModel(named(each))) : listed;
  if (modelObjects.size > 0 && !CALLS_A_MODEL.includes(String(valueAt(subject, "kind")))) {
    const reason =
      "An AI SDK model can be the model of a model, prompt or skill, and this subject would get only its name";
    throw new ProofmarkError("invalid_candidate", reason, { at, hint: "List names, and make the model in the agent." });
  }
  const judgeModel = named(config.judgeModel);
  if (modelObjects.size === 0) return { config };
  return { config: { ...config, subject, candidates, judgeModel } as EvalConfig, modelObjects };
}

function isModelObject(value: unknown): value is ModelObject {
  return typeof valueAt(value, "doGenerate") === "function";
}

/** Two objects for one model may differ in their settings or middleware, so the later one gets a number. */
function register(model: ModelObject, known: Map<string, ModelObject>, at: Location): string {
  const { provider, modelId, specificationVersion: version } = model;
  if (!/^v[234]$/.test(version)) {
    const reason = `The model ${provider}/${modelId} has the interface ${version}, and Proofmark knows v2 to v4`;
    throw new ProofmarkError("invalid_value", reason, { at, hint: "Use a provider package for AI SDK 5, 6 or 7." });
  }
  for (let count = 1; ; count++) {
    const name = `${provider}/${modelId}${count > 1 ? `#${count}` : ""}`;
    if ((known.get(name) ?? model) !== model) continue;
    known.set(name, model);
    return name;
  }
}
