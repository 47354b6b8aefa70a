import { validateInPlace } from "../core/config/validate.ts";
import { ProofmarkError, toProofmarkError } from "../core/errors.ts";
import type { Case } from "../core/model/case.ts";
import { atLeast, type Score } from "../core/model/score.ts";
import { hashOf } from "../core/util/hash.ts";
import type { EvaluatorSetup, Grade, Grader, Outcome, Sample, Traits } from "./define.ts";
import { type CheckSpec, paramsOf } from "./entry.ts";
import { EVALUATORS } from "./registry.ts";
import { stringsInside, targetReader } from "./target.ts";
import { requireJsonValue } from "./text/reference.ts";
import { visibleCalls } from "./trajectory/visible-calls.ts";

/** An evaluator with all of its parameters filled in, ready to score. */
export interface Check extends Traits, Pick<Grader, "preview" | "tools" | "models"> {
  spec: CheckSpec;
  /** The `source` of the Scores that it gives. */
  source: Score["source"];
  /** It calls no model, or only a local one. So it costs nothing, and its text stays on this machine. */
  free: boolean;
  /** True if it gives a grade between 0 and 1 and has no `min`. Such a check fails no case by itself. */
  hasNoPassMark: boolean;
  /** Everything that decides its scores, as data. */
  hashInputs: unknown[];
  /** Changes whenever its scores could. */
  hash(): string;
  /** Throws for a row that the check cannot use. */
  validateCase(testCase: Case): void;
  /**
   * Scores one transcript. A check that calls no model usually answers synchronously, which saves a promise per case.
   */
  score(sample: Omit<Sample, "text">, name: string): Score[] | Promise<Score[]>;
}

/** A default that has since changed is still hashed, so that an unchanged check keeps the hash in its baseline. */
const FORMER_DEFAULTS: Record<string, object> = { bleu: { tokenize: "13a" } };

/** Validates a check's parameters and sets up its evaluator. `fromRow` holds the parameters that the row fills in. */
export async function prepareCheck(spec: CheckSpec, setup: EvaluatorSetup, fromRow = {}): Promise<Check> {
  try {
    return await buildCheck(spec, { ...spec.params, ...fromRow }, setup);
  } catch (error) {
    throw toProofmarkError(error, "invalid_value").locatedAt(spec.at);
  }
}

async function buildCheck(spec: CheckSpec, written: Record<string, unknown>, setup: EvaluatorSetup): Promise<Check> {
  const { declaration } = spec;
  const params = validateInPlace(paramsOf(declaration), written, { label: `${spec.kind} params` });
  const { cost = "pure", needs = [], seeks, whole: judgesJsonAsWhole, asserts } = declaration.traits?.(params) ?? {};
  const created = await declaration.create(params, spec.not ? { ...setup, negated: true } : setup);
  const grader: Grader = typeof created === "function" ? { grade: created } : created;
  const free = cost === "pure" || grader.free === true;
  const target = declaration.readsText && (params.target as string | undefined);
  // Negating a search for something wanted forbids it, and the other way round.
  const seeksForbidden = spec.not ? seeks === "wanted" : seeks === "forbidden";
  const readTexts = await targetReader(target, seeksForbidden, setup.trusted);
  const passMark = declaration.graded && (params.min as number | undefined);
  const source = asserts ? "ASSERTION" : cost === "judge" ? "JUDGE" : "EVALUATOR";

  const toScore = (outcome: Outcome, name: string): Score => {
    const value = Number(outcome.value);
    if (!(value >= 0 && value <= 1)) throw new ProofmarkError("score_out_of_range", `${name} gave ${outcome.value}`);
    const invert = spec.not === true && !outcome.inapplicable;
    const isBoolean = typeof outcome.value === "boolean";
    const passed = passes(outcome, value, passMark);
    return {
      name: outcome.name ?? name,
      value: invert ? 1 - value : value,
      dataType: isBoolean ? "BOOLEAN" : "NUMERIC",
      source,
      comment: invert ? `negated: ${outcome.comment}` : outcome.comment,
      hasDiff: outcome.hasDiff,
      passed: invert && passed !== undefined ? !passed : passed,
      weight: spec.weight === 1 ? undefined : spec.weight,
      details: outcome.details,
    };
  };
  const toScores = (outcomes: Outcome | Outcome[], name: string): Score[] =>
    Array.isArray(outcomes) ? outcomes.map((outcome) => toScore(outcome, name)) : [toScore(outcomes, name)];

  // JSON escapes quotes and line breaks, so a search of its text alone can miss what one of its strings holds.
  const searchesJsonStrings = seeksForbidden && free && !judgesJsonAsWhole;
  const gradeWithJsonStrings = async (sample: Sample, strings: string[]): Promise<Outcome | Outcome[]> => {
    const ofWhole = await grader.grade(sample);
    const fails = (graded: Outcome | Outcome[]): boolean =>
      toScores(graded, spec.kind).some(({ passed }) => passed === false);
    if (fails(ofWhole)) return ofWhole;
    for (const text of strings) {
      const graded = await grader.grade({ ...sample, text });
      if (fails(graded) && ![graded].flat().some(({ inapplicable }) => inapplicable)) return graded;
    }
    return ofWhole;
  };
  // An evaluator that the user declared is given `expected` as it was written, and may read more than JSON.
  const comparesJson = needs.includes("expected") && EVALUATORS.keys().includes(spec.kind);

  const hashInputs = [spec.kind, spec.not ?? false, { ...FORMER_DEFAULTS[spec.kind], ...params }, grader.identity];
  let hash: string | undefined;
  return {
    spec,
    source,
    cost,
    free,
    needs,
    hasNoPassMark: declaration.graded === true && passMark === undefined,
    preview: grader.preview,
    tools: grader.tools,
    models: grader.models,
    hashInputs,
    hash() {
      hash ??= hashOf(hashInputs);
      return hash;
    },
    validateCase(testCase) {
      if (needs.includes("expected") && testCase.expected === undefined) {
        throw new ProofmarkError("expected_missing", `${spec.kind} needs "expected", and case ${testCase.id} has none`);
      }
      if (comparesJson) requireJsonValue(testCase.expected);
      // A Grader's `check` validates the row, and scores nothing.
      grader.check?.(testCase);
    },
    score({ transcript, testCase, baseline, call }, name) {
      if (grader.tools) visibleCalls(transcript, grader.tools(testCase), setup.knownTools);
      const texts = readTexts(transcript, testCase);
      if (texts.length === 0) return toScores({ value: false, inapplicable: true, comment: nothingAt(target) }, name);
      const grade = (text: string): ReturnType<Grade> => {
        const sample = { text, transcript, testCase, baseline, call };
        const strings = searchesJsonStrings ? stringsInside(text, transcript) : [];
        return strings.length > 0 ? gradeWithJsonStrings(sample, strings) : grader.grade(sample);
      };
      // Each text is searched by itself, because a pattern such as `^Sorry` would miss a later text if they were joined.
      // A check that pays for a model gets them joined, so that it makes only one call.
      if (seeksForbidden && free && texts.length > 1) {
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

/**
 * The Scores of the first text that fails, or else those of the last. An earlier text to which the check does not
 * apply, such as a reply that is not JSON, is skipped. Only the last one fails for that.
 */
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
function passes(
  { value, passed, inapplicable }: Outcome,
  asNumber: number,
  passMark: number | undefined,
): boolean | undefined {
  if (inapplicable) return false;
  if (passed != null) return passed;
  if (typeof value === "boolean") return value;
  return passMark === undefined ? undefined : atLeast(asNumber, passMark);
}
