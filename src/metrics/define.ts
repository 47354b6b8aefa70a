import type { z } from "zod";
import { type Declaration, entryFromCall, type Factory, hashedByKind } from "../core/model/declaration.ts";
import type { CaseResult } from "../core/model/result.ts";
import type { Sovereignty } from "../core/model/run.ts";
import type { Interval, Score } from "../core/model/score.ts";

/** A metric's figure for one candidate. */
export interface Measure {
  /** A string for a category, such as a tier or "unknown". */
  value: number | string;
  comment?: string;
  interval?: Interval;
  /**
   * The lowest and highest value that the errored cases could still lead to. A gate that is missed over this
   * whole range fails despite the errors; with no range, errors set the gate aside.
   */
  range?: Interval;
  /** For a metric whose parameters are its gate. */
  passed?: boolean;
  details?: Record<string, unknown>;
}

/** Sees each of a candidate's results once, errored ones too, in any order, and keeps no transcript. */
export interface Accumulator {
  add(result: CaseResult): void;
  /** `undefined` when there was no data. */
  finish(): Measure | undefined;
}

export interface MetricSetup {
  /** Some case has several trials, so results must be grouped by case before they are averaged. */
  repeats: boolean;
  sovereignty: Sovereignty;
  /** The tools of every candidate and recorded row. */
  knownTools?: ReadonlySet<string>;
}

export interface MetricTraits {
  /** The scale of its value; a `min` or `max` outside it is an error. */
  scale?: Interval;
  /** The failed checks that a `min` on this metric makes up for: all, or those that it is computed from. */
  covers?: "all" | ((score: Pick<Score, "name" | "source">) => boolean);
  /** Computed from grades, so a `min` on it also gates a check that has no pass mark. */
  readsGrades?: true;
  /** Compares the text of answers, so it cannot be computed while a secret in one is masked. */
  readsText?: true;
  /** What must exist for it to have data, checked before the run where it gates. */
  needs?: {
    evaluator?: string;
    judge?: true;
    cost?: true;
    latency?: true;
    stream?: true;
    trials?: number;
    tools?: string[];
  };
  /** Its parameters are a gate, reported through `Measure.passed`. */
  gates?: boolean;
}

export interface MetricDeclaration<Params extends z.ZodObject = z.ZodObject, Key extends string = string>
  extends Declaration<Params, Key> {
  traits?(params: z.output<Params>): MetricTraits;
  start(params: z.output<Params>, setup: MetricSetup): Accumulator;
}

/** The options that every metric takes. In an entry they stand beside `params`. */
export interface GateOptions {
  /** Names the Score. By default, that is the kind. */
  name?: string;
  /** The least value that passes. With no `min` or `max`, the figure is only reported. */
  min?: number;
  /** The greatest value that passes. */
  max?: number;
  /** Counts only the cases with this tag. */
  tag?: string;
}

/** One use of a metric, as YAML holds it or a TypeScript function returns it. */
export interface MetricEntry extends GateOptions {
  kind: string;
  params?: Record<string, unknown>;
  declaration?: MetricDeclaration;
}

/** An entry that a TypeScript function returned, and which therefore knows its metric. */
export type DeclaredMetric = MetricEntry & { declaration: MetricDeclaration };

type Options<Params> = {
  [K in keyof z.input<Params> as string extends K ? never : K]: z.input<Params>[K];
} & GateOptions;

const OUTER_KEYS = ["name", "min", "max", "tag"];

/**
 * Declares a figure over a candidate's whole run, and returns the function that makes its entries.
 *
 * @example
 * const failures = defineMetric({
 *   kind: "failures",
 *   summary: "How many results failed.",
 *   params: z.strictObject({}),
 *   start() {
 *     let count = 0;
 *     return { add: ({ status }) => void (count += Number(status === "failed")), finish: () => ({ value: count }) };
 *   },
 * });
 * // In a suite: runEvaluators: [failures({ max: 3 })]
 */
export function defineMetric<
  Params extends z.ZodObject,
  const Keys extends readonly (keyof Options<Params> & string)[] = [],
>(
  declaration: MetricDeclaration<Params> & { positional?: Keys },
): Factory<Options<Params>, Keys, DeclaredMetric> & { declaration: MetricDeclaration } {
  const declared = hashedByKind(declaration);
  const factory = (...args: unknown[]): unknown => entryFromCall(declared, args, OUTER_KEYS);
  return Object.assign(factory, { declaration: declared }) as never;
}
