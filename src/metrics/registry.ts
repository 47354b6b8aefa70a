// Written by `bun run generate`, from the export lines of index.ts.
import { Catalogue } from "../core/model/catalogue.ts";
import type { MetricDeclaration } from "./define.ts";

export const METRICS = new Catalogue<MetricDeclaration>({
  accuracy: () => require("./accuracy.ts").accuracy,
  avg_judge: () => require("./avg-judge.ts").avgJudge,
  eur_per_case: () => require("./eur-per-case.ts").eurPerCase,
  f1: () => require("./precision-recall.ts").f1,
  first_token_percentile: () => require("./first-token-percentile.ts").firstTokenPercentile,
  latency_percentile: () => require("./latency-percentile.ts").latencyPercentile,
  mean: () => require("./mean.ts").mean,
  never_calls_tool: () => require("./never-calls-tool.ts").neverCallsTool,
  overall_score: () => require("./overall-score.ts").overallScore,
  pass_at_k: () => require("./pass-k.ts").passAtK,
  pass_hat_k: () => require("./pass-k.ts").passHatK,
  pass_rate: () => require("./pass-rate.ts").passRate,
  percentile: () => require("./percentile.ts").percentile,
  precision: () => require("./precision-recall.ts").precision,
  recall: () => require("./precision-recall.ts").recall,
  regression: () => require("./regression.ts").noRegression,
  sovereignty: () => require("./sovereignty.ts").sovereignty,
  total_tokens: () => require("./total-tokens.ts").totalTokens,
});
