import { validateInPlace } from "../core/config/validate.ts";
import { ProofmarkError, toProofmarkError } from "../core/errors.ts";
import type { Case } from "../core/model/case.ts";
import { atLeast, type Score } from "../core/model/score.ts";
import { hashOf } from "../core/util/hash.ts";
import type { EvaluatorSetup, Grade, Grader, Outcome, Sample, Traits } from "./define.ts";
import { type CheckSpec, paramsOf } from "./entry.ts";
import { targetReader } from "./target.ts";
import { visibleCalls } from "./trajectory/visible-calls.ts";

/** An evaluator with all of its parameters filled in, ready to score. */
export interface Check extends Traits, Pick<Grader, "preview" | "tools"> {
  spec: CheckSpec;
  /** The `source` of the Scores that it gives. */
  source: Score["source"];
  /** Gives grades with no pass mark, so it can fail no case by itself. */
  unmarked: boolean;
  /** Everything that decides its scores, as data. */
  basis: unknown[];
  /** Changes whenever its scores could. */
  hash(): string;
  /** Throws for a row that the check cannot use. */
  accept(testCase: Case): void;
  /** Stays synchronous for a pure check, which saves a promise per check and case. */
  score(sample: Omit<Sample, "text">, name: string): Score[] | Promise<Score[]>;
}

/** `fromRow` holds the parameters that come from the row's columns. */
export async function prepareCheck(spec: CheckSpec, setup: EvaluatorSetup, fromRow = {}): Promise<Check> {
  try {
    return await build(spec, { ...spec.params, ...fromRow }, setup);
  } catch (error) {
    throw toProofmarkError(error, "invalid_value").locatedAt(spec.at);
  }
}

async function build(spec: CheckSpec, written: Record<string, unknown>, setup: EvaluatorSetup): Promise<Check> {
  const { declaration } = spec;
  const params = validateInPlace(paramsOf(declaration), written, { label: `${spec.kind} params` });
  const { cost = "pure", needs = [], seeks, asserts } = declaration.traits?.(params) ?? {};
  const created = await declaration.create(params, setup);
  const grader: Grader = typeof created === "function" ? { grade: created } : created;
  const target = declaration.readsText && (params.target as string | undefined);
  // Negating a search for something wanted forbids it, and the other way round.
  const forbidden = spec.not ? seeks === "wanted" : seeks === "forbidden";
  const read = await targetReader(target, forbidden, setup.trusted);
  const mark = declaration.graded && (params.min as number | undefined);
  const source = asserts ? "ASSERTION" : cost === "judge" ? "JUDGE" : "EVALUATOR";

  const toScore = (outcome: Outcome, name: string): Score => {
    const found = Number(outcome.value);
    if (!(found >= 0 && found <= 1)) throw new ProofmarkError("score_out_of_range", `${name} gave ${outcome.value}`);
    const invert = spec.not === true && !outcome.inapplicable;
    const isBoolean = typeof outcome.value === "boolean";
    const verdict = verdictOf(outcome, found, mark);
    return {
      name: outcome.name ?? name,
      value: invert ? 1 - found : found,
      dataType: isBoolean ? "BOOLEAN" : "NUMERIC",
      source,
      comment: invert ? `negated: ${outcome.comment}` : outcome.comment,
      passed: invert && verdict !== undefined ? !verdict : verdict,
      weight: spec.weight === 1 ? undefined : spec.weight,
      details: outcome.details,
    };
  };
  const toScores = (outcomes: Outcome | Outcome[], name: string): Score[] =>
    Array.isArray(outcomes) ? outcomes.map((outcome) => toScore(outcome, name)) : [toScore(outcomes, name)];

  const basis = [spec.kind, spec.not ?? false, params, grader.identity];
  let hash: string | undefined;
  return {
    spec,
    source,
    cost,
    needs,
    unmarked: declaration.graded === true && mark === undefined,
    preview: grader.preview,
    tools: grader.tools,
    basis,
    hash() {
      hash ??= hashOf(basis);
      return hash;
    },
    accept(testCase) {
      if (needs.includes("expected") && testCase.expected === undefined) {
        throw new ProofmarkError("expected_missing", `${spec.kind} needs "expected", and case ${testCase.id} has none`);
      }
      grader.check?.(testCase);
    },
    score({ transcript, testCase, baseline, call }, name) {
      if (grader.tools) visibleCalls(transcript, grader.tools(testCase), setup.knownTools);
      const texts = read(transcript, testCase);
      if (texts.length === 0) return toScores({ value: false, inapplicable: true, comment: nothingAt(target) }, name);
      const grade = (text: string): ReturnType<Grade> => grader.grade({ text, transcript, testCase, baseline, call });
      // Joined, an earlier text would hide the start of a later one from a pattern. A model is asked only once.
      if (forbidden && cost === "pure" && texts.length > 1) {
        const noun = target === "input" ? "message" : "reply";
        return Promise.all(texts.map(grade)).then((each) =>
          firstFailure(each, noun, (graded) => toScores(graded, name)),
        );
      }
      const graded = grade(texts.join("\n"));
      return graded instanceof Promise ? graded.then((outcomes) => toScores(outcomes, name)) : toScores(graded, name);
    },
  };
}

function nothingAt(target: string | undefined): string {
  return target === "reasoning"
    ? "the subject showed no reasoning"
    : `the answer is not JSON with a value at ${target}`;
}

/** The Scores of the first text that fails, else of the last. An earlier reply need not be JSON as the last must. */
function firstFailure(
  ofEachText: (Outcome | Outcome[])[],
  noun: string,
  toScores: (graded: Outcome | Outcome[]) => Score[],
): Score[] {
  let scores: Score[] = [];
  for (const [index, graded] of ofEachText.entries()) {
    if (index < ofEachText.length - 1 && [graded].flat().some(({ inapplicable }) => inapplicable)) continue;
    scores = toScores(graded);
    if (!scores.some(({ passed }) => passed === false)) continue;
    return scores.map((score) => ({
      ...score,
      comment: `${score.comment} (${noun} ${index + 1} of ${ofEachText.length})`,
    }));
  }
  return scores;
}

/** Whether the outcome passes, before any negation. It is `undefined` for a grade with no pass mark. */
function verdictOf(
  { value, passed, inapplicable }: Outcome,
  found: number,
  mark: number | undefined,
): boolean | undefined {
  if (inapplicable) return false;
  if (passed != null) return passed;
  if (typeof value === "boolean") return value;
  return mark === undefined ? undefined : atLeast(found, mark);
}
