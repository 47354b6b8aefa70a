import { hashOf } from "../../core/util/hash.ts";
import { parseExactly, toJson } from "../../core/util/long-integers.ts";
import { leavesWitness } from "../../monitor/ingest/mask-markers.ts";
import { assemble, type Pricing } from "../../monitor/ingest/otlp/assemble.ts";
import type { RawSpan } from "../../monitor/ingest/otlp/decode.ts";
import { maskSpan, readSpan, type Span } from "../../monitor/ingest/otlp/span.ts";
import type { Privacy } from "../../monitor/ingest/privacy.ts";
import type { Sample } from "../../monitor/ingest/sample.ts";
import { saidAndExpected, type Unmasked } from "../../monitor/ingest/unmasked.ts";
import type { Db } from "../../storage/sql/schema.ts";
import { findTraces } from "../../storage/sql/tables/traces.ts";
import { mapInTurns } from "./intake.ts";
import { RecentSpans } from "./recent-spans.ts";
import type { Watch } from "./watches.ts";

/** A span as it waits in the database for the rest of its trace. */
export interface StoredSpan extends Span {
  /** Masking has changed it. */
  isMasked?: true;
  /** What the checks made of the trace when this span came, and the `contentOf` the masked sample at that time. */
  checked?: Unmasked & { content: string };
}

export type Trace = [id: string, spans: StoredSpan[]];

const recent = new RecentSpans();

/** Checks of cost wait for the stored sample. */
const NO_PRICES: Pricing = { eurPerUsd: 0, costEur: async () => undefined };

/** Masks the spans that have come for some traces. Where that changes a trace, its checks first see it as it came. */
export async function maskTraces(db: Db, watch: Watch, sampled: [string, RawSpan[]][]): Promise<Trace[]> {
  const privacy = await watch.privacy();
  const traces = await mapInTurns(sampled, ([id, own]) => {
    const read = own.map(readSpan);
    const originals = recent.add(`${watch.name}\n${id}`, read, toJson(read).length);
    return { id, originals, arrived: read.map((span) => toStored(span, privacy)) };
  });
  const ids = traces.map(({ id }) => id);
  const stored = await findTraces(db, watch.name, ids);
  return mapInTurns(traces, async ({ id, originals, arrived }): Promise<Trace> => {
    const earlier = parseExactly(stored.get(id)?.spans ?? "[]") as StoredSpan[];
    const spans = new Map([...arrived, ...earlier].map((span) => [span.id, span]));
    // Another request may still be on its way to the database with spans of the same trace.
    for (const [key, span] of originals) if (!spans.has(key)) spans.set(key, toStored(span, privacy));
    const checked = await check(watch, id, [...spans.values()], originals);
    const carrier = arrived.find((span) => !earlier.some((each) => each.id === span.id));
    return [id, arrived.map((span) => (span === carrier ? { ...span, checked } : span))];
  });
}

/** The sample of a trace whose wait is over, with what its checks found before the masking. */
export async function toSample([id, spans]: Trace, pricing: Pricing, received: number): Promise<Sample | undefined> {
  const sample = await assemble(id, spans, pricing, received);
  if (!sample || !spans.some(({ isMasked }) => isMasked)) return sample;
  const content = contentOf(sample);
  const { repliesDiffer = true, results = {} } =
    spans.findLast(({ checked }) => checked?.content === content)?.checked ?? {};
  return { ...sample, unmasked: { repliesDiffer, results } };
}

function toStored(span: Span, privacy: Privacy): StoredSpan {
  const masked = maskSpan(span, privacy);
  return toJson(masked) === toJson(span) ? span : { ...masked, isMasked: true };
}

async function check(
  watch: Watch,
  id: string,
  spans: StoredSpan[],
  originals: ReadonlyMap<string, Span>,
): Promise<StoredSpan["checked"]> {
  if (!spans.some(({ isMasked }) => isMasked)) return undefined;
  const restored = spans.map((span): StoredSpan => originals.get(span.id) ?? span);
  const [masked, original] = await Promise.all([spans, restored].map((each) => assemble(id, each, NO_PRICES, 0)));
  if (!masked || !original) return undefined;
  // A span that went to another process is known only masked, which serves the checks that it holds witnesses for.
  const isPartial = restored.some(({ isMasked }) => isMasked);
  const scorer = await watch.scorer().catch(() => undefined);
  const results = (await scorer?.resultsOn(original, isPartial ? leavesWitness : undefined)) ?? {};
  const repliesDiffer =
    saidAndExpected(masked) !== saidAndExpected(original) || (isPartial && hasMaskedReply(restored));
  return { content: contentOf(masked), repliesDiffer, results };
}

function hasMaskedReply(spans: StoredSpan[]): boolean {
  return spans.some(({ isMasked, output }) => isMasked && output !== undefined);
}

/** A span that adds only time or cost leaves it as it is. */
function contentOf({ input, output: { finalText, reasoning, messages, toolCalls, context, tools } }: Sample): string {
  return hashOf([input, finalText, reasoning, messages, toolCalls, context, tools]);
}
