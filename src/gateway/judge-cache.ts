import { isRecord } from "../core/config/validate.ts";
import { getOrCreate } from "../core/util/collections.ts";
import { hashOf } from "../core/util/hash.ts";
import type { AnswerCache } from "./cache.ts";
import type { Route } from "./routes.ts";

/** An alias such as `mistral-large-latest` is meant to move from one model to the next. */
const MOVING_ALIAS = /\blatest\b/i;
/** After a reply has shown that an alias has not moved, we trust it for this long. */
const CONFIRMED_MS = 3_600_000;

export interface CachedAnswer {
  json: unknown;
  withoutTemperature: boolean;
}

/** What one run knows of a judge. */
interface JudgeState {
  id: string;
  /** The model that its cached answers came from, if its replies name one. */
  model?: string;
  /** It has replied in this run. */
  hasReplied: boolean;
  /** Its cached answers can be used without first asking it again. */
  confirmed: boolean;
}

/**
 * One run's view of the stored answers. An answer is reused only while there is no sign that its judge has changed. The
 * signs are a reply that names another model than before, and a fresh answer that differs from the cached one.
 */
export class JudgeCache {
  /** The judges that turned out to have changed, as Definitions name them. The run reuses no more of their answers. */
  readonly changed = new Set<string>();
  private readonly judges = new Map<string, JudgeState>();

  /** Without `reuse`, no answer is reused or stored, but those that turn out to be stale are still deleted. */
  constructor(
    private readonly cache: AnswerCache,
    readonly reuse: boolean,
  ) {}

  find(route: Route, key: string): CachedAnswer | undefined {
    this.judgeFor(route);
    if (!this.reuse || this.changed.has(route.model)) return undefined;
    const entry = this.cache.read(key);
    return entry && { json: entry.json, withoutTemperature: entry.withoutTemperature === true };
  }

  /** The model that the cached answers came from. */
  modelOf(route: Route): string | undefined {
    return this.judgeFor(route).model;
  }

  isConfirmed(route: Route): boolean {
    return this.judgeFor(route).confirmed;
  }

  /** Stores an answer that the judge has just given, and compares it with the cached one if there is one. */
  add(route: Route, key: string, answer: CachedAnswer): void {
    if (!this.isInUse) return;
    const judge = this.judgeFor(route);
    const cached = this.cache.read(key);
    if (cached && hashOf(withoutReasoning(cached.json)) !== hashOf(withoutReasoning(answer.json))) {
      this.cache.deleteAnswersOf(judge.id);
      this.changed.add(route.model);
    }
    if (cached && !judge.confirmed) this.confirm(judge);
    if (this.reuse) this.cache.write(judge.id, key, answer);
  }

  /** Records the model that a reply names, whether the call was a judge's or a subject's. */
  noteReply(route: Route, model: string): void {
    // A run that asks no judge leaves no cache behind.
    if (!this.judges.has(route.model) && !this.cache.exists) return;
    const judge = this.judgeFor(route);
    if (!this.isInUse || (judge.hasReplied && judge.model === model)) return;
    const before = judge.model;
    judge.model = model;
    judge.hasReplied = true;
    if (before !== undefined && before !== model) this.changed.add(route.model);
    // Some gateways only repeat the alias that they were asked for, which confirms nothing.
    if (before !== model || !MOVING_ALIAS.test(model)) this.confirm(judge);
  }

  private confirm(judge: JudgeState): void {
    judge.confirmed = true;
    if (judge.model !== undefined) this.cache.saveSeenModel(judge.id, judge.model);
  }

  private get isInUse(): boolean {
    return this.reuse || this.cache.exists;
  }

  private judgeFor({ model, baseUrl, remoteModel }: Route): JudgeState {
    return getOrCreate(this.judges, model, () => {
      const id = hashOf([baseUrl, remoteModel]);
      const last = this.isInUse ? this.cache.lastSeenModel(id) : undefined;
      const isRecent = last !== undefined && Date.now() - last.seenAt < CONFIRMED_MS;
      return { id, model: last?.model, hasReplied: false, confirmed: isRecent || !MOVING_ALIAS.test(remoteModel) };
    });
  }
}

/** The same model can word its reasons differently from one call to the next. */
function withoutReasoning(json: unknown): unknown {
  if (Array.isArray(json)) return json.map(withoutReasoning);
  if (!isRecord(json)) return json;
  const { reasoning: _, ...rest } = json;
  return Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, withoutReasoning(value)]));
}
