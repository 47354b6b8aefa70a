import type { Transcript } from "../core/transcript.ts";
import type { Step } from "../engine/checklist.ts";
import type { Sample } from "./sample.ts";

/** Why a check can be left out of a sample. */
export const LEFT_OUT = {
  expected: 'needs "expected"',
  baseline: "needs a baseline candidate's answer",
  cost: "needs a known cost",
  latency: "needs a latency",
  text: "needs text that the trace does not hold",
  masked: "needs text that was masked",
  column: "needs a column",
  budget: "would go over the day's judge budget",
  outage: "calls a model that was failing",
};

export type Lack = keyof typeof LEFT_OUT;

export function callsModel({ check }: Step): boolean {
  return check.cost !== "pure";
}

export function lackOf(step: Step, sample: Sample, transcript: Transcript): Lack | undefined {
  const { needs, spec, accept } = step.check;
  if (needs.includes("baseline")) return "baseline";
  if (needs.includes("expected") && sample.expected === undefined) return "expected";
  if (needs.includes("cost") && transcript.costEur === undefined) return "cost";
  if (needs.includes("latency") && transcript.latencyMs === undefined) return "latency";
  if (sample.textless && (spec.declaration.readsText || callsModel(step))) return "text";
  try {
    accept(sample);
  } catch {
    return "expected";
  }
  return undefined;
}
