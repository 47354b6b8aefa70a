import { hashOf } from "../../core/util/hash.ts";
import { parseExactly, toJson } from "../../core/util/long-integers.ts";
import { leavesMarkers } from "../../monitor/ingest/mask-markers.ts";
import type { ContentMasker } from "../../monitor/ingest/masker.ts";
import { assembleSample, type Pricing } from "../../monitor/ingest/otlp/assemble.ts";
import { maskSpan, type TraceSpan } from "../../monitor/ingest/otlp/span.ts";
import type { TrafficSample, UnmaskedResults } from "../../monitor/ingest/sample.ts";
import { repliesAndExpected } from "../../monitor/ingest/unmasked.ts";
import type { Scorer } from "../../monitor/score/scorer.ts";
import type { TraceRow } from "../../storage/sql/tables/traces.ts";

/** A span as it waits in the database for the rest of its trace. */
export interface StoredSpan extends TraceSpan {
  /** Masking has changed it. */
  isMasked?: true;
  /** The checks' results on the unmasked trace when this span arrived. They hold while its `content` hash is the same. */
  checked?: UnmaskedResults & { content: string };
}

/** The spans of one trace that a request brought, ready to be stored. */
export interface MaskedTrace {
  id: string;
  spans: StoredSpan[];
  /** Spans of earlier requests, masked again because these revealed a value that they may hold too. */
  revised?: StoredSpan[];
}

/** Checks on cost run later, on the stored sample, so the checks before masking need no prices. */
const NO_PRICES: Pricing = { eurPerUsd: 0, costEur: async () => undefined };

export function spansOf(trace: Pick<TraceRow, "spans"> | undefined): StoredSpan[] {
  return trace ? (parseExactly(trace.spans) as StoredSpan[]) : [];
}

export function toStoredSpan(span: TraceSpan, privacy: ContentMasker): StoredSpan {
  const masked = maskSpan(span, privacy);
  return toJson(masked) === toJson(span) ? span : { ...masked, isMasked: true };
}

/** Runs the checks on a trace as it was before masking. `originals` are those of its spans that are known unmasked. */
export async function checkUnmasked(
  { id, spans }: MaskedTrace,
  originals: ReadonlyMap<string, TraceSpan>,
  scorer: Scorer | undefined,
): Promise<StoredSpan["checked"]> {
  if (!spans.some(({ isMasked }) => isMasked)) return undefined;
  const restored = spans.map((span): StoredSpan => originals.get(span.id) ?? span);
  const [masked, original] = await Promise.all([spans, restored].map((each) => assembleSample(id, each, NO_PRICES, 0)));
  if (!masked || !original) return undefined;
  // A span that went to another process is known here only masked. Then only those checks can run that recognise
  // the marker which masking leaves behind.
  const isPartial = restored.some(({ isMasked }) => isMasked);
  const results = (await scorer?.checkUnmasked(original, isPartial ? leavesMarkers : undefined)) ?? {};
  const hasMaskedReply = restored.some(({ isMasked, output }) => isMasked && output !== undefined);
  const repliesDiffer = hasMaskedReply || repliesAndExpected(masked) !== repliesAndExpected(original);
  return { content: contentHashOf(masked), repliesDiffer, results };
}

/** The sample of a complete trace, with what its checks found before it was masked. */
export async function toSample(trace: TraceRow, pricing: Pricing): Promise<TrafficSample | undefined> {
  const spans = spansOf(trace);
  const sample = await assembleSample(trace.id, spans, pricing, trace.received_at);
  if (!sample || !spans.some(({ isMasked }) => isMasked)) return sample;
  const content = contentHashOf(sample);
  const { repliesDiffer = true, results = {} } =
    spans.findLast(({ checked }) => checked?.content === content)?.checked ?? {};
  return { ...sample, unmasked: { repliesDiffer, results } };
}

/** Leaves out time and cost, so that a late span which adds only those does not outdate the checks' results. */
function contentHashOf({
  input,
  output: { finalText, reasoning, messages, toolCalls, context, tools },
}: TrafficSample): string {
  return hashOf([input, finalText, reasoning, messages, toolCalls, context, tools]);
}
