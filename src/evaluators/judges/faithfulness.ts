import { z } from "zod";
import { ProofmarkError } from "../../core/errors.ts";
import { atLeast } from "../../core/model/score.ts";
import type { Passage } from "../../core/model/transcript.ts";
import { listSome, plural, quote } from "../../core/util/text.ts";
import { defineEvaluator, type Outcome, type Sample } from "../define.ts";
import { createJudge, type JudgeTask, modelParam, oneForEach } from "./judge.ts";
import { historyBlocks, type PromptBlock, passageBlocks } from "./prompt-blocks.ts";
import { minScoreParam } from "./scoring.ts";

const LIST_CLAIMS = {
  name: "claims",
  instructions: `List every claim of fact in the "answer" block, true or not. Write each as one short sentence that \
can be understood alone, keeping its names and figures. The other blocks only tell what the answer refers to. \
Greetings, questions and admissions of not knowing are not claims.

Reply with one JSON object: "claims", a list of sentences.`,
  schema: z.object({ claims: z.array(z.string()) }),
};

const CHECK_CLAIMS = `Check each numbered claim against the "passage" blocks alone, and not against what you know.

Reply with one JSON object: "verdicts", a list with one entry for every claim. An entry has "claim", its number; \
"reasoning", one sentence; and "verdict": "supported" if the passages state it or plainly imply it, "contradicted" if \
they say otherwise, "unsupported" if they do not say.`;

const VERDICTS = ["supported", "contradicted", "unsupported"] as const;

interface ClaimVerdict {
  claim: number;
  reasoning: string;
  verdict: (typeof VERDICTS)[number] | "no_claim";
}

/**
 * Has a judge check each claim of the answer against the retrieved passages, or else the case's `context`.
 * @example faithfulness({ min_score: 9 })
 */
export const faithfulness = defineEvaluator({
  kind: "faithfulness",
  summary:
    "A judge checks the answer claim by claim against the passages that the subject retrieved, else the row's " +
    "`context`. The value is the share of claims that they support.",
  params: z.strictObject({
    min_score: minScoreParam.unwrap().default(10).describe("The least share of supported claims, out of 10."),
    model: modelParam,
  }),
  readsText: true,
  traits: () => ({ cost: "judge" }),
  create({ min_score, model }, setup) {
    const judge = createJudge(model, setup);
    return {
      ...judge.describe(LIST_CLAIMS.instructions, CHECK_CLAIMS),
      async grade(sample): Promise<Outcome> {
        const { text, transcript, testCase } = sample;
        const passages = passagesOf(sample);
        if (passages.length === 0) return { value: 0, inapplicable: true, comment: "no passage was retrieved" };
        if (text.trim() === "") return { value: 0, inapplicable: true, comment: "the answer is empty" };

        const listed = await judge.ask(LIST_CLAIMS, [...historyBlocks(transcript, testCase), ["answer", text]], sample);
        const found = listed.claims.filter((claim) => claim.trim() !== "");
        // An empty list may be the judge's oversight, so it earns nothing: the answer is then checked as one claim.
        const claims = found.length > 0 ? found : [text];
        const blocks = claims.map((claim, index): PromptBlock => [`claim_${index + 1}`, claim]);
        const task = checkClaims(claims.length, found.length === 0);
        const { verdicts } = await judge.ask(task, [...passageBlocks(passages), ...blocks], sample);
        return summarise(claims, verdicts, min_score);
      },
    };
  },
});

/** The passages to check against. The list is empty when the subject reports that it retrieved nothing. */
function passagesOf({ transcript, testCase }: Sample): Passage[] {
  const sources = [transcript.context, testCase.context].map((each) => each?.filter(({ text }) => text.trim() !== ""));
  const passages = sources.find((each) => each?.length);
  if (passages) return passages;
  if (transcript.context?.length === 0) return [];
  throw new ProofmarkError("context_missing", `faithfulness has no passage to check case ${testCase.id} against`);
}

function checkClaims(count: number, mayBeNone: boolean): JudgeTask<{ verdicts: ClaimVerdict[] }> {
  const finding = z.object({
    claim: z.int().min(1).max(count),
    reasoning: z.string(),
    verdict: z.enum(mayBeNone ? [...VERDICTS, "no_claim"] : VERDICTS),
  });
  const verdicts = oneForEach("claim", count, finding);
  const exception = ' If the claim states no fact at all, as a greeting or "I do not know", the verdict is "no_claim".';
  return {
    name: "verdicts",
    instructions: CHECK_CLAIMS + (mayBeNone ? exception : ""),
    schema: z.object({ verdicts }),
  };
}

function summarise(texts: string[], findings: ClaimVerdict[], minScore: number): Outcome {
  const claims = findings
    .filter(({ verdict }) => verdict !== "no_claim")
    .map((finding) => ({ ...finding, claim: texts[finding.claim - 1] as string }));
  if (claims.length === 0) return { value: 1, passed: true, comment: "makes no claim of fact", details: { claims } };
  const faults = claims.filter(({ verdict }) => verdict !== "supported");
  const supported = claims.length - faults.length;
  const value = supported / claims.length;
  const named = listSome(faults.map(({ claim, verdict }) => `${quote(claim, 120)} is ${verdict}`));
  return {
    value,
    passed: atLeast(value, minScore / 10),
    comment: `${supported} of ${plural(claims.length, "claim")} supported${named && `: ${named}`}`,
    details: { claims },
  };
}
