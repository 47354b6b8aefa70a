import { LRUCache } from "lru-cache";
import { parseExactly, toJson } from "../../core/util/long-integers.ts";
import { NO_ROWS } from "../../datasets/dataset.ts";
import { duplicateKeyOf, type NumberedSample, type TrafficSample } from "../../monitor/ingest/sample.ts";
import type { ScoredSample } from "../../monitor/score/observation.ts";
import { type CheckSummary, Scorer } from "../../monitor/score/scorer.ts";
import type { JudgeSpend } from "../../monitor/state.ts";
import type { NewSample, StoredSample } from "../../storage/sql/tables/samples.ts";
import type { TraceRow } from "../../storage/sql/tables/traces.ts";
import { contentKey, type DefinitionLoader } from "../evaluations/load.ts";
import type { MonitoredEvaluation } from "./monitored.ts";
import { toSample } from "./stored-spans.ts";

const MAX_SCORERS = 1000;

/** Runs monitors' checks on stored traffic, in a thread. */
export class TrafficScorer {
  private readonly scorers = new LRUCache<string, Scorer, MonitoredEvaluation>({
    max: MAX_SCORERS,
    // Judges' replies are not cached, because they quote the traffic and would outlive its retention.
    fetchMethod: async (_key, _stale, { context: { definition, settings } }) =>
      Scorer.create(await this.definitions.load(definition, NO_ROWS), settings),
  });

  constructor(private readonly definitions: DefinitionLoader) {}

  scorerOf(monitored: MonitoredEvaluation): Promise<Scorer> {
    return this.scorers.forceFetch(contentKey(monitored.definition), { context: monitored });
  }

  async describeChecks(monitored: MonitoredEvaluation): Promise<CheckSummary> {
    return (await this.scorerOf(monitored)).summary;
  }

  /** The sample of each trace, or `undefined` for a trace that gives none. */
  async assembleTraces(input: {
    monitored: MonitoredEvaluation;
    traces: TraceRow[];
  }): Promise<(NewSample | undefined)[]> {
    const { pricing } = await this.scorerOf(input.monitored);
    const samples = await Promise.all(input.traces.map((trace) => toSample(trace, pricing)));
    return samples.map(
      (sample) => sample && { key: duplicateKeyOf({ id: sample.id }), time: sample.time, body: toJson(sample) },
    );
  }

  /** Scores the samples in order, or only the first ones if checks are slow. Returns `spend` with their cost added. */
  async scoreSamples(
    { monitored, samples, spend }: { monitored: MonitoredEvaluation; samples: StoredSample[]; spend: JudgeSpend },
    signal: AbortSignal,
  ): Promise<{ batch: ScoredSample[]; spend: JudgeSpend }> {
    const scorer = await this.scorerOf(monitored);
    return { batch: await scorer.score(parseEach(samples), spend, signal), spend };
  }
}

/** A sample is parsed only when its turn comes, so that a whole batch of them is never in memory. */
function* parseEach(samples: StoredSample[]): Generator<NumberedSample> {
  for (const { position, body } of samples) yield [position, parseExactly(body) as TrafficSample];
}
