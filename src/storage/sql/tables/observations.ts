import type { Db } from "../schema.ts";

interface ObservationFilter {
  /** Only samples with a higher number. */
  after?: number;
  /** Only samples whose time is in this period. */
  period?: { from: number; to: number };
  newestFirst?: boolean;
}

const BATCHES_PER_READ = 20;

export async function addObservations(
  tx: Db,
  evaluation: string,
  lastSample: number,
  batch: { time: number }[],
): Promise<void> {
  const times = batch.map(({ time }) => time);
  const span = { earliest: Math.min(...times), latest: Math.max(...times) };
  const row = { evaluation, last_sample: lastSample, ...span, created_at: Date.now(), body: JSON.stringify(batch) };
  await tx.insertInto("observations").values(row).execute();
}

/** The batches that hold any observation that the filter asks for. `first` is the number of a batch's first sample. */
export async function* readObservations<Observation>(
  db: Db,
  evaluation: string,
  { after = 0, period, newestFirst }: ObservationFilter,
): AsyncGenerator<{ first: number; batch: Observation[] }> {
  let query = db.selectFrom("observations").select(["last_sample", "body"]).where("evaluation", "=", evaluation);
  if (period) query = query.where("latest", ">=", period.from).where("earliest", "<", period.to);
  query = query.orderBy("last_sample", newestFirst ? "desc" : "asc").limit(BATCHES_PER_READ);
  for (let cursor = newestFirst ? Number.MAX_SAFE_INTEGER : after; ; ) {
    const rows = await query.where("last_sample", newestFirst ? "<" : ">", cursor).execute();
    for (const { last_sample, body } of rows) {
      const batch: Observation[] = JSON.parse(body);
      yield { first: last_sample - batch.length + 1, batch };
      cursor = last_sample;
    }
    if (rows.length < BATCHES_PER_READ) return;
  }
}

/** Deletes a few of the oldest batches from before `time`. It returns false if there were none. */
export async function deleteSomeObservations(db: Db, evaluation: string, time: number): Promise<boolean> {
  const own = db.selectFrom("observations").select("last_sample").where("evaluation", "=", evaluation);
  const oldest = own.orderBy("last_sample").limit(100);
  const query = db.deleteFrom("observations").where("evaluation", "=", evaluation).where("last_sample", "in", oldest);
  return (await query.where("created_at", "<", time).executeTakeFirstOrThrow()).numDeletedRows > 0n;
}
