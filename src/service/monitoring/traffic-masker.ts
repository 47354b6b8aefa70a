import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { z } from "zod";
import { sourceSchema } from "../../core/config/monitor-schema.ts";
import { validate } from "../../core/config/validate.ts";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { quote } from "../../core/util/text.ts";
import { NO_ROWS } from "../../datasets/dataset.ts";
import type { FoundValues } from "../../evaluators/safety/repeats.ts";
import { ContentMasker } from "../../monitor/ingest/masker.ts";
import { sampledTraces } from "../../monitor/ingest/otlp/collect.ts";
import { malformedExport, type RawSpan, readExport, sourceOf } from "../../monitor/ingest/otlp/decode.ts";
import { decodeRequest } from "../../monitor/ingest/otlp/protobuf.ts";
import { readSpan, type TraceSpan } from "../../monitor/ingest/otlp/span.ts";
import { rowReader } from "../../monitor/ingest/rows.ts";
import { type IncomingSample, isSampled } from "../../monitor/ingest/sample.ts";
import { maskSample } from "../../monitor/ingest/unmasked.ts";
import type { Scorer } from "../../monitor/score/scorer.ts";
import type { Db } from "../../storage/sql/schema.ts";
import { getIntake, type NewSample } from "../../storage/sql/tables/samples.ts";
import { dueTraces, findTraces } from "../../storage/sql/tables/traces.ts";
import { contentKey, type DefinitionLoader } from "../evaluations/load.ts";
import { parseJsonBody } from "../http/body.ts";
import { INTAKE_LIMITS, requireAtMost } from "../limits.ts";
import type { MonitoredEvaluation } from "./monitored.ts";
import { checkUnmasked, type MaskedTrace, type StoredSpan, spansOf, toStoredSpan } from "./stored-spans.ts";
import type { TrafficScorer } from "./traffic-scorer.ts";

/** The body of a request, and every monitor that might want it. */
interface IncomingTraffic {
  body: Uint8Array;
  monitors: MonitoredEvaluation[];
}

export interface MaskedRows {
  source: string;
  rowCount: number;
  /** For each monitor of the source, the rows that it samples. `row` is the index in the request. */
  kept: { monitored: MonitoredEvaluation; samples: (NewSample & { row: number })[] }[];
}

export interface MaskedSpans {
  /** How many spans had no valid ids. */
  rejected: number;
  /** For each monitor of the spans' sources, the traces that it samples. */
  kept: { monitored: MonitoredEvaluation; traces: MaskedTrace[] }[];
}

/** What has come of a trace, as it came. */
interface OriginalTrace {
  spans: Map<string, TraceSpan>;
  /** What masking has found in those spans. */
  values: FoundValues;
  characters: number;
}

const rowsBodySchema = z.strictObject({ source: sourceSchema, rows: z.array(z.unknown()) });

const MAX_MONITORS = 1000;
/** For one request and monitor. An operator's check may wait for something. */
const CHECKS_AT_ONCE = 10;
const KEEP_ORIGINALS_MS = 600_000;
const MAX_ORIGINAL_CHARACTERS = 16 << 20;

/**
 * Reads, samples and masks traffic before it is stored, in a thread. Where masking changes a sample, the monitor's
 * checks first run on the original, which is never stored.
 */
export class TrafficMasker {
  private readonly privacyRules = new LRUCache<string, ContentMasker, MonitoredEvaluation>({
    max: MAX_MONITORS,
    fetchMethod: async (_key, _stale, { context: { definition, settings } }) =>
      ContentMasker.create(await this.definitions.load(definition, NO_ROWS), settings),
  });

  /** The unmasked spans of recent traces. A trace can arrive in several requests, and its checks must see all of it. */
  private readonly originals = new LRUCache<string, OriginalTrace>({
    ttl: KEEP_ORIGINALS_MS,
    ttlAutopurge: true,
    maxSize: MAX_ORIGINAL_CHARACTERS,
    sizeCalculation: ({ characters }) => characters,
  });

  constructor(
    private readonly db: Db,
    private readonly definitions: DefinitionLoader,
    private readonly scorer: TrafficScorer,
  ) {}

  /** For the body of `POST /v1/traffic`. */
  async maskRows({ body, monitors }: IncomingTraffic): Promise<MaskedRows> {
    const { source, rows } = validate(rowsBodySchema, parseJsonBody(body), { label: "the body" });
    requireAtMost("the rows of one request", rows.length, INTAKE_LIMITS.rows, "Send smaller batches.");
    const listening = await this.monitorsOf(new Set([source]), monitors);
    const arrivals = readRows(rows);
    const kept: MaskedRows["kept"] = [];
    for (const monitored of listening) {
      const { privacy, scorer } = await this.setUp(monitored);
      const sampled = arrivals.filter(({ sample }) => isSampled(sample.id, monitored.settings.sample_rate));
      const samples = await pLimit(CHECKS_AT_ONCE).map(sampled, async ({ row, key, sample }) => ({
        row,
        key,
        time: sample.time,
        body: toJson(await maskSample(sample, privacy, scorer)),
      }));
      kept.push({ monitored, samples });
    }
    return { source, rowCount: rows.length, kept };
  }

  /** For the body of `POST /v1/traces`. */
  async maskSpans({ body, monitors, isProtobuf }: IncomingTraffic & { isProtobuf: boolean }): Promise<MaskedSpans> {
    const exports = [isProtobuf ? decodeProtobuf(body) : parseJsonBody(body)].flat().map(readExport);
    const spans = exports.flatMap((each) => each.spans);
    const kept: MaskedSpans["kept"] = [];
    for (const monitored of await this.monitorsOf(new Set(spans.map(sourceOf)), monitors)) {
      kept.push({ monitored, traces: await this.maskTraces(monitored, sampledTraces(spans, monitored.settings)) });
    }
    return { kept, rejected: exports.reduce((sum, { rejected }) => sum + rejected, 0) };
  }

  private async maskTraces(monitored: MonitoredEvaluation, sampled: [string, RawSpan[]][]): Promise<MaskedTrace[]> {
    const { privacy, scorer } = await this.setUp(monitored);
    const toStored = (spans: TraceSpan[], values: FoundValues): Promise<StoredSpan[]> =>
      privacy.complete(() => privacy.together((masker) => spans.map((span) => toStoredSpan(span, masker)), values));
    const traces = await pLimit(CHECKS_AT_ONCE).map(sampled, async ([id, rawSpans]) => {
      const spans = rawSpans.map(readSpan);
      const { spans: originals, values } = this.rememberOriginals(`${monitored.name}\n${id}`, spans);
      const knownBefore = values.size;
      const arrived = await toStored(spans, values);
      return { id, originals, values, arrived, hasNewValues: values.size > knownBefore };
    });
    const ids = traces.map(({ id }) => id);
    const stored = await findTraces(this.db, monitored.name, ids);
    return pLimit(CHECKS_AT_ONCE).map(traces, async ({ id, originals, values, arrived, hasNewValues }) => {
      const kept = spansOf(stored.get(id));
      const earlier = hasNewValues ? await toStored(kept, values) : kept;
      const all = new Map([...arrived, ...earlier].map((span) => [span.id, span]));
      // Another request may still be on its way to the database with spans of the same trace.
      const underWay = await toStored(
        [...originals.values()].filter((span) => !all.has(span.id)),
        values,
      );
      const checked = await checkUnmasked({ id, spans: [...all.values(), ...underWay] }, originals, scorer);
      // The results are stored on a new span, because a repeated one is dropped.
      const firstNew = arrived.find((span) => !earlier.some((each) => each.id === span.id));
      const revised = hasNewValues ? [...earlier, ...underWay].filter(({ isMasked }) => isMasked) : [];
      return { id, spans: arrived.map((span) => (span === firstNew ? { ...span, checked } : span)), revised };
    });
  }

  /** Adds spans to what is remembered of a trace, and returns all of it. */
  private rememberOriginals(key: string, arrived: TraceSpan[]): OriginalTrace {
    const known: OriginalTrace = this.originals.get(key) ?? { spans: new Map(), values: new Map(), characters: 0 };
    for (const span of arrived) getOrCreate(known.spans, span.id, () => span);
    const trace = { ...known, characters: known.characters + toJson(arrived).length };
    this.originals.set(key, trace);
    return trace;
  }

  private async setUp(monitored: MonitoredEvaluation): Promise<{ privacy: ContentMasker; scorer?: Scorer }> {
    const privacy = await this.privacyRules.forceFetch(contentKey(monitored.definition), { context: monitored });
    // Checks that cannot be set up raise an alert of their own. The traffic is stored all the same.
    return { privacy, scorer: await this.scorer.scorerOf(monitored).catch(() => undefined) };
  }

  /** The monitors of these sources. Refuses the request if one of them is far behind with its scoring. */
  private async monitorsOf(
    sources: Set<string | undefined>,
    all: MonitoredEvaluation[],
  ): Promise<MonitoredEvaluation[]> {
    const monitors = all.filter(({ settings }) => sources.has(settings.traffic));
    for (const { name } of monitors) {
      const { received, scored } = await getIntake(this.db, name);
      const [overdue] = await dueTraces(this.db, name, Date.now() - INTAKE_LIMITS.overdueTraceMs, 1);
      if (received - scored < INTAKE_LIMITS.unscoredSamples && !overdue) continue;
      const hint = "Retry later, lower its sample_rate, or start a worker.";
      throw new ProofmarkError("overloaded", `The monitor of ${quote(name)} is behind with its scoring`, { hint });
    }
    return monitors;
  }
}

function readRows(rows: unknown[]): (IncomingSample & { row: number })[] {
  const read = rowReader();
  const defaults = { id: () => crypto.randomUUID(), time: Date.now() };
  return rows.map((value, row) => {
    try {
      return { ...read({ value }, defaults), row };
    } catch (error) {
      throw error instanceof ProofmarkError ? error.about(`rows[${row}]`) : error;
    }
  });
}

function decodeProtobuf(body: Uint8Array): unknown {
  try {
    return decodeRequest(body);
  } catch (error) {
    throw malformedExport(messageOf(error));
  }
}
