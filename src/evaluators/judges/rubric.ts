import { z } from "zod";
import { type Files, readText } from "../../core/config/files.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { suggest } from "../../core/util/suggest.ts";
import { defineEvaluator } from "../define.ts";
import { hasTemplate } from "../row-template.ts";
import { modelParam } from "./judge.ts";
import { criteriaParam, RUBRICS, rubricTraits } from "./rubrics.ts";
import { minScoreParam, scoringJudge } from "./scoring.ts";

/**
 * Has a judge score the answer out of 10 against your criteria.
 * @example rubric("Polite and brief.", { min_score: 7 })
 */
export const rubric = defineEvaluator({
  kind: "rubric",
  summary: "A judge scores the answer out of 10 against your criteria, a built-in rubric or a rubric file.",
  params: z
    .strictObject({
      criteria: criteriaParam.optional().describe("What a good answer is like."),
      rubric_ref: z
        .string()
        .min(1)
        .optional()
        .describe(`In place of \`criteria\`: a text file, or one of ${Object.keys(RUBRICS).join(", ")}.`),
      min_score: minScoreParam,
      model: modelParam,
    })
    .refine(
      ({ criteria, rubric_ref }) => (criteria === undefined) !== (rubric_ref === undefined),
      "Give either criteria or rubric_ref.",
    ),
  positional: ["criteria"],
  readsText: true,
  traits: ({ rubric_ref }) => rubricTraits(rubric_ref),
  async inlineTemplates(params, { files }) {
    const { rubric_ref: ref, ...rest } = params;
    const criteria = typeof ref === "string" && !hasTemplate(ref) && (await readRubric(ref, files));
    return hasTemplate(criteria) ? { ...rest, criteria } : params;
  },
  readFiles: async ({ rubric_ref }, { files }) => rubric_ref !== undefined && readRubric(rubric_ref, files),
  async create({ criteria, rubric_ref = "", ...rest }, setup) {
    const text = criteria ?? (await readRubric(rubric_ref, setup.files));
    if (criteria === undefined && hasTemplate(text)) {
      const hint = "Name the file in the check itself, or write the criteria in the row.";
      throw new ProofmarkError("invalid_template", `The row picks the rubric ${rubric_ref}, which is a template`, {
        hint,
      });
    }
    return scoringJudge({ ...rest, criteria: text }, setup);
  },
});

async function readRubric(ref: string, files: Files): Promise<string> {
  if (Object.hasOwn(RUBRICS, ref)) return RUBRICS[ref as keyof typeof RUBRICS].criteria;
  if (!files.open(ref)) {
    const hint = /[./]/.test(ref) ? undefined : suggest(ref, Object.keys(RUBRICS));
    throw new ProofmarkError("rubric_not_found", `${files.label(ref)} is neither a built-in rubric nor a file`, {
      hint,
    });
  }
  // Line ends differ from one checkout to the next, and must not make it another rubric.
  const text = (await readText(files, ref)).replace(/\r\n?/g, "\n").trim();
  if (text !== "") return text;
  throw new ProofmarkError("invalid_value", `The rubric ${files.label(ref)} is empty`, {
    hint: "Say in it what a good answer is like.",
  });
}
