import type { Gateway } from "../../gateway/gateway.ts";
import type { Evaluation } from "../evaluation.ts";
import type { PlanOptions } from "../plan/options.ts";
import type { Plan } from "../plan/plan.ts";

/** The part of a plan that decides a verdict. It calls nothing, so it can also be rebuilt from stored runs. */
export interface VerdictRules
  extends Pick<Plan, "candidates" | "gated" | "gates" | "regressionBaseline" | "hasSeveralTrials" | "trials"> {
  evaluation: Pick<Evaluation, "baseline">;
  options: Pick<PlanOptions, "narrowed">;
  gateway: Pick<Gateway, "sovereignty"> & Partial<Pick<Gateway, "provenance">>;
}
