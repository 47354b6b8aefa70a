// The types of what is passed to `defineEval`. They are written so that TypeScript infers the input, the expected value
// and the variables from the cases, and the output from the agent.
import type { z } from "zod";
import type { CamelKeys } from "../../core/model/declaration.ts";
import type { Passage } from "../../core/model/transcript.ts";
import type { fileSchema, userSchema } from "../../datasets/schema.ts";
import type { CheckOptions, DeclaredEvaluator } from "../../evaluators/define.ts";
import type * as builtInChecks from "../../evaluators/index.ts";
import type { CustomEntry, FunctionOptions } from "../../evaluators/structure/custom.ts";
import type { CustomFunction } from "../../evaluators/structure/custom-sample.ts";
import type { DeclaredMetric, GateOptions } from "../../metrics/define.ts";
import type * as builtInMetrics from "../../metrics/index.ts";
import type { AgentEntry, AgentOptions, CheckedAgent, InProcessEntry } from "../../subjects/adapters.ts";
import type { AgentReply, OutputOf, WireTranscript } from "../../subjects/reply-types.ts";
import type { subjectSchema } from "../../subjects/spec.ts";
import type { Assert } from "./assertions.ts";

type AnyVars = Record<string, unknown>;

type SnakeCase<Name> = Name extends `${infer First}${infer Rest}`
  ? `${First extends Lowercase<First> ? First : `_${Lowercase<First>}`}${SnakeCase<Rest>}`
  : "";

/** The kind of a built-in check, as YAML spells it. */
export type EvaluatorKind = SnakeCase<keyof typeof builtInChecks>;

/** The kind of a built-in metric, as YAML spells it. */
export type MetricKind = SnakeCase<Exclude<keyof typeof builtInMetrics, "noRegression">> | "regression";

/** An entry written out as in YAML. */
type Written<Kind, Options> = Options & { kind: Kind; params?: Record<string, unknown> };

/** Keeps a typed entry from passing for an untyped one, which would skip the check of its types. */
type NotCallable<Entry> = Entry & { call?: never };

/** One item of `evaluators`: a built-in check, or a function of your own, alone or as `run` beside its options. */
export type EvalCheck<Output = string, Expected = unknown, Input = string, Vars = AnyVars> =
  | CustomFunction<Output, Expected, Input, Vars>
  | (FunctionOptions & { run: CustomFunction<Output, Expected, Input, Vars> })
  | CustomEntry<Output, Expected, Input, Vars>
  | NotCallable<DeclaredEvaluator | Written<EvaluatorKind, CheckOptions>>;

/** One item of `runEvaluators`. */
export type EvalMetric = DeclaredMetric | Written<MetricKind, GateOptions>;

/** The checks of a case, or of one turn of it. */
export interface CaseChecks<Output = string, Expected = unknown, Input = string, Vars = AnyVars> {
  /** Assertions on the transcript. */
  assert?: Assert<NoInfer<Output>, NoInfer<Expected>, NoInfer<Input>, NoInfer<Vars>>;
  /** The right answer, for the checks that use one. */
  expected?: Expected;
  /** Another name for `expected`. */
  expectedOutput?: Expected;
  /** Checks for this case alone. */
  evaluators?: readonly EvalCheck<Output, Expected, Input, Vars>[];
  /** A rubric for the judge model. `minScore` is out of 10, and 6 by default. */
  judge?: { criteria: string; minScore?: number } | { rubricRef: string; minScore?: number };
}

/** A recording in any other form than `{ output }` is text, which must not reach a check that is typed for a value. */
type Recording<Output> = [Output] extends [string]
  ? string | object
  : string extends Output
    ? string | object
    : WireTranscript & ({ output: Output } | { error: string | object });

/** One case of a suite. */
export interface EvalCase<Input = string, Expected = unknown, Vars = AnyVars, Output = string>
  extends CaseChecks<Output, Expected, Input, Vars> {
  /** Defaults to a hash of `input`, `context` and `vars`. */
  id?: string;
  /** The user's message, or any JSON value. A case has this, `turns` or `user`. */
  input?: Input;
  /** Passages for the subject and for the judge. */
  context?: string | readonly (string | Passage)[];
  /** Values for the agent, for checks and for templates. */
  vars?: Vars;
  /** Labels by which runs, metrics and reports select cases. */
  tags?: readonly string[];
  /** One failed check here fails the run, whatever the thresholds. */
  mustPass?: boolean;
  /** A scripted conversation. */
  turns?: readonly (string | (CaseChecks<Output, Expected | undefined, string, Vars> & { input: string }))[];
  /** A simulated user. */
  user?: CamelKeys<z.input<typeof userSchema>>;
  /** Images and PDFs, relative to the eval file. */
  files?: readonly string[];
  /** Scripted results of the subject's tools. */
  toolResults?: unknown;
  /** A recorded answer. For an agent that returns `{ output }`, it has that form too. */
  output?: Recording<Output>;
  /** The candidate that gave the recorded answer. */
  model?: string;
  /** The repeat that gave the recorded answer. */
  trial?: number;
}

/** A model, or a variant of the subject that may also differ in prompt, version or parameters. */
export type EvalCandidate =
  | string
  | {
      /** Defaults to the model, ref and version, with spaces between them. */
      name?: string;
      model?: string;
      ref?: string;
      version?: string;
      params?: Record<string, unknown>;
    };

type NameOf<Candidate> = Candidate extends string
  ? Candidate
  : Candidate extends { name: infer Name }
    ? Name
    : Candidate extends { model: infer Model; ref?: undefined; version?: undefined }
      ? Model
      : string;

/** One gateway for every model call, in place of those in proofmark.yaml and the environment. */
export interface GatewayOptions {
  /** The address of an OpenAI-compatible API, with or without `/v1`. */
  baseUrl: string;
  /** A local server needs none. */
  apiKey?: string | undefined;
  /** Further attempts after a server error, in place of `calls.retries`. */
  retries?: number;
  /** `false` keeps this gateway's verdicts out of the judges' cache. */
  cache?: boolean;
}

interface Settings<Candidate> {
  /** Names the suite in results. */
  name: string;
  /** The variants of the subject to compare. */
  candidates?: readonly Candidate[];
  /** The model that judges, unless a check names another. */
  judgeModel?: string;
  /** An address and key, or a scripted gateway from `proofmark/testing`. */
  gateway?: GatewayOptions;
  /** The person or coding agent that wrote it. */
  authoredBy?: string | undefined;
  description?: string;
  /** How often each case is run. */
  trials?: number;
  /** How many cases run at once: 16 by default. */
  concurrency?: number;
  /** Figures and gates over each candidate's whole run. */
  runEvaluators?: readonly EvalMetric[];
  /** The least mean score, and how far it may drop from the baseline. */
  thresholds?: { overallScore?: number; regression?: { maxDrop?: number; alpha?: number } };
}

type AgentOrSubject<Input, Vars, Reply, Candidate> =
  | {
      /**
       * A function, alone or as `run` beside its options, or what `inProcess`, `subprocess` or `http` returns.
       * Write it above the checks, since TypeScript infers from top to bottom.
       */
      agent:
        | CheckedAgent<Input, Vars, Reply>
        | (AgentOptions & { run: CheckedAgent<Input, Vars, Reply> })
        | InProcessEntry<Input, Vars, Reply>
        | NotCallable<AgentEntry>;
      /** The candidate in production now. */
      baseline?: NoInfer<[Candidate] extends [never] ? "default" : NameOf<Candidate>>;
      subject?: never;
    }
  | {
      /** Any subject, written as in a Definition. */
      subject: z.input<typeof subjectSchema>;
      /** The candidate in production now. Recorded rows may name their candidates themselves. */
      baseline?: NoInfer<[Candidate] extends [never] ? string : NameOf<Candidate>>;
      agent?: never;
    };

type DatasetFile = string | (Omit<z.input<typeof fileSchema>, "kind"> & { kind?: "file" });

type CasesOrDataset<Input, Expected, Vars, Output, Every> =
  | { cases: readonly (EvalCase<Input, Expected, Vars, Output> & Every)[]; dataset?: never }
  | {
      /** A file or glob, relative to the eval file. Its inputs are text. */
      dataset: NoInfer<string extends Input ? DatasetFile : never>;
      cases?: never;
    };

/** What `defineEval` takes. `Every` is what each of its cases must have. */
export type EvalConfig<
  Input = string,
  Expected = unknown,
  Vars = AnyVars,
  Reply = AgentReply | Promise<AgentReply>,
  Candidate = EvalCandidate,
  Every = unknown,
> = Settings<Candidate> &
  AgentOrSubject<Input, Vars, Reply, Candidate> &
  CasesOrDataset<Input, Expected, Vars, NoInfer<OutputOf<Awaited<Reply>>>, Every> & {
    /** Checks for every case. */
    evaluators?: readonly EvalCheck<NoInfer<OutputOf<Awaited<Reply>>>, Expected, Input, Vars>[];
  };

/** What `defineEval` returns, and `runEval` runs. */
export interface Suite {
  readonly name: string;
  /** The file that defined it, relative to the working folder. */
  readonly file: string;
}

/** What every case must have for its checks to be sure of `expected`, or of `vars`. */
type HasExpected = { expected: NonNullable<unknown> | null } | { expectedOutput: NonNullable<unknown> | null };
type HasVars = { vars: object };

/** The `vars` of a case that has none. */
type NoVars<Vars> = { [Key in keyof Vars]?: undefined };

/** A form of `defineEval` whose cases all fit `Every`. What they need not have may be `undefined` in a function. */
type TypedForm<Every> = <
  Input = string,
  Expected = unknown,
  Vars extends object = AnyVars,
  Reply = string,
  const Candidate extends EvalCandidate = never,
>(
  config: EvalConfig<
    Input,
    Expected | ([Every] extends [HasExpected] ? never : undefined),
    Vars | ([Every] extends [HasVars] ? never : NoInfer<NoVars<Vars>>),
    Reply,
    Candidate,
    Every
  >,
) => Suite;

/** The form for cases whose `expected` or `vars` have no type in common. */
type UntypedForm = <Input = string, Reply = string, const Candidate extends EvalCandidate = never>(
  config: EvalConfig<Input, unknown, AnyVars, Reply, Candidate>,
) => Suite;

/**
 * A form that never fits. TypeScript explains a mistake by the last form that it tried, and the others would add
 * complaints about `undefined` that hide the real one.
 */
type ExplainingForm = <
  Input = string,
  Expected = unknown,
  Vars extends object = AnyVars,
  Reply = string,
  const Candidate extends EvalCandidate = never,
>(
  config: EvalConfig<Input, Expected, Vars, Reply, Candidate>,
  ...mistake: [] & { "some case lacks the expected or vars that a function needs": true }
) => Suite;

/** The type of `defineEval`. The first form that fits is used. */
export type DefineEval = TypedForm<HasExpected & HasVars> &
  TypedForm<HasExpected> &
  TypedForm<HasVars> &
  TypedForm<unknown> &
  UntypedForm &
  ExplainingForm;
