import { deepEqual } from "../../core/util/collections.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { traceWaitMs } from "../../monitor/ingest/otlp/collect.ts";
import type { Db } from "../../storage/sql/schema.ts";
import {
  addSamples,
  intakeLock,
  positionsIn,
  replaceSample,
  type SampleSource,
} from "../../storage/sql/tables/samples.ts";
import { dueTraces, findTraces, saveTraces, type TraceRow } from "../../storage/sql/tables/traces.ts";
import { INTAKE_LIMITS } from "../limits.ts";
import type { Service } from "../service.ts";
import { TRAFFIC_TOPIC } from "../topics.ts";
import { feedOf, type MonitoredEvaluation } from "./monitored.ts";
import { type MaskedTrace, spansOf } from "./stored-spans.ts";
import type { MaskedRows, MaskedSpans } from "./traffic-masker.ts";

// The transactions on a monitor's samples and traces. Each holds that monitor's intake lock.

const TRACES_PER_BATCH = 200;

/** Stores all the rows or none. Returns how many were new to some monitor, and how many every monitor had already. */
export async function storeRows(
  { db, lock, signals }: Service,
  { rowCount, kept }: MaskedRows,
): Promise<{ sampled: number; duplicates: number }> {
  const stored = new Set<number>();
  if (rowCount > 0) {
    await db.transaction().execute(async (tx) => {
      for (const { monitored, samples } of kept) {
        await lock(tx, intakeLock(monitored.name));
        const withoutRows = samples.map(({ key, time, body }) => ({ key, time, body }));
        const positions = await addSamples(tx, feedOf(monitored), withoutRows, Date.now());
        for (const [index, { row }] of samples.entries()) if (positions[index] !== undefined) stored.add(row);
      }
    });
  }
  if (stored.size > 0) signals.publish(TRAFFIC_TOPIC);
  const wanted = new Set(kept.flatMap(({ samples }) => samples.map(({ row }) => row)));
  return { sampled: stored.size, duplicates: wanted.size - stored.size };
}

/** Adds spans to their traces, for each monitor that samples them. Returns how many did not fit. */
export function storeSpans({ db, lock }: Service, { kept }: MaskedSpans): Promise<number> {
  return db.transaction().execute(async (tx) => {
    let rejected = 0;
    for (const { monitored, traces } of kept) {
      await lock(tx, intakeLock(monitored.name));
      rejected = Math.max(rejected, await addToTraces(tx, monitored, traces));
      // With no samples, this only records that the source is sending.
      await addSamples(tx, feedOf(monitored), [], Date.now());
    }
    return rejected;
  });
}

async function addToTraces(tx: Db, { name, settings }: MonitoredEvaluation, traces: MaskedTrace[]): Promise<number> {
  const { spansPerTrace, traceBytes } = INTAKE_LIMITS;
  const ids = traces.map(({ id }) => id);
  const stored = await findTraces(tx, name, ids);
  const now = Date.now();
  let rejected = 0;
  const rows = traces.flatMap(({ id, spans: arrived, revised = [] }): TraceRow[] => {
    const { spans: text = "[]", position = null } = stored.get(id) ?? {};
    const revisions = new Map(revised.map((span) => [span.id, span]));
    const all = spansOf({ spans: text }).map((span) => revisions.get(span.id) ?? span);
    const known = new Set(all.map((span) => span.id));
    const before = all.length;
    let size = text.length;
    // The request that brought a revised span may still be on its way here.
    for (const span of [...arrived, ...revised].filter((each) => !known.has(each.id) && known.add(each.id))) {
      size += toJson(span).length;
      const fits = all.length < spansPerTrace && size <= traceBytes;
      // The outermost span ends the wait for the rest of the trace, so it gets extra room.
      const isFirstOutermost = span.isEntry && !all.some(({ isEntry }) => isEntry);
      if (fits || (isFirstOutermost && size <= 2 * traceBytes)) all.push(span);
      else rejected++;
    }
    if (all.length === before) return [];
    const due_at = now + traceWaitMs(all, settings);
    return [{ evaluation: name, id, position, received_at: now, due_at, spans: toJson(all) }];
  });
  await saveTraces(tx, rows);
  return rejected;
}

/** Turns some of the traces that have waited long enough for more spans into samples. False when there was none. */
export async function completeTraces({ db, lock, threads }: Service, monitored: MonitoredEvaluation): Promise<boolean> {
  const { name } = monitored;
  const traces = await dueTraces(db, name, Date.now(), TRACES_PER_BATCH);
  if (traces.length === 0) return false;
  const samples = await threads.background.run("assembleTraces", { monitored, traces });
  await db.transaction().execute(async (tx) => {
    await lock(tx, intakeLock(name));
    const ids = traces.map(({ id }) => id);
    const current = await findTraces(tx, name, ids);
    // A trace that has meanwhile had another span, or was completed by another process, is left as it is.
    const complete = traces
      .map((row, index) => ({ row, sample: samples[index] }))
      .filter(({ row }) => deepEqual(current.get(row.id), row));
    // A trace has a position if it became a sample before, and then had a late span.
    for (const { row, sample } of complete) {
      if (sample && row.position !== null) await replaceSample(tx, name, row.position, sample.body);
    }
    const added = complete.flatMap(({ row, sample }) => (sample && row.position === null ? { row, sample } : []));
    const newSamples = added.map(({ sample }) => sample);
    const positions = await addSamples(tx, feedOf(monitored), newSamples);
    for (const [index, { row }] of added.entries()) row.position = positions[index] ?? null;
    const rows = complete.map(({ row }) => ({ ...row, due_at: null }));
    await saveTraces(tx, rows);
  });
  return true;
}

/** The lock makes this wait for traffic that arrived before the run and is still being written. */
export function findSamples(
  { db, lock }: Service,
  feed: SampleSource,
  window: Parameters<typeof positionsIn>[2],
): Promise<number[]> {
  return db.transaction().execute(async (tx) => {
    await lock(tx, intakeLock(feed.evaluation));
    return positionsIn(tx, feed, window);
  });
}
