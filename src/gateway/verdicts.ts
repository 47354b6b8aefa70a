import { isRecord } from "../core/config/validate.ts";
import { getOrCreate } from "../core/util/collections.ts";
import { hashOf } from "../core/util/hash.ts";
import type { AnswerCache } from "./cache.ts";
import type { Route } from "./routes.ts";

/** Such a name is meant to move from one model to the next. */
const MOVING_NAME = /\blatest\b/i;
/** How long such a judge is taken to be the same, after a reply that named its model and showed no change. */
const CONFIRMED_MS = 3_600_000;

export interface CachedVerdict {
  json: unknown;
  withoutTemperature: boolean;
}

/** What one run knows of a judge. */
interface Judge {
  id: string;
  /** The model that its cached verdicts came from, if its replies name one. */
  model?: string;
  /** It has replied in this run. */
  heard: boolean;
  /** Its cached verdicts can be used without first asking it again. */
  confirmed: boolean;
}

/**
 * The cache as one run uses it: a verdict is given out only while there is no sign that its judge has changed.
 * The signs are a reply that names another model than before, and a fresh verdict that differs from the cached one.
 */
export class CachedVerdicts {
  /** The models, as Definitions name them, that turned out to have changed. The run gets no more of their cached verdicts. */
  readonly changed = new Set<string>();
  private readonly judges = new Map<string, Judge>();

  /** Without `reuse`, nothing is given out or added, but what the run's replies show to be stale is still dropped. */
  constructor(
    private readonly cache: AnswerCache,
    readonly reuse: boolean,
  ) {}

  find(route: Route, key: string): CachedVerdict | undefined {
    this.judgeAt(route);
    if (!this.reuse || this.changed.has(route.model)) return undefined;
    const entry = this.cache.read(key);
    return entry && { json: entry.json, withoutTemperature: entry.withoutTemperature === true };
  }

  /** The model that the cached verdicts came from. */
  modelOf(route: Route): string | undefined {
    return this.judgeAt(route).model;
  }

  isConfirmed(route: Route): boolean {
    return this.judgeAt(route).confirmed;
  }

  /** Takes a verdict that the judge has just given. */
  add(route: Route, key: string, verdict: CachedVerdict): void {
    if (!this.isInUse) return;
    const judge = this.judgeAt(route);
    const cached = this.cache.read(key);
    if (cached && hashOf(withoutReasoning(cached.json)) !== hashOf(withoutReasoning(verdict.json))) {
      this.cache.deleteAnswersOf(judge.id);
      this.changed.add(route.model);
    }
    if (cached && !judge.confirmed) this.confirm(judge);
    if (this.reuse) this.cache.write(judge.id, key, verdict);
  }

  /** Takes the model that a reply names, whether the call was a judge's or a subject's. */
  noteReply(route: Route, model: string): void {
    // A run that asks no judge leaves no cache behind.
    if (!this.judges.has(route.model) && !this.cache.exists) return;
    const judge = this.judgeAt(route);
    if (!this.isInUse || (judge.heard && judge.model === model)) return;
    const before = judge.model;
    judge.model = model;
    judge.heard = true;
    if (before !== undefined && before !== model) this.changed.add(route.model);
    // Some gateways only repeat the moving name that they were asked for, which tells nothing new.
    if (before !== model || !MOVING_NAME.test(model)) this.confirm(judge);
  }

  private confirm(judge: Judge): void {
    judge.confirmed = true;
    if (judge.model !== undefined) this.cache.saveSighting(judge.id, judge.model);
  }

  private get isInUse(): boolean {
    return this.reuse || this.cache.exists;
  }

  private judgeAt({ model, baseUrl, remoteModel }: Route): Judge {
    return getOrCreate(this.judges, model, () => {
      const id = hashOf([baseUrl, remoteModel]);
      const last = this.isInUse ? this.cache.lastSighting(id) : undefined;
      const isRecent = last !== undefined && Date.now() - last.seenAt < CONFIRMED_MS;
      return { id, model: last?.model, heard: false, confirmed: isRecent || !MOVING_NAME.test(remoteModel) };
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
