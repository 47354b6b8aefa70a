import { getOrCreate } from "../../core/util/collections.ts";
import type { Span } from "../../monitor/ingest/otlp/span.ts";

const KEEP_MS = 600_000;
const MAX_CHARACTERS = 16 << 20;

interface Held {
  spans: Map<string, Span>;
  characters: number;
  timer?: NodeJS.Timeout;
}

/**
 * The spans of recent traces as they came. A trace can take several requests, and its checks must see all of it
 * unmasked, so its spans wait here, in memory only. The trace that was added to last comes last.
 */
export class RecentSpans {
  private readonly traces = new Map<string, Held>();
  private characters = 0;

  /** Adds spans whose text is `characters` long, and returns all that are held of the trace, by id. */
  add(trace: string, spans: Span[], characters: number): ReadonlyMap<string, Span> {
    const held: Held = this.traces.get(trace) ?? { spans: new Map(), characters: 0 };
    this.forget(trace);
    for (const span of spans) getOrCreate(held.spans, span.id, () => span);
    held.characters += characters;
    held.timer = setTimeout(() => this.forget(trace), KEEP_MS).unref();
    this.traces.set(trace, held);
    this.characters += held.characters;
    for (const oldest of this.traces.keys()) {
      if (this.characters <= MAX_CHARACTERS) break;
      this.forget(oldest);
    }
    return held.spans;
  }

  private forget(trace: string): void {
    const held = this.traces.get(trace);
    clearTimeout(held?.timer);
    this.characters -= held?.characters ?? 0;
    this.traces.delete(trace);
  }
}
