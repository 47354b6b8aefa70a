import { millisecondsOf, type Settings } from "../../settings.ts";
import { isSampled } from "../sample.ts";
import { type RawSpan, sourceOf } from "./decode.ts";
import type { Span } from "./span.ts";
import { SpanTree } from "./tree.ts";

/** As multiples of `trace_wait`, for a trace whose outermost span has not come. */
const WAIT = { answered: 5, underWay: 100 };

/** The sampled traces in which the monitor's source has a span, each with all its spans of this export. */
export function sampledTraces(
  spans: RawSpan[],
  { traffic, sample_rate }: Settings,
): [trace: string, spans: RawSpan[]][] {
  return [...Map.groupBy(spans, ({ trace }) => trace)].filter(
    ([trace, own]) => own.some((span) => sourceOf(span) === traffic) && isSampled(trace, sample_rate),
  );
}

/** How long after its latest span a trace is taken to be whole. Spans are sent as they end, so the outermost comes last. */
export function patienceFor(spans: Span[], { trace_wait }: Settings): number {
  const wait = millisecondsOf(trace_wait);
  const tree = new SpanTree(spans);
  const involved = tree.spans.filter(({ kind }) => kind);
  const last = involved.findLast(({ kind }) => kind === "model" || kind === "tool") ?? involved[0];
  const isAnswered = last !== undefined && last.kind !== "tool" && !last.output?.some(({ calls }) => calls);
  const isEnclosed = last !== undefined && involved.every((span) => (tree.ancestorsOf(span).at(-1) ?? span).isEntry);
  // Spans between the root and the rest can be lost, or belong to a service that sends none.
  const hasRoot = spans.some(({ parent }) => !parent);
  if (isEnclosed || (hasRoot && (isAnswered || !last))) return wait;
  return wait * (isAnswered || hasRoot ? WAIT.answered : WAIT.underWay);
}
