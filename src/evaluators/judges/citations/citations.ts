import { z } from "zod";
import { ProofmarkError } from "../../../core/errors.ts";
import type { Passage } from "../../../core/model/transcript.ts";
import { compileRegex } from "../../../core/sandbox/regex.ts";
import { clip, listSome, plural, quote } from "../../../core/util/text.ts";
import { defineEvaluator, type Outcome, type Sample } from "../../define.ts";
import { createJudge, type Judge, modelParam } from "../judge.ts";
import type { PromptBlock } from "../prompt-blocks.ts";
import type { Citation } from "./marks.ts";
import type { Statement } from "./statements.ts";

const INSTRUCTIONS = `The "sentence" block is a part of the "answer" block, and cites the numbered sources. Check that \
sentence against these sources alone, and not against what you know. The answer only tells what the sentence refers to.

Reply with one JSON object: "reasoning", one or two sentences; "verdict": "supported" if the sources together state or \
plainly imply every fact in the sentence, "contradicted" if they say otherwise, "unsupported" if they do not say; and \
"unused", the numbers of the sources that support no part of the sentence.`;

/** What became of one citation. Without a judge, the best that it can be is `retrieved`. */
interface Finding {
  source: string;
  sentence: string;
  verdict: "retrieved" | "not retrieved" | "supported" | "unsupported" | "contradicted";
  reasoning?: string;
}

/**
 * Checks that the answer cites, and only passages that were retrieved. A judge can check that each supports its sentence.
 * @example citations({ judge: true })
 */
export const citations = defineEvaluator({
  kind: "citations",
  summary:
    "The answer cites at least one source, and each is a passage that the subject retrieved, else one of the row's " +
    "`context`. With a judge, each must also support its sentence. The value is the share of citations that hold.",
  params: z.strictObject({
    judge: z.boolean().optional().describe("Have a judge check each citation. A `model` implies this."),
    model: modelParam,
    pattern: z
      .string()
      .min(1)
      .optional()
      .describe("A regular expression that matches one cited id, in place of the usual styles of citation."),
  }),
  readsText: true,
  readsTranscript: true,
  traits: (params) => ({ cost: hasJudge(params) ? "judge" : "pure" }),
  async create(params, setup) {
    const judge = hasJudge(params) ? createJudge(params.model, setup) : undefined;
    const read = await readerOf(params.pattern, setup.trusted);
    return {
      ...judge?.describe(INSTRUCTIONS),
      grade(sample) {
        const { text, transcript, testCase } = sample;
        const passages = transcript.context ?? testCase.context;
        if (!passages)
          throw new ProofmarkError("context_missing", `Case ${testCase.id} does not show what was retrieved`);
        const statements = read(text, passages).map(withoutRepeats);
        if (statements.length === 0) return { value: 0, inapplicable: true, comment: "cites nothing" };
        if (!judge) return summarise(statements.flatMap(checkRetrieved), "retrieved");
        const judged = statements.map((statement) => checkSupport(statement, judge, sample));
        return Promise.all(judged).then((findings) => summarise(findings.flat(), "supported"));
      },
    };
  },
});

function hasJudge({ judge, model }: { judge?: boolean; model?: string }): boolean {
  return judge ?? model !== undefined;
}

/** The code that reads the styles is large, so it is loaded only for this check. */
async function readerOf(
  pattern: string | undefined,
  trusted: boolean,
): Promise<(text: string, passages: Passage[]) => Statement[]> {
  const { citedStatements, statementsByPattern } = await import("./statements.ts");
  if (pattern === undefined) return citedStatements;
  const matches = await compileRegex(pattern, "", trusted);
  return (text, passages) => statementsByPattern(text, matches(text), passages);
}

function withoutRepeats({ text, cited }: Statement): Statement {
  return { text, cited: [...new Map(cited.map((each) => [each.passages?.[0] ?? each.name, each])).values()] };
}

function checkRetrieved({ text, cited }: Statement): Finding[] {
  return cited.map(({ name, passages }) => ({
    source: name,
    sentence: clip(text, 200),
    verdict: passages ? "retrieved" : "not retrieved",
  }));
}

/** Each sentence gets a call of its own, so that a passage which it does not cite cannot be taken to support it. */
async function checkSupport(statement: Statement, judge: Judge, sample: Sample): Promise<Finding[]> {
  const findings = checkRetrieved(statement);
  const retrieved = statement.cited.filter(({ passages }) => passages);
  if (retrieved.length === 0) return findings;
  const blocks: PromptBlock[] = [["answer", sample.text], ["sentence", statement.text], ...retrieved.map(sourceBlock)];
  const schema = z.object({
    reasoning: z.string(),
    verdict: z.enum(["supported", "contradicted", "unsupported"]),
    unused: z.array(z.int().min(1).max(retrieved.length)),
  });
  const { reasoning, verdict, unused } = await judge.ask(
    { name: "support", instructions: INSTRUCTIONS, schema },
    blocks,
    sample,
  );
  let number = 0;
  return findings.map((finding) => {
    if (finding.verdict === "not retrieved") return finding;
    const isIdle = unused.includes(++number) && verdict === "supported";
    return { ...finding, verdict: isIdle ? "unsupported" : verdict, reasoning };
  });
}

function sourceBlock({ name, passages = [] }: Citation, index: number): PromptBlock {
  const text = passages.map((passage) => passage.text).join("\n\n");
  if (text.trim() === "") throw new ProofmarkError("context_missing", `The passage ${quote(name)} has no text`);
  return [`source_${index + 1}`, text];
}

function summarise(findings: Finding[], sound: Finding["verdict"]): Outcome {
  const faults = findings.filter(({ verdict }) => verdict !== sound);
  const named = faults.map(({ source, sentence, verdict }) =>
    verdict === "not retrieved"
      ? `${quote(source)} was not retrieved`
      : `${quote(sentence, 120)} is ${verdict} by ${quote(source)}`,
  );
  const count = findings.length - faults.length;
  const tally = `${count} of ${plural(findings.length, "citation")} ${sound}`;
  return {
    value: count / findings.length,
    passed: faults.length === 0,
    comment: faults.length === 0 ? tally : `${tally}: ${listSome([...new Set(named)])}`,
    details: { citations: findings },
  };
}
