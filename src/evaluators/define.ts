import type { z } from "zod";
import type { Scope } from "../core/config/scope.ts";
import type { Case } from "../core/model/case.ts";
import {
  type ColumnRef,
  type Declaration,
  entryFromCall,
  type Factory,
  hashedByKind,
} from "../core/model/declaration.ts";
import type { CallContext } from "../core/model/spend.ts";
import type { Transcript } from "../core/model/transcript.ts";
import { noteCallStack } from "../core/source/call-stack.ts";
import type { Gateway } from "../gateway/gateway.ts";

/** What an evaluator made with {@link defineEvaluator} scores. */
export interface Sample {
  /** The final text, or whatever the check's `target` selects. */
  text: string;
  transcript: Transcript;
  testCase: Case;
  /** The baseline candidate's transcript of the same case, for a check whose traits ask for it. */
  baseline?: Transcript;
  /** Pass this to every call of the gateway. It carries the abort signal and counts the cost. */
  call: CallContext;
}

/** What an evaluator made with {@link defineEvaluator} found. It becomes a Score. */
export interface Outcome {
  /** A boolean for a pass-or-fail check, else a grade in 0..1. An evaluator that cannot decide throws. */
  value: boolean | number;
  /** For a grade with a pass mark of its own. */
  passed?: boolean;
  /** States what was found, so that it also reads right under `not: true`. */
  comment: string;
  /** The comment ends with a diff, whose lines start with "-", "+" or a space. */
  hasDiff?: true;
  details?: Record<string, unknown>;
  /** The check could not even apply, as when the answer is not JSON: it fails, negated or not. */
  inapplicable?: true;
  /** Names the Score, where one evaluator gives several. */
  name?: string;
}

/** The function with which an evaluator scores one sample. */
export type Grade = (sample: Sample) => Outcome | Outcome[] | Promise<Outcome | Outcome[]>;

/** What `create` returns if the evaluator has more to offer than its `grade` function. */
export interface Grader {
  grade: Grade;
  /** Throws, before any model call, for a row that the check cannot use. */
  check?(testCase: Case): void;
  /** Whatever decides the scores besides the parameters, such as a rubric's text and its judge. */
  identity?: unknown;
  /** The model calls that a case takes, and the text that they send besides the answer, for estimates. */
  preview?(testCase: Case): { model: string; calls: number; text: string };
  /** The models that it calls through the gateway. A run makes sure that it can reach them before it starts. */
  models?: string[];
  /** Its model runs in this process, so it costs nothing and no budget holds it back. */
  free?: true;
  /** Makes it a check on tool calls, which is refused where they cannot be seen. Gives the tools that it names. */
  tools?(testCase: Case): string[];
}

/** What `create` is given, beside its parameters. */
export interface EvaluatorSetup extends Scope {
  gateway: Gateway;
  judgeModel?: string;
  /** Whether the check is inverted by `not: true`. */
  negated?: boolean;
  /** The tools of every candidate and recorded row, complete once the run is planned. */
  knownTools?: ReadonlySet<string>;
}

/** What the engine must know about a check in order to plan and order it. */
export interface Traits {
  /** Which model it calls: none if it is `pure`. Checks run in this order. A `judge` gives Scores of source JUDGE. */
  cost: "pure" | "classifier" | "judge";
  /** `expected` is checked on every row before the run; `cost` and `latency` must be known for each transcript. */
  needs: ("expected" | "baseline" | "cost" | "latency")[];
  /** For a check that searches the text. A search for something forbidden reads every reply, not only the last. */
  seeks?: "forbidden" | "wanted";
  /** It judges a JSON answer as a whole, so even when negated it is not run on each string inside. */
  whole?: true;
  /** Its Scores are assertions, which name themselves when they run. */
  asserts?: true;
}

export interface EvaluatorDeclaration<Params extends z.ZodObject = z.ZodObject, Key extends string = string>
  extends Declaration<Params, Key> {
  /** Reads `sample.text`, and so gains the `target` parameter. */
  readsText?: true;
  /** Gives a grade with no pass mark of its own, and so gains the `min` parameter. */
  graded?: true;
  /** What it finds is masked in stored traffic. */
  masks?: true;
  /** For a check that searches the text: each thing that it seeks, and a marker to leave where masking removes that. */
  maskMarkers?(
    params: Record<string, unknown>,
    setup: Pick<EvaluatorSetup, "trusted" | "negated">,
  ): Promise<{ isIn(text: string): boolean; marker: string }[]>;
  /** May read any part of the transcript, and not only the text. */
  readsTranscript?: true;
  /** By default, a check calls no model and needs nothing but the transcript. */
  traits?(params: z.output<Params>): Partial<Traits>;
  /** The parameters with a file's text in place of its name, where that text is a template to fill from each row. */
  inlineTemplates?(params: Record<string, unknown>, setup: Scope): Promise<Record<string, unknown>>;
  /** Reads the files that `create` would read, and needs no gateway. That is how an upload finds them. */
  readFiles?(params: z.output<Params>, scope: Scope): Promise<unknown>;
  /** Runs once per set of parameters, before any case: the place to load a library, a file or a pattern. */
  create(params: z.output<Params>, setup: EvaluatorSetup): Grade | Grader | Promise<Grade | Grader>;
}

/** The options that every check takes. In an entry they stand beside `params`. */
export interface CheckOptions {
  /** Names the Score. By default, that is the kind. */
  name?: string;
  /** Its weight in the case's score: 1 by default. */
  weight?: number;
  /** The least mean over all cases. With it, single cases may fail. */
  threshold?: number;
  /** One failure fails the run, whatever the thresholds. */
  fail_hard?: boolean;
  /** Inverts the check. */
  not?: boolean;
}

/** One use of an evaluator, as YAML holds it or a TypeScript function returns it. */
export interface EvaluatorEntry extends CheckOptions {
  kind: string;
  params?: Record<string, unknown>;
  declaration?: EvaluatorDeclaration;
}

/** An entry that a TypeScript function returned, and which therefore knows its evaluator. */
export type DeclaredEvaluator = EvaluatorEntry & { declaration: EvaluatorDeclaration };

type OrColumn<T> = { [K in keyof T]: T[K] | ColumnRef };
type When<Flag, T> = Flag extends true ? T : unknown;
type Options<Params, ReadsText, Graded> = OrColumn<
  z.input<Params> & When<ReadsText, { target?: string }> & When<Graded, { min?: number }>
> &
  Omit<CheckOptions, string extends keyof z.input<Params> ? never : keyof z.input<Params>>;

const OUTER_KEYS = ["name", "weight", "threshold", "fail_hard", "not"];

/**
 * Declares a kind of check, with validated parameters, and returns the function that makes its entries.
 *
 * @example
 * const maxWords = defineEvaluator({
 *   kind: "max_words",
 *   summary: "The text has at most so many words.",
 *   params: z.strictObject({ max: z.int() }),
 *   positional: ["max"],
 *   readsText: true,
 *   create: ({ max }) => ({ text }) => {
 *     const count = text.split(" ").length;
 *     return { value: count <= max, comment: `${count} words` };
 *   },
 * });
 * // In a suite: evaluators: [maxWords(50)]
 */
export function defineEvaluator<
  Params extends z.ZodObject,
  const Keys extends readonly (keyof z.input<Params> & string)[] = [],
  ReadsText extends true | undefined = undefined,
  Graded extends true | undefined = undefined,
>(
  declaration: EvaluatorDeclaration<Params> & { positional?: Keys; readsText?: ReadsText; graded?: Graded },
): Factory<Options<Params, ReadsText, Graded>, Keys, DeclaredEvaluator> & { declaration: EvaluatorDeclaration } {
  const declared = hashedByKind(declaration);
  noteCallStack(declaration.create);
  const factory = (...args: unknown[]): unknown => entryFromCall(declared, args, OUTER_KEYS);
  return Object.assign(factory, { declaration: declared }) as never;
}
