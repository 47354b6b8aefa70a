import { promisify } from "node:util";
import { gunzip, inflate } from "node:zlib";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import { quote } from "../../core/util/text.ts";
import { getIntake } from "../../storage/sql/tables/samples.ts";
import { dueTraces } from "../../storage/sql/tables/traces.ts";
import type { Call } from "../http/route.ts";
import { requireAtMost } from "../limits.ts";
import { paced } from "../paced.ts";
import type { Service } from "../service.ts";
import type { Watch } from "./watches.ts";

/** docs/drift.md states these. */
export const INTAKE = {
  /** As sent, and again when unpacked. */
  bodyBytes: 16 << 20,
  rows: 10_000,
  bytesUnderWay: 64 << 20,
  unscoredSamples: 100_000,
  overdueTraceMs: 300_000,
  spansPerTrace: 2000,
  traceBytes: 8 << 20,
};

export const TRAFFIC_TOPIC = "traffic";

const UNPACKERS = new Map([
  ["gzip", promisify(gunzip)],
  ["deflate", promisify(inflate)],
]);
type Sent = Pick<Call<unknown, unknown>, "c" | "bytes">;

const ITEMS_PER_TURN = 10;

let underWay = 0;

/** The body, unpacked. It counts against the limit until it is disposed of, so that bodies cannot pile up in memory. */
export async function admit(sent: Sent): Promise<Disposable & { body: Uint8Array }> {
  const body = await unpack(sent);
  if (underWay + body.length > INTAKE.bytesUnderWay) {
    throw new ProofmarkError("overloaded", "Too much traffic is being taken in at once");
  }
  underWay += body.length;
  return {
    body,
    [Symbol.dispose]() {
      underWay -= body.length;
    },
  };
}

async function unpack({ c, bytes }: Sent): Promise<Uint8Array> {
  const encoding = c.req.header("content-encoding")?.trim().toLowerCase() || "identity";
  if (encoding === "identity") return bytes();
  const unpacker = UNPACKERS.get(encoding);
  const hint = "Send it as gzip, as deflate or plain.";
  if (!unpacker) throw new ProofmarkError("invalid_request", `The encoding ${quote(encoding)} is not known`, { hint });
  return unpacker(await bytes(), { maxOutputLength: INTAKE.bodyBytes }).catch((error) => {
    if (error.code === "ERR_BUFFER_TOO_LARGE") {
      requireAtMost("the bytes of an unpacked body", Infinity, INTAKE.bodyBytes, "Send smaller batches.");
    }
    throw new ProofmarkError("invalid_request", `The body is not ${encoding}: ${messageOf(error)}`, { hint });
  });
}

/** Refuses more traffic while a monitor is far behind. */
export async function requireRoom({ db }: Service, watches: Watch[]): Promise<void> {
  for (const { name } of watches) {
    const { received, scored } = await getIntake(db, name);
    const [overdue] = await dueTraces(db, name, Date.now() - INTAKE.overdueTraceMs, 1);
    if (received - scored < INTAKE.unscoredSamples && !overdue) continue;
    throw new ProofmarkError("overloaded", `The monitor of ${quote(name)} is behind with its scoring`, {
      hint: "Retry later, lower its sample_rate, or start a worker.",
    });
  }
}

/** A `map` that lets gates and other requests in. The items of one turn may wait at the same time. */
export async function mapInTurns<Item, Result>(
  items: Item[],
  change: (item: Item, index: number) => Result | Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for await (const part of paced([items], ITEMS_PER_TURN)) {
    results.push(...(await Promise.all(part.map((item, at) => change(item, results.length + at)))));
  }
  return results;
}
