import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import { asText, type Case } from "../../core/model/case.ts";
import { suggest } from "../../core/util/suggest.ts";
import { listSome, quote } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";
import { modelParam, pinJudge } from "./judge.ts";
import { historyBlocks, type PromptBlock } from "./prompt-blocks.ts";
import { criteriaParam } from "./rubrics.ts";

const label = z.string().trim().min(1);
const fold = (text: string): string => text.trim().normalize("NFC").toLowerCase();

/**
 * Has a model label the answer. The check passes when the label is allowed, or is the case's `expected`.
 * @example classifier(["polite", "rude"], { allowed: "polite" })
 */
export const classifier = defineEvaluator({
  kind: "classifier",
  summary:
    "A model gives the text one of your labels. It passes when the label is allowed, or is the row's `expected`.",
  params: z.strictObject({
    labels: z
      .union([z.array(label), z.record(label, z.string())])
      .describe("The labels to choose from, or a map from each label to its meaning."),
    allowed: z
      .union([label, z.array(label).min(1)])
      .optional()
      .describe("The labels that pass. Defaults to the row's `expected`."),
    criteria: criteriaParam.optional().describe("What the labels are about, and how to choose."),
    model: modelParam,
  }),
  positional: ["labels"],
  readsText: true,
  traits: ({ allowed }) => ({ cost: "classifier", needs: allowed === undefined ? ["expected"] : [] }),
  create({ labels, allowed, criteria, model }, setup) {
    const meanings = Array.isArray(labels)
      ? labels.map((name): [string, string] => [name, ""])
      : Object.entries(labels);
    const names = meanings.map(([name]) => name);
    const resolve = labelResolver(names);
    const fixed = allowed === undefined ? undefined : resolve(allowed, "allowed");
    if (new Set(fixed).size === names.length) {
      const hint = "Allow only those that should pass.";
      throw new ProofmarkError("invalid_value", "Every label is allowed, so this would check nothing", { hint });
    }
    const passing = ({ id, expected }: Case): string[] => fixed ?? resolve(expected, `expected of case ${id}`);
    const judge = pinJudge(model, setup);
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
  },
});

/** Turns one or more labels, as someone typed them, into the declared ones. */
function labelResolver(names: string[]): (written: unknown, place: string) => string[] {
  const byFold = new Map(names.map((name) => [fold(name), name]));
  if (names.length < 2 || byFold.size < names.length) {
    const hint = "Give two or more labels, which differ in more than case.";
    throw new ProofmarkError("invalid_value", `A classifier cannot choose among ${JSON.stringify(names)}`, { hint });
  }
  return (written, place) =>
    [written]
      .flat()
      .map(asText)
      .map((text) => {
        const name = byFold.get(fold(text));
        if (name !== undefined) return name;
        const reason = `${quote(text)} in ${place} is not one of the classifier's labels`;
        throw new ProofmarkError("invalid_value", reason, { hint: suggest(text, names) });
      });
}

function instructionsFor(meanings: [string, string][], criteria = ""): string {
  const list = meanings.map(([name, meaning]) => `- ${name}${meaning && `: ${meaning}`}`).join("\n");
  return `Give the "text" block the one label that fits it best. Other blocks only tell what led to it. ${criteria}

Labels:
${list}

Reply with one JSON object: "reasoning", one sentence, then "label", exactly as it is listed.`;
}
