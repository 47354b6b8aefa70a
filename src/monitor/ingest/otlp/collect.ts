import type { MonitorSettings } from "../../../core/config/monitor-schema.ts";
import { millisecondsOf } from "../../settings.ts";
import { isSampled } from "../sample.ts";
import { type RawSpan, sourceOf } from "./decode.ts";
import type { TraceSpan } from "./span.ts";
import { SpanTree } from "./tree.ts";

/** How many times `trace_wait` a trace waits while its outermost span is missing. */
const WAIT_FACTORS = { answered: 5, underWay: 100 };

/** Groups an export's spans by trace, and keeps the sampled traces that have a span from the monitor's source. */
export function sampledTraces(
  spans: RawSpan[],
  { traffic, sample_rate }: MonitorSettings,
): [trace: string, spans: RawSpan[]][] {
  return [...Map.groupBy(spans, ({ trace }) => trace)].filter(
    ([trace, own]) => own.some((span) => sourceOf(span) === traffic) && isSampled(trace, sample_rate),
  );
}

/**
 * How many milliseconds to wait for more spans before a trace counts as complete. Spans are sent as they end, so the
 * outermost comes last, and a trace without it is given longer.
 */
export function traceWaitMs(spans: TraceSpan[], { trace_wait }: MonitorSettings): number {
  const wait = millisecondsOf(trace_wait);
  const tree = new SpanTree(spans);
  const aiSpans = tree.spans.filter(({ kind }) => kind);
  const last = aiSpans.findLast(({ kind }) => kind === "model" || kind === "tool") ?? aiSpans[0];
  const isAnswered = last !== undefined && last.kind !== "tool" && !last.output?.some(({ calls }) => calls);
  const isEnclosed = last !== undefined && aiSpans.every((span) => (tree.ancestorsOf(span).at(-1) ?? span).isEntry);
  // Spans between the root and the rest can be lost, or belong to a service that sends none.
  const hasRoot = spans.some(({ parent }) => !parent);
  if (isEnclosed || (hasRoot && (isAnswered || !last))) return wait;
  return wait * (isAnswered || hasRoot ? WAIT_FACTORS.answered : WAIT_FACTORS.underWay);
}
