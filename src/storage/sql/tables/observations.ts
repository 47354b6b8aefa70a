import type { Db } from "../schema.ts";

declare module "../schema.ts" {
  interface Tables {
    /** The scores of samples that were scored together, up to the monitor's sample number `last_sample`. */
    observations: {
      evaluation: string;
      last_sample: number;
      earliest: number;
      latest: number;
      created_at: number;
      body: string;
    };
  }
}

interface Filter {
  /** Sample numbers. */
  after?: number;
  /** Times. */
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

/** The batches that hold some observation which the filter asks for, each with the sample number of its first. */
export async function* readObservations<Observation>(
  db: Db,
  evaluation: string,
  { after = 0, period, newestFirst }: Filter,
): AsyncGenerator<{ first: number; batch: Observation[] }> {
  let query = db.selectFrom("observations").select(["last_sample", "body"]).where("evaluation", "=", evaluation);
  if (period) query = query.where("latest", ">=", period.from).where("earliest", "<", period.to);
  query = query.orderBy("last_sample", newestFirst ? "desc" : "asc").limit(BATCHES_PER_READ);
  for (let edge = newestFirst ? Number.MAX_SAFE_INTEGER : after; ; ) {
    const rows = await query.where("last_sample", newestFirst ? "<" : ">", edge).execute();
    for (const { last_sample, body } of rows) {
      const batch: Observation[] = JSON.parse(body);
      yield { first: last_sample - batch.length + 1, batch };
      edge = last_sample;
    }
    if (rows.length < BATCHES_PER_READ) return;
  }
}

/** Deletes a few of the oldest batches from before `time`. False when there was none. */
export async function deleteSomeObservations(db: Db, evaluation: string, time: number): Promise<boolean> {
  const own = db.selectFrom("observations").select("last_sample").where("evaluation", "=", evaluation);
  const oldest = own.orderBy("last_sample").limit(100);
  const query = db.deleteFrom("observations").where("evaluation", "=", evaluation).where("last_sample", "in", oldest);
  return (await query.where("created_at", "<", time).executeTakeFirstOrThrow()).numDeletedRows > 0n;
}
