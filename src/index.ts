import { watchIfEvalFile } from "./authoring/typescript/runner.ts";

export { z } from "zod";
export type { Run, ToolAssertions } from "./authoring/typescript/assertions.ts";
export type { EvalCase, EvalConfig } from "./authoring/typescript/config.ts";
export { defineEval } from "./authoring/typescript/define-eval.ts";
export type { Case } from "./core/model/case.ts";
export type { CaseResult } from "./core/model/result.ts";
export type { Classification, RunRecord } from "./core/model/run.ts";
export type { Score } from "./core/model/score.ts";
export type { ToolCall, Transcript } from "./core/model/transcript.ts";
export { defineEvaluator, type Outcome, type Sample } from "./evaluators/define.ts";
export * from "./evaluators/index.ts";
export { RUBRIC_VERSION } from "./evaluators/judges/version.ts";
export type { CustomFunction, CustomSample } from "./evaluators/structure/custom-code.ts";
export type { CustomReply } from "./evaluators/structure/custom-reply.ts";
export { defineMetric } from "./metrics/define.ts";
export * from "./metrics/index.ts";
export {
  type AgentContext,
  type AgentFunction,
  type AgentReply,
  http,
  inProcess,
  subprocess,
} from "./subjects/adapters.ts";

watchIfEvalFile();
