import { deepEqual } from "../../core/util/collections.ts";
import { parseExactly, toJson } from "../../core/util/long-integers.ts";
import type { RawSpan } from "../../monitor/ingest/otlp/decode.ts";
import { patienceFor, sampledTraces } from "../../monitor/ingest/otlp/traces.ts";
import { keyOf } from "../../monitor/ingest/sample.ts";
import type { Db } from "../../storage/sql/schema.ts";
import { addSamples, intakeLock, replaceSample } from "../../storage/sql/tables/samples.ts";
import { dueTraces, findTraces, saveTraces, type TraceRow } from "../../storage/sql/tables/traces.ts";
import type { Service } from "../service.ts";
import { INTAKE } from "./intake.ts";
import { maskTraces, type StoredSpan, type Trace, toSample } from "./unmasked-traces.ts";
import type { Watch } from "./watches.ts";

const TRACES_PER_BATCH = 200;

/** Adds spans to their traces, for each monitor that samples them. Returns how many did not fit. */
export async function storeSpans(service: Service, watches: Watch[], spans: RawSpan[]): Promise<number> {
  const kept: [Watch, Trace[]][] = [];
  for (const watch of watches) {
    kept.push([watch, await maskTraces(service.db, watch, sampledTraces(spans, watch.settings))]);
  }
  return service.db.transaction().execute(async (tx) => {
    let rejected = 0;
    for (const [watch, traces] of kept) {
      await service.lock(tx, intakeLock(watch.name));
      rejected = Math.max(rejected, await merge(tx, watch, traces));
      await addSamples(tx, watch.feed, [], Date.now());
    }
    return rejected;
  });
}

async function merge(tx: Db, { name, settings }: Watch, traces: Trace[]): Promise<number> {
  const stored = await findTraces(
    tx,
    name,
    traces.map(([id]) => id),
  );
  const now = Date.now();
  let rejected = 0;
  const rows = traces.flatMap(([id, arrived]): TraceRow[] => {
    const { spans: text = "[]", position = null } = stored.get(id) ?? {};
    const all = parseExactly(text) as StoredSpan[];
    const known = new Set(all.map((span) => span.id));
    const before = all.length;
    let size = text.length;
    for (const span of arrived.filter((each) => !known.has(each.id) && known.add(each.id))) {
      size += toJson(span).length;
      // The outermost span ends the wait for the rest, so there is always room for it.
      const fits = all.length < INTAKE.spansPerTrace && size <= INTAKE.traceBytes;
      if (fits || (span.isEntry && !all.some(({ isEntry }) => isEntry) && size <= 2 * INTAKE.traceBytes)) {
        all.push(span);
      } else rejected++;
    }
    if (all.length === before) return [];
    return [
      {
        evaluation: name,
        id,
        position,
        received_at: now,
        due_at: now + patienceFor(all, settings),
        spans: toJson(all),
      },
    ];
  });
  await saveTraces(tx, rows);
  return rejected;
}

/** Makes samples of some traces that have waited long enough. False when there was none. */
export async function settleTraces(service: Service, watch: Watch): Promise<boolean> {
  const { name } = watch;
  const due = await dueTraces(service.db, name, Date.now(), TRACES_PER_BATCH);
  if (due.length === 0) return false;
  const { pricing } = await watch.scorer();
  const made = await Promise.all(
    due.map(async (row) => ({
      row,
      sample: await toSample([row.id, parseExactly(row.spans) as StoredSpan[]], pricing, row.received_at),
    })),
  );
  await service.db.transaction().execute(async (tx) => {
    await service.lock(tx, intakeLock(name));
    const current = await findTraces(
      tx,
      name,
      due.map(({ id }) => id),
    );
    // A trace that has meanwhile had another span, or been settled elsewhere, is left as it is.
    const settled = made.filter(({ row }) => deepEqual(current.get(row.id), row));
    const fresh = settled.flatMap(({ row, sample }) => (sample && row.position === null ? { row, sample } : []));
    for (const { row, sample } of settled) {
      if (sample && row.position !== null) await replaceSample(tx, name, row.position, toJson(sample));
    }
    const samples = fresh.map(({ sample }) => ({
      key: keyOf({ id: sample.id }),
      time: sample.time,
      body: toJson(sample),
    }));
    const positions = await addSamples(tx, watch.feed, samples);
    for (const [index, { row }] of fresh.entries()) row.position = positions[index] ?? null;
    await saveTraces(
      tx,
      settled.map(({ row }) => ({ ...row, due_at: null })),
    );
  });
  return true;
}
