import { ProofmarkError } from "../../core/errors.ts";
import type { Transcript } from "../../core/model/transcript.ts";
import type { CaseCheck } from "../../engine/index.ts";
import { visibleCalls } from "../../evaluators/trajectory/visible-calls.ts";
import type { TrafficSample } from "../ingest/sample.ts";

/** Why a check can be skipped for a sample. Each text completes a sentence that begins with the check's name. */
export const SKIP_REASONS = {
  expected: 'needs "expected"',
  baseline: "needs a baseline candidate's answer",
  cost: "needs a known cost",
  latency: "needs a latency",
  text: "needs text that the trace does not hold",
  calls: "needs tool calls that the sample does not show",
  tool: "names a tool that the sample was not offered",
  masked: "needs text that was masked",
  column: "needs a column",
  budget: "would go over the day's judge budget",
  outage: "calls a model that was failing",
};

export type SkipReason = keyof typeof SKIP_REASONS;
export type SkippedCheck = [check: string, reason: SkipReason];

/** A local model does not count, since no budget limits it. */
export function callsModel({ check }: CaseCheck): boolean {
  return !check.free;
}

/** Returns `undefined` when the sample has everything that the check needs. */
export function skipReasonOf(
  caseCheck: CaseCheck,
  sample: TrafficSample,
  transcript: Transcript,
): SkipReason | undefined {
  const { needs, spec, validateCase, tools } = caseCheck.check;
  if (needs.includes("baseline")) return "baseline";
  if (needs.includes("expected") && sample.expected === undefined) return "expected";
  if (needs.includes("cost") && transcript.costEur === undefined) return "cost";
  if (needs.includes("latency") && transcript.latencyMs === undefined) return "latency";
  if (sample.textless && (spec.declaration.readsText || callsModel(caseCheck))) return "text";
  if (transcript.toolCallsUnknown && (tools || spec.params.target === "tool_results")) return "calls";
  try {
    validateCase(sample);
    if (tools) visibleCalls(transcript, tools(sample));
  } catch (error) {
    return error instanceof ProofmarkError && error.code === "unknown_tool" ? "tool" : "expected";
  }
  return undefined;
}
