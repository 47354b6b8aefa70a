import { type AliasedRawBuilder, sql } from "kysely";
import { parseExactly } from "../../../core/util/long-integers.ts";
import type { Db } from "../schema.ts";

/** An evaluation keeps its samples when it is pointed at another source, so each says where it came from. */
export interface SampleSource {
  evaluation: string;
  source: string;
}

export interface NewSample {
  key: string | null;
  time: number;
  body: string;
}

export interface StoredSample {
  position: number;
  /** The sample as JSON. */
  body: string;
}

/** How many samples a monitor has received and scored, and when it last had traffic. */
export interface IntakeCounts {
  received: number;
  scored: number;
  heard_at?: number;
}

const ROWS_PER_STATEMENT = 500;
const BYTES_PER_READ = 4 << 20;

export const sizeOf = (column: string): AliasedRawBuilder<number, "size"> =>
  sql<number>`octet_length(${sql.ref(column)})`.as("size");

/** How many rows of these sizes to read at once, so that large ones do not fill the memory. */
export function howManyFit(rows: { size: number }[]): number {
  let total = 0;
  const over = rows.findIndex(({ size }) => {
    total += size;
    return total > BYTES_PER_READ;
  });
  return over < 0 ? rows.length : over + 1;
}

export function inChunks<Item>(items: Item[], size = ROWS_PER_STATEMENT): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

/**
 * Every writer of a monitor's samples or traces holds this lock. Samples are then committed in the order of their
 * positions, so a reader that has passed a position can never miss a sample before it.
 */
export const intakeLock = (evaluation: string): string => `intake ${evaluation}`;

export async function getIntake(db: Db, evaluation: string): Promise<IntakeCounts> {
  const monitor = await db
    .selectFrom("monitors")
    .select("scored")
    .where("evaluation", "=", evaluation)
    .executeTakeFirst();
  const intake = await db
    .selectFrom("intakes")
    .select(["received", "heard_at"])
    .where("evaluation", "=", evaluation)
    .executeTakeFirst();
  return { received: 0, scored: 0, ...monitor, ...intake };
}

/**
 * Stores samples, and returns the position of each, or `undefined` for one whose key is stored already. `heardAt` is
 * when the source last sent anything. Without it, the earlier time is kept.
 */
export async function addSamples(
  tx: Db,
  { evaluation, source }: SampleSource,
  samples: NewSample[],
  heardAt?: number,
): Promise<(number | undefined)[]> {
  const known = new Set<string | null>();
  for (const keys of inChunks(samples.flatMap(({ key }) => key ?? []))) {
    const rows = await tx
      .selectFrom("samples")
      .select("key")
      .where("evaluation", "=", evaluation)
      .where("source", "=", source)
      .where("key", "in", keys)
      .execute();
    for (const { key } of rows) known.add(key);
  }
  const received_at = Date.now();
  let { received, heard_at = received_at } = await getIntake(tx, evaluation);
  const positions = samples.map(({ key }) =>
    key === null || (!known.has(key) && known.add(key)) ? ++received : undefined,
  );
  const rows = samples.flatMap((sample, index) => {
    const position = positions[index];
    return position === undefined ? [] : { evaluation, source, position, received_at, ...sample };
  });
  for (const chunk of inChunks(rows)) await tx.insertInto("samples").values(chunk).execute();
  const intake = { evaluation, received, heard_at: heardAt ?? heard_at };
  await tx
    .insertInto("intakes")
    .values(intake)
    .onConflict((conflict) => conflict.column("evaluation").doUpdateSet(intake))
    .execute();
  return positions;
}

export async function replaceSample(tx: Db, evaluation: string, position: number, body: string): Promise<void> {
  await tx
    .updateTable("samples")
    .set({ body })
    .where("evaluation", "=", evaluation)
    .where("position", "=", position)
    .execute();
}

export async function samplesAfter(db: Db, evaluation: string, after: number, limit: number): Promise<StoredSample[]> {
  const query = db
    .selectFrom("samples")
    .where("evaluation", "=", evaluation)
    .where("position", ">", after)
    .orderBy("position");
  const sizes = await query.select(sizeOf("body")).limit(limit).execute();
  return query.select(["position", "body"]).limit(howManyFit(sizes)).execute();
}

/** The samples at these positions, in order. Those that have expired are missing. */
export async function samplesAt<Sample>(db: Db, evaluation: string, positions: number[]): Promise<Map<number, Sample>> {
  if (positions.length === 0) return new Map();
  const query = db.selectFrom("samples").select(["position", "body"]).where("evaluation", "=", evaluation);
  const rows = await query.where("position", "in", positions).orderBy("position").execute();
  return new Map(rows.map(({ position, body }) => [position, parseExactly(body) as Sample]));
}

/**
 * The positions of the samples whose own time is from `from` to before `to`, and that arrived from `receivedFrom` to
 * `receivedBy`.
 */
export async function positionsIn(
  db: Db,
  { evaluation, source }: SampleSource,
  {
    from,
    to,
    receivedFrom,
    receivedBy,
    limit,
  }: Record<"from" | "to" | "receivedFrom" | "receivedBy" | "limit", number>,
): Promise<number[]> {
  const query = db.selectFrom("samples").select("position").where("evaluation", "=", evaluation);
  const rows = await query
    .where("source", "=", source)
    .where("time", ">=", from)
    .where("time", "<", to)
    .where("received_at", ">=", receivedFrom)
    .where("received_at", "<=", receivedBy)
    .limit(limit)
    .execute();
  return rows.map(({ position }) => position).sort((a, b) => a - b);
}

/** Deletes a few of the oldest samples from before `time`. It returns false if there were none. */
export async function deleteSomeSamples(db: Db, evaluation: string, time: number): Promise<boolean> {
  const oldest = db
    .selectFrom("samples")
    .select("position")
    .where("evaluation", "=", evaluation)
    .orderBy("position")
    .limit(2000);
  const query = db.deleteFrom("samples").where("evaluation", "=", evaluation).where("position", "in", oldest);
  return (await query.where("received_at", "<", time).executeTakeFirstOrThrow()).numDeletedRows > 0n;
}
