// The types of what is passed to `defineEval`. They are written so that TypeScript infers the input, the expected value
// and the variables from the cases, and the output from the agent.
import type { z } from "zod";
import type { ModelObject } from "../../core/config/config.ts";
import type { CamelKeys } from "../../core/model/declaration.ts";
import type { Passage } from "../../core/model/transcript.ts";
import type { fileSchema, userSchema } from "../../datasets/schema.ts";
import type { CheckOptions, DeclaredEvaluator } from "../../evaluators/define.ts";
import type * as builtInChecks from "../../evaluators/index.ts";
import type { CustomEntry, FunctionOptions } from "../../evaluators/structure/custom.ts";
import type { CustomFunction } from "../../evaluators/structure/custom-sample.ts";
import type { DeclaredMetric, GateOptions } from "../../metrics/define.ts";
import type * as builtInMetrics from "../../metrics/index.ts";
import type { AgentContext, AgentEntry, AgentOptions, CheckedAgent } from "../../subjects/adapters.ts";
import type { AgentReply, ExtraOf, OutputOf, WireTranscript } from "../../subjects/reply-types.ts";
import type { subjectSchema } from "../../subjects/spec.ts";
import type { Assert } from "./assertions.ts";

type AnyFields = Record<string, unknown>;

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
export type EvalCheck<Output = string, Expected = unknown, Input = string, Vars = AnyFields, Extra = AnyFields> =
  | CustomFunction<Output, Expected, Input, Vars, Extra>
  | (FunctionOptions & { run: CustomFunction<Output, Expected, Input, Vars, Extra> })
  | CustomEntry<Output, Expected, Input, Vars, Extra>
  | NotCallable<DeclaredEvaluator | Written<EvaluatorKind, CheckOptions>>;

/** One item of `runEvaluators`. */
export type EvalMetric = DeclaredMetric | Written<MetricKind, GateOptions>;

/** The checks of a case, or of one turn of it. */
export interface CaseChecks<Output = string, Expected = unknown, Input = string, Vars = AnyFields, Extra = AnyFields> {
  /** Assertions on the transcript. */
  assert?: Assert<NoInfer<Output>, NoInfer<Expected>, NoInfer<Input>, NoInfer<Vars>, NoInfer<Extra>>;
  /** The right answer, for the checks that use one. */
  expected?: Expected;
  /** Another name for `expected`. */
  expectedOutput?: Expected;
  /** Checks for this case alone. */
  evaluators?: readonly EvalCheck<Output, Expected, Input, Vars, Extra>[];
  /** A rubric for the judge model. `minScore` is out of 10, and 6 by default. */
  judge?: { criteria: string; minScore?: number } | { rubricRef: string; minScore?: number };
}

/** A recording in any other form than `{ output }` is text, which must not reach a check that is typed for a value. */
type Recording<Output> = [Output] extends [string]
  ? string | object
  : string extends Output
    ? string | object
    : WireTranscript & AnyFields & ({ output: Output } | { error: string | object });

/** One case of a suite. */
export interface EvalCase<Input = string, Expected = unknown, Vars = AnyFields, Output = string, Extra = AnyFields>
  extends CaseChecks<Output, Expected, Input, Vars, Extra> {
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
  turns?: readonly (string | (CaseChecks<Output, Expected | undefined, string, Vars, Extra> & { input: string }))[];
  /** A conversation so far, as chat messages, in place of `input`. */
  messages?: readonly object[];
  /** The tools that the subject is offered in this case. */
  tools?: readonly object[];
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
  | ModelObject
  | {
      /** Defaults to the model, ref and version, with spaces between them. */
      name?: string;
      model?: string | ModelObject;
      ref?: string;
      version?: string;
      params?: Record<string, unknown>;
    };

type NameOf<Candidate> = Candidate extends string
  ? Candidate
  : Candidate extends { name: infer Name }
    ? Name
    : Candidate extends { model: infer Model extends string; ref?: undefined; version?: undefined }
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
  judgeModel?: string | ModelObject;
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

/** The subjects that Proofmark calls a model for may be given an AI SDK model in place of a name. */
type WithModelObject<Spec> = Spec extends { kind: "model" | "prompt" | "skill" }
  ? Omit<Spec, "model"> & { model?: string | ModelObject | undefined }
  : Spec;

type AgentOrSubject<Input, Vars, Reply, Candidate> =
  | {
      /**
       * A function, alone or as `run` beside its options, or what `inProcess`, `subprocess` or `http` returns.
       * Write it above the checks, since TypeScript infers from top to bottom.
       */
      agent:
        | CheckedAgent<Input, Vars, Reply>
        | (AgentOptions & { run: CheckedAgent<Input, Vars, Reply> })
        | (AgentEntry & ((this: never, input: Input, context: AgentContext<Vars>) => Reply))
        | NotCallable<AgentEntry>;
      /** The candidate in production now. */
      baseline?: NoInfer<[Candidate] extends [never] ? "default" : NameOf<Candidate>>;
      subject?: never;
    }
  | {
      /** Any subject, written as in a Definition, or an AI SDK model. */
      subject: ModelObject | WithModelObject<z.input<typeof subjectSchema>>;
      /** The candidate in production now. Recorded rows may name their candidates themselves. */
      baseline?: NoInfer<[Candidate] extends [never] ? string : NameOf<Candidate>>;
      agent?: never;
    };

type DatasetFile = string | (Omit<z.input<typeof fileSchema>, "kind"> & { kind?: "file" });

type CasesOrDataset<Input, Expected, Vars, Output, Extra, Every> =
  | { cases: readonly (EvalCase<Input, Expected, Vars, Output, Extra> & Every)[]; dataset?: never }
  | {
      /** A file or glob, relative to the eval file. Its inputs are text. */
      dataset: NoInfer<string extends Input ? DatasetFile : never>;
      cases?: never;
    };

type CasesAndChecks<Input, Expected, Vars, Reply, Every> = CasesOrDataset<
  Input,
  Expected,
  Vars,
  NoInfer<OutputOf<Awaited<Reply>>>,
  NoInfer<ExtraOf<Awaited<Reply>>>,
  Every
> & {
  /** Checks for every case. */
  evaluators?: readonly EvalCheck<
    NoInfer<OutputOf<Awaited<Reply>>>,
    Expected,
    Input,
    Vars,
    NoInfer<ExtraOf<Awaited<Reply>>>
  >[];
};

/** What `defineEval` takes. `Every` is what each of its cases must have. */
export type EvalConfig<
  Input = string,
  Expected = unknown,
  Vars = AnyFields,
  Reply = AgentReply | Promise<AgentReply>,
  Candidate = EvalCandidate,
  Every = unknown,
> = Settings<Candidate> &
  AgentOrSubject<Input, Vars, Reply, Candidate> &
  CasesAndChecks<Input, Expected, Vars, Reply, Every>;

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

// What the cases need not have may be `undefined` in a function.
type ExpectedOf<Expected, Every> = Expected | ([Every] extends [HasExpected] ? never : undefined);
type VarsOf<Vars, Every> = Vars | ([Every] extends [HasVars] ? never : NoInfer<NoVars<Vars>>);

/** A form of `defineEval` whose cases all fit `Every`. */
type TypedForm<Every> = <
  Input = string,
  Expected = unknown,
  Vars extends object = AnyFields,
  Reply = string,
  const Candidate extends EvalCandidate = never,
>(
  config: EvalConfig<Input, ExpectedOf<Expected, Every>, VarsOf<Vars, Every>, Reply, Candidate, Every>,
) => Suite;

/**
 * A form that never fits, and only gives the checks their types. TypeScript learns what `inProcess(...)` returns too
 * late for the checks beside it, with one exception: a generic function that is passed to a function which returns a
 * function. Once the checks have their types, the next form fits.
 */
type ReplyFirstForm<Every> = <
  Config,
  This,
  Input = string,
  Expected = unknown,
  Vars extends object = AnyFields,
  Reply = string,
>(
  config: Config &
    AnyFields &
    OnlyWhileAgentIsDeferred<This> & {
      agent: (this: This, input: NoInfer<Input>, context: AgentContext<NoInfer<VarsOf<Vars, Every>>>) => Reply;
    } & CasesAndChecks<Input, ExpectedOf<Expected, Every>, VarsOf<Vars, Every>, Reply, Every>,
  ...notForAny: 0 extends 1 & Config ? [never] : []
) => () => void;

/**
 * Until TypeScript has looked into a call such as `inProcess(...)`, the call's type is `never`. The condition always
 * holds, and only keeps this from hiding the agent's own type during inference.
 */
type OnlyWhileAgentIsDeferred<Any> = [Any] extends [unknown] ? { agent: never } : unknown;

type Forms<Every> = ReplyFirstForm<Every> & TypedForm<Every>;

/** The form for cases whose `expected` or `vars` have no type in common. */
type UntypedForm = <Input = string, Reply = string, const Candidate extends EvalCandidate = never>(
  config: EvalConfig<Input, unknown, AnyFields, Reply, Candidate>,
) => Suite;

/**
 * A form that never fits. TypeScript explains a mistake by the last form that it tried, and the others would add
 * complaints about `undefined` that hide the real one.
 */
type ExplainingForm = <
  Input = string,
  Expected = unknown,
  Vars extends object = AnyFields,
  Reply = string,
  const Candidate extends EvalCandidate = never,
>(
  config: EvalConfig<Input, Expected, Vars, Reply, Candidate>,
  ...mistake: [] & { "some case lacks the expected or vars that a function needs": true }
) => Suite;

/** The type of `defineEval`. The first form that fits is used. */
export type DefineEval = Forms<HasExpected & HasVars> &
  Forms<HasExpected> &
  Forms<HasVars> &
  Forms<unknown> &
  UntypedForm &
  ExplainingForm;
