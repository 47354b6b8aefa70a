// "proofmark". Importing it has no side effect.
/** Zod, for the `params` of `defineEvaluator` and `defineMetric`. */
export { z } from "zod";
export type { Run, ToolAssertions } from "./authoring/typescript/assertions.ts";
export type {
  EvalCandidate,
  EvalCase,
  EvalCheck,
  EvalConfig,
  EvalMetric,
  EvaluatorKind,
  GatewayOptions,
  MetricKind,
  Suite,
} from "./authoring/typescript/config.ts";
export { defineEval } from "./authoring/typescript/define-eval.ts";
export { type RunCheckOptions, runCheck } from "./authoring/typescript/run-check.ts";
export { type RunOptions, readCaseResults, runEval } from "./authoring/typescript/run-eval.ts";
export type { ModelObject } from "./core/config/config.ts";
export { ProofmarkError } from "./core/errors.ts";
export type { Case } from "./core/model/case.ts";
export type { CaseResult } from "./core/model/result.ts";
export type { CandidateRecord, Classification, Reason, RunRecord } from "./core/model/run.ts";
export type { Score } from "./core/model/score.ts";
export type { ToolCall, Transcript } from "./core/model/transcript.ts";
export {
  defineEvaluator,
  type EvaluatorEntry,
  type EvaluatorSetup,
  type Outcome,
  type Sample,
} from "./evaluators/define.ts";
export * from "./evaluators/index.ts";
export { RUBRIC_VERSION } from "./evaluators/judges/version.ts";
export type { CustomReply } from "./evaluators/structure/custom-reply.ts";
export type { CustomFunction, CustomSample } from "./evaluators/structure/custom-sample.ts";
export type { Gateway } from "./gateway/gateway.ts";
export { defineMetric, type MetricEntry } from "./metrics/define.ts";
export * from "./metrics/index.ts";
export {
  type AgentContext,
  type AgentEntry,
  type AgentFunction,
  type AgentOptions,
  type HttpOptions,
  http,
  inProcess,
  type SubprocessOptions,
  subprocess,
} from "./subjects/adapters.ts";
export type { AgentReply, WireTranscript } from "./subjects/reply-types.ts";
