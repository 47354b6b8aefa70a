import type { CaseResult } from "../../core/model/result.ts";
import type { CandidateRecord } from "../../core/model/run.ts";
import { stripRoundingError } from "../../core/model/score.ts";
import { addSpend, noSpend } from "../../core/model/spend.ts";
import { compareText } from "../../core/util/text.ts";
import { avgJudge } from "../../metrics/avg-judge.ts";
import type { Accumulator, MetricEntry, MetricSetup } from "../../metrics/define.ts";
import { parseMetric } from "../../metrics/entry.ts";
import { eurPerCase } from "../../metrics/eur-per-case.ts";
import { latencyPercentile } from "../../metrics/latency-percentile.ts";
import { overallScore } from "../../metrics/overall-score.ts";
import { passRate } from "../../metrics/pass-rate.ts";

type Figures = Pick<CandidateRecord, "cases" | "summary" | "spend" | "tags">;

/** A dataset with more tags than this uses them as ids. The rest get no row in the report. */
const MAX_TAGS = 200;

/**
 * The figures that every run reports for a candidate, whether or not they are gated. They come from the same metrics
 * that a gate would use.
 */
export class CandidateSummary {
  private readonly cases = { total: 0, passed: 0, failed: 0, errored: 0 };
  private readonly spend = { subject: noSpend(), judge: noSpend(), simulator: noSpend() };
  /** The columns of the table that compares candidates. */
  private readonly columns: [judge: Accumulator, latency: Accumulator, cost: Accumulator];
  private readonly tags = new Map<string, { cases: number; score: Accumulator; passes: Accumulator }>();

  constructor(private readonly setup: MetricSetup) {
    this.columns = [this.start(avgJudge()), this.start(latencyPercentile(50)), this.start(eurPerCase())];
  }

  add(result: CaseResult): void {
    this.cases.total++;
    this.cases[result.status]++;
    for (const accumulator of this.columns) accumulator.add(result);
    if (result.spend) {
      for (const [role, spend] of Object.entries(result.spend)) addSpend(this.spend[role as "judge"], spend);
    }
    for (const tag of result.tags ?? []) {
      if (!this.tags.has(tag) && this.tags.size < MAX_TAGS) {
        this.tags.set(tag, { cases: 0, score: this.start(overallScore()), passes: this.start(passRate()) });
      }
      const ofTag = this.tags.get(tag);
      if (!ofTag) continue;
      ofTag.cases++;
      ofTag.score.add(result);
      ofTag.passes.add(result);
    }
  }

  finish(): Figures {
    const [judge, latency, cost] = this.columns;
    const { sovereignty } = this.setup;
    return {
      cases: this.cases,
      summary: { sovereignty, judge: figure(judge), latencyP50Ms: figure(latency), eurPerCase: figure(cost) },
      spend: this.spend,
      tags: [...this.tags]
        .sort(([a], [b]) => compareText(a, b))
        .map(([tag, { cases, score, passes }]) => ({
          tag,
          cases,
          overallScore: figure(score),
          passRate: figure(passes),
        })),
    };
  }

  private start(entry: MetricEntry): Accumulator {
    return parseMetric(entry).start(this.setup);
  }
}

function figure(accumulator: Accumulator): number | null {
  const value = accumulator.finish()?.value;
  return typeof value === "number" ? stripRoundingError(value) : null;
}
