import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import { formatNumber, listSome, quote } from "../../core/util/text.ts";
import type { LocalModels } from "../../gateway/local/model.ts";
import { isLocalModel } from "../../gateway/local/source.ts";
import type { EvaluatorSetup, Grade, Grader, Outcome, Sample } from "../define.ts";
import { createJudge } from "../judges/judge.ts";
import type { PromptBlock } from "../judges/prompt-blocks.ts";

const label = z.string().trim().min(1);

/** The parameters of a check that has rules, and may also ask a model. */
export const detectorParams = z.strictObject({
  model: z
    .string()
    .min(1)
    .optional()
    .describe("A model to ask as well, when the rules find nothing: a local text classifier, or a gateway model."),
  label: z
    .union([label, z.array(label).min(1)])
    .optional()
    .describe("The labels of a local classifier that mean a finding. Needed only if their names do not tell."),
  min_probability: z
    .number()
    .gt(0)
    .max(1)
    .optional()
    .describe("The least probability of those labels that is a finding: 0.5 by default."),
});

type DetectorParams = z.output<typeof detectorParams>;

/** What a detector looks for, put in the ways that a chat model and a trained classifier understand. */
export interface Detection {
  /** The check's kind. */
  name: string;
  /** As in "found no prompt injection". */
  noun: string;
  /** They ask a chat model for one JSON object: "reasoning", and a boolean under `field`. */
  instructions: string;
  field: string;
  /** What a chat model is shown. By default that is the "text" block alone. */
  blocks?(sample: Sample): PromptBlock[];
  /** The names that classifiers give to a finding and to its absence, in lower case with `_` between words. */
  labels: { found: string[]; clean: string[] };
}

/** A model's reason for a finding, or `undefined` if it has none. */
type ModelDetector = Omit<Grader, "grade"> & { find(sample: Sample): Promise<string | undefined> };

/** Fails a text in which the rules find something, or else the model, if there is one. `byRules` gives the failure. */
export async function detector(
  detection: Detection,
  params: DetectorParams,
  setup: EvaluatorSetup,
  byRules: (sample: Sample) => Outcome | undefined,
): Promise<Grade | Grader> {
  const { model } = params;
  const clean: Outcome = { value: true, comment: `found no ${detection.noun}` };
  const isLocal = model !== undefined && isLocalModel(model, setup);
  if (!isLocal && (params.label ?? params.min_probability) !== undefined) {
    const hint = "Name a local model, such as hf:ORG/NAME, or leave them out.";
    throw new ProofmarkError("invalid_value", "label and min_probability need a local classifier", { hint });
  }
  if (model === undefined) return (sample) => byRules(sample) ?? clean;
  const { find, ...grader } = isLocal
    ? await trainedDetector(model, detection, params, setup)
    : chatDetector(model, detection, setup);
  return {
    ...grader,
    async grade(sample) {
      const found = byRules(sample);
      if (found) return found;
      const reason = await find(sample);
      return reason === undefined ? clean : { value: false, comment: `${model} found a ${detection.noun}: ${reason}` };
    },
  };
}

function chatDetector(model: string, detection: Detection, setup: EvaluatorSetup): ModelDetector {
  const { name, instructions, field } = detection;
  const judge = createJudge(model, setup);
  const task = { name, instructions, schema: z.object({ reasoning: z.string(), [field]: z.boolean() }) };
  return {
    ...judge.describe(instructions),
    async find(sample) {
      const reply = await judge.ask(task, detection.blocks?.(sample) ?? [["text", sample.text]], sample);
      return reply[field] ? String(reply.reasoning) : undefined;
    },
  };
}

async function trainedDetector(
  model: string,
  detection: Detection,
  { label: chosen, min_probability: least = 0.5 }: DetectorParams,
  setup: EvaluatorSetup,
): Promise<ModelDetector> {
  const classifier = await setup.gateway.localModel(model, "text classification", setup);
  const sought = soughtLabels(model, classifier, chosen, detection);
  const indexes = sought.map((each) => classifier.labels.indexOf(each));
  // Where only one label can hold, a text may be surely bad although the model is torn between two bad labels.
  const probabilityOf = (window: number[]): number =>
    indexes.map((index) => window[index] as number).reduce((a, b) => (classifier.multiLabel ? Math.max(a, b) : a + b));
  return {
    free: true,
    identity: { model: classifier.digest, sought },
    async find({ text, call }) {
      const windows = await classifier.run(text, call.signal);
      const highest = windows.reduce((most, window) => Math.max(most, probabilityOf(window)), 0);
      return highest >= least ? `${sought.join(" or ")} with probability ${formatNumber(highest)}` : undefined;
    },
  };
}

/** The labels that mean a finding. Unless they are given, every label must be known: a guess could invert the check. */
function soughtLabels(
  model: string,
  { labels, multiLabel }: LocalModels["text classification"],
  chosen: DetectorParams["label"],
  detection: Detection,
): string[] {
  const fold = (name: string): string => name.toLowerCase().replace(/[\s-]+/g, "_");
  const refuse = (reason: string, hint: string): never => {
    const known = listSome(
      labels.map((each) => quote(each)),
      12,
    );
    throw new ProofmarkError("invalid_value", `${reason}. Its labels are ${known}`, { hint });
  };
  const hint = `Set label to those that mean a ${detection.noun}.`;
  if (chosen === undefined) {
    const { found, clean } = detection.labels;
    const sought = labels.filter((each) => found.includes(fold(each)));
    const allKnown = labels.every((each) => sought.includes(each) || clean.includes(fold(each)));
    return sought.length > 0 && allKnown ? sought : refuse(`${model} does not tell which label is a finding`, hint);
  }
  const named = [chosen]
    .flat()
    .map((name) => labels.find((each) => fold(each) === fold(name)) ?? refuse(`${model} has no ${quote(name)}`, hint));
  if (labels.every((each) => named.includes(each)) && !multiLabel)
    refuse(`${model} would find a ${detection.noun} in every text`, hint);
  return [...new Set(named)];
}
