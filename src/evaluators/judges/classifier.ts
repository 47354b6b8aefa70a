import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import { asText, type Case } from "../../core/model/case.ts";
import { suggest } from "../../core/util/suggest.ts";
import { listSome, quote } from "../../core/util/text.ts";
import { isLocalModel } from "../../gateway/local/source.ts";
import { defineEvaluator, type EvaluatorSetup, type Grader } from "../define.ts";
import { createJudge, modelParam } from "./judge.ts";
import { historyBlocks, type PromptBlock } from "./prompt-blocks.ts";
import { criteriaParam } from "./rubrics.ts";

const label = z.string().trim().min(1);
const fold = (text: string): string => text.trim().normalize("NFC").toLowerCase();

const classifierParams = z.strictObject({
  labels: z
    .union([z.array(label), z.record(label, z.string())])
    .optional()
    .describe("The labels to choose from, or a map from each label to its meaning. A local model has its own."),
  allowed: z
    .union([label, z.array(label).min(1)])
    .optional()
    .describe("The labels that pass. Defaults to the row's `expected`."),
  criteria: criteriaParam.optional().describe("What the labels are about, and how to choose."),
  model: modelParam.describe(
    "A local text classifier (`hf:ORG/NAME` or a folder), or a gateway model. Defaults to `judge_model`.",
  ),
});

type ClassifierParams = z.output<typeof classifierParams>;

/**
 * Has a model label the answer. The check passes when the label is allowed, or is the case's `expected`.
 * @example classifier(["polite", "rude"], { allowed: "polite" })
 */
export const classifier = defineEvaluator({
  kind: "classifier",
  summary:
    "A model gives the text one of your labels. It passes when the label is allowed, or is the row's `expected`.",
  params: classifierParams,
  positional: ["labels"],
  readsText: true,
  traits: ({ allowed }) => ({ cost: "classifier", needs: allowed === undefined ? ["expected"] : [] }),
  create: (params, setup) =>
    params.model !== undefined && isLocalModel(params.model, setup)
      ? trainedClassifier(params.model, params, setup)
      : chatClassifier(params, setup),
});

function chatClassifier({ labels = [], allowed, criteria, model }: ClassifierParams, setup: EvaluatorSetup): Grader {
  const meanings = meaningsOf(labels);
  const names = meanings.map(([name]) => name);
  const passing = passingLabels(names, allowed);
  const judge = createJudge(model, setup);
  const schema = z.object({ reasoning: z.string(), label: z.enum(names) });
  const task = { name: "classification", instructions: instructionsFor(meanings, criteria), schema };
  return {
    ...judge.describe(task.instructions),
    check: passing,
    async grade(sample) {
      // The row's `expected` is the right label, so the model is never shown it.
      const blocks: PromptBlock[] = [...historyBlocks(sample.transcript, sample.testCase), ["text", sample.text]];
      const { reasoning, label } = await judge.ask(task, blocks, sample);
      const wanted = passing(sample.testCase);
      const value = wanted.includes(label);
      const instead = value ? "" : `, not ${listSome(wanted.map((each) => quote(each)))}`;
      return { value, comment: `labelled ${quote(label)}${instead}: ${reasoning}`, details: { label } };
    },
  };
}

async function trainedClassifier(
  model: string,
  { labels = [], allowed, criteria }: ClassifierParams,
  setup: EvaluatorSetup,
): Promise<Grader> {
  if (criteria !== undefined) {
    const hint = "Remove it, or use a gateway model.";
    throw new ProofmarkError("invalid_value", `${model} is a trained classifier, and cannot follow criteria`, { hint });
  }
  const { labelLocally } = await import("./trained-classifier.ts");
  const trained = await setup.gateway.localModel(model, "text classification", setup);
  for (const [name] of meaningsOf(labels)) labelAmong(trained.labels, name, "labels");
  const passing = passingLabels(trained.labels, allowed, trained.multiLabel);
  return {
    free: true,
    identity: { model: trained.digest },
    check: passing,
    grade: ({ text, testCase, call }) => labelLocally(trained, text, passing(testCase), call.signal),
  };
}

function meaningsOf(labels: string[] | Record<string, string>): [string, string][] {
  return Array.isArray(labels) ? labels.map((name) => [name, ""]) : Object.entries(labels);
}

/** Gives the labels that pass for a case. With `multiLabel` a text may get none, so even a single label is a choice. */
function passingLabels(
  names: string[],
  allowed: ClassifierParams["allowed"],
  multiLabel = false,
): (testCase: Case) => string[] {
  if ((names.length < 2 && !multiLabel) || new Set(names.map(fold)).size < names.length) {
    const hint = "Give two or more labels, which differ in more than case.";
    throw new ProofmarkError("invalid_value", `A classifier cannot choose among ${JSON.stringify(names)}`, { hint });
  }
  const resolve = (written: unknown, place: string): string[] =>
    [written].flat().map((each) => labelAmong(names, asText(each), place));
  const fixed = allowed === undefined ? undefined : resolve(allowed, "allowed");
  if (new Set(fixed).size === names.length && !multiLabel) {
    const hint = "Allow only those that should pass.";
    throw new ProofmarkError("invalid_value", "Every label is allowed, so this would check nothing", { hint });
  }
  return ({ id, expected, expectedList }) => fixed ?? resolve(expectedList ?? expected, `expected of case ${id}`);
}

/** Turns a label, as someone typed it, into the declared one. */
function labelAmong(names: string[], text: string, place: string): string {
  const name = names.find((each) => fold(each) === fold(text));
  if (name !== undefined) return name;
  const reason = `${quote(text)} in ${place} is not one of the classifier's labels`;
  throw new ProofmarkError("invalid_value", reason, { hint: suggest(text, names) });
}

function instructionsFor(meanings: [string, string][], criteria = ""): string {
  const list = meanings.map(([name, meaning]) => `- ${name}${meaning && `: ${meaning}`}`).join("\n");
  return `Give the "text" block the one label that fits it best. Other blocks only tell what led to it. ${criteria}

Labels:
${list}

Reply with one JSON object: "reasoning", one sentence, then "label", exactly as it is listed.`;
}
