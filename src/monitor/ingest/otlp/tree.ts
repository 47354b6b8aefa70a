import { compareText } from "../../../core/util/text.ts";
import type { TraceSpan } from "./span.ts";

/** No real trace is this deep. The limit stops an endless walk when spans name each other as parents. */
const MAX_DEPTH = 200;

/**
 * The spans of one trace without duplicates, sorted by start time and then from the outside in. A parent may be
 * missing.
 */
export class SpanTree {
  readonly spans: TraceSpan[];
  private readonly byId: Map<string, TraceSpan>;

  constructor(spans: TraceSpan[]) {
    this.byId = new Map(spans.map((span) => [span.id, span]));
    const depths = new Map(spans.map((span) => [span.id, this.ancestorsOf(span).length]));
    const depthOf = ({ id }: TraceSpan): number => depths.get(id) ?? 0;
    this.spans = [...this.byId.values()].sort(
      (a, b) => a.start - b.start || depthOf(a) - depthOf(b) || a.end - b.end || compareText(a.id, b.id),
    );
  }

  /** The parent comes first, then its parent, and so on. */
  ancestorsOf({ parent }: TraceSpan): TraceSpan[] {
    const ancestors: TraceSpan[] = [];
    let next = this.byId.get(parent ?? "");
    while (next && ancestors.length < MAX_DEPTH) {
      ancestors.push(next);
      next = this.byId.get(next.parent ?? "");
    }
    return ancestors;
  }

  contains(outer: TraceSpan, inner: TraceSpan): boolean {
    return this.ancestorsOf(inner).includes(outer);
  }

  /** The matching spans that have no matching span inside them. */
  innermost(matches: (span: TraceSpan) => boolean): TraceSpan[] {
    const matching = this.spans.filter(matches);
    const outer = new Set(matching.flatMap((span) => this.ancestorsOf(span)));
    return matching.filter((span) => !outer.has(span));
  }
}
