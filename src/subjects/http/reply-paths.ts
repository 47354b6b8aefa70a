import { isRecord } from "../../core/config/validate.ts";
import { locate } from "../../core/config/yaml.ts";
import { type Location, toProofmarkError } from "../../core/errors.ts";
import { compileJsonPath } from "../../core/sandbox/json-path.ts";
import { valueAt } from "../../core/util/collections.ts";
import type { BotEndpoint } from "./request.ts";

export type ResponsePaths = NonNullable<BotEndpoint["response"]>;
type PathName = Exclude<keyof ResponsePaths, "done" | "event" | "omits_empty">;
type Query = (value: unknown) => unknown[];

const DEFAULT_PATHS = { usage: "$.usage", error: "$.error" };

/** The JSONPaths of a bot's `response`, ready to apply to a body or an event. */
export class ReplyPaths {
  private constructor(
    readonly written: ResponsePaths,
    /** `keys` are the names with which a path begins, such as `data` and `docs` in `$.data.docs[*]`. */
    private readonly parts: Map<string, { query: Query; keys: string[] }>,
  ) {}

  static async compile(paths: ResponsePaths, at?: Location): Promise<ReplyPaths> {
    const { done: _done, event: _event, omits_empty: _omitsEmpty, ...given } = paths;
    const parts: ReplyPaths["parts"] = new Map();
    for (const [part, path] of Object.entries({ ...DEFAULT_PATHS, ...given })) {
      try {
        const keys = /^\$((?:\.\w+)*)/.exec(path)?.[1]?.split(".").slice(1) ?? [];
        parts.set(part, { query: await compileJsonPath(path), keys });
      } catch (error) {
        throw toProofmarkError(error).locatedAt(locate(paths, part) ?? at);
      }
    }
    return new ReplyPaths(paths, parts);
  }

  select(part: PathName, value: unknown = null): unknown[] {
    return (this.parts.get(part)?.query(value) ?? []).filter((match) => match !== null);
  }

  /** Whether the field that a path names exists, even if it holds only `null` or an empty list. */
  hasField(part: PathName, value: unknown = null): boolean {
    const { query, keys = [] } = this.parts.get(part) ?? {};
    const start = valueAt(value, ...keys);
    return Boolean(query?.(value).length) || (Array.isArray(start) && start.length === 0);
  }

  /** What is left of a value once the fields that the paths name are removed. */
  unmapped(value: unknown): unknown {
    const ofReply = [...this.parts].filter(([part]) => !part.startsWith("context_"));
    return ofReply.reduce((rest, [, { keys }]) => without(rest, keys), value);
  }
}

function without(value: unknown, [key, ...deeper]: string[]): unknown {
  if (key === undefined) return undefined;
  return isRecord(value) && key in value ? { ...value, [key]: without(value[key], deeper) } : value;
}
