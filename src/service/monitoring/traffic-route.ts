import { z } from "zod";
import { sourceSchema } from "../../authoring/monitor-schema.ts";
import { validate } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { quote } from "../../core/util/text.ts";
import { rowReader } from "../../monitor/ingest/rows.ts";
import { type Arrival, isSampled } from "../../monitor/ingest/sample.ts";
import { maskSample } from "../../monitor/ingest/unmasked.ts";
import { addSamples, intakeLock, type NewSample } from "../../storage/sql/tables/samples.ts";
import { parseJsonBody } from "../http/body.ts";
import { route } from "../http/route.ts";
import { requireAtMost } from "../limits.ts";
import { admit, INTAKE, mapInTurns, requireRoom, TRAFFIC_TOPIC } from "./intake.ts";
import { listWatches, type Watch } from "./watches.ts";

const bodySchema = z.strictObject({ source: sourceSchema, rows: z.array(z.unknown()) });

const receiptSchema = z
  .object({
    accepted: z.int().describe("The rows of the request."),
    sampled: z.int().describe("Those that some monitor has now stored."),
    duplicates: z.int().describe("Those that were sampled, and stored before."),
    monitors: z.array(z.string()).describe("The evaluations that watch the source."),
    note: z.string().optional(),
  })
  .meta({ id: "TrafficReceipt" });

export const trafficRoute = route({
  method: "post",
  path: "/v1/traffic",
  role: "ingest",
  summary: "Take in production traffic as { source, rows }; all of it is stored, or none",
  accepts: ["application/json"],
  maxBytes: INTAKE.bodyBytes,
  responses: { 202: receiptSchema },
  async handle({ c, service, bytes }) {
    using admitted = await admit({ c, bytes });
    const { source, rows } = validate(bodySchema, parseJsonBody(admitted.body), {
      label: "the body",
    });
    requireAtMost("the rows of one request", rows.length, INTAKE.rows, "Send smaller batches.");
    const watches = (await listWatches(service)).filter(({ settings }) => settings.traffic === source);
    await requireRoom(service, watches);
    const arrivals = await readRows(rows);
    const kept = await Promise.all(watches.map((watch) => keep(watch, arrivals)));

    const stored = new Set<number>();
    if (rows.length > 0) {
      await service.db.transaction().execute(async (tx) => {
        for (const { name, indexes, samples } of kept) {
          await service.lock(tx, intakeLock(name));
          const positions = await addSamples(tx, { evaluation: name, source }, samples, Date.now());
          for (const [at, index] of indexes.entries()) if (positions[at] !== undefined) stored.add(index);
        }
      });
    }
    if (stored.size > 0) service.signals.publish(TRAFFIC_TOPIC);
    const duplicates = new Set(kept.flatMap(({ indexes }) => indexes)).size - stored.size;
    const note =
      watches.length > 0 ? undefined : `No monitor watches the source ${quote(source)}, so nothing was kept.`;
    return c.json(
      { accepted: rows.length, sampled: stored.size, duplicates, monitors: watches.map(({ name }) => name), note },
      202,
    );
  },
});

function readRows(rows: unknown[]): Promise<Arrival[]> {
  const read = rowReader();
  const defaults = { id: () => crypto.randomUUID(), time: Date.now() };
  return mapInTurns(rows, (value, index) => {
    try {
      return read({ value }, defaults);
    } catch (error) {
      throw error instanceof ProofmarkError ? error.about(`rows[${index}]`) : error;
    }
  });
}

/** The rows that a monitor samples, masked as its checks ask. */
async function keep(
  watch: Watch,
  arrivals: Arrival[],
): Promise<{ name: string; indexes: number[]; samples: NewSample[] }> {
  const privacy = await watch.privacy();
  const indexes = arrivals.flatMap(({ sample }, index) =>
    isSampled(sample.id, watch.settings.sample_rate) ? index : [],
  );
  // Checks that cannot be set up raise an alert of their own, and must not cost the traffic.
  const scorer = await watch.scorer().catch(() => undefined);
  const samples = await mapInTurns(indexes, async (index) => {
    const { key, sample } = arrivals[index] as Arrival;
    return { key, time: sample.time, body: toJson(await maskSample(sample, privacy, scorer)) };
  });
  return { name: watch.name, indexes, samples };
}
