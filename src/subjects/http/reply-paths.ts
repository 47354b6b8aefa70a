import { isRecord } from "../../core/config/validate.ts";
import { locate } from "../../core/config/yaml.ts";
import { type Location, toProofmarkError } from "../../core/errors.ts";
import { compileJsonPath } from "../../core/util/json.ts";
import type { Endpoint } from "./request.ts";

export type Paths = NonNullable<Endpoint["response"]>;
type Part = Exclude<keyof Paths, "done" | "event" | "omits_empty">;
type Query = (value: unknown) => unknown[];

const DEFAULT_PATHS = { usage: "$.usage", error: "$.error" };

/** The JSONPaths of a bot's `response`, ready to apply to a body or an event. */
export class ReplyPaths {
  private constructor(
    readonly written: Paths,
    /** `keys` are the names with which a path begins, such as `data` and `docs` in `$.data.docs[*]`. */
    private readonly parts: Map<string, { query: Query; keys: string[] }>,
  ) {}

  static async compile(paths: Paths, at?: Location): Promise<ReplyPaths> {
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

  select(part: Part, value: unknown = null): unknown[] {
    return (this.parts.get(part)?.query(value) ?? []).filter((match) => match !== null);
  }

  /** Whether the value has the place that a path names, even if it holds only `null` or an empty list. */
  hasPlace(part: Part, value: unknown = null): boolean {
    const { query, keys = [] } = this.parts.get(part) ?? {};
    const start = keys.reduce((outer, key) => Object(outer)[key], value);
    return Boolean(query?.(value).length) || (Array.isArray(start) && start.length === 0);
  }

  /** The value without what the paths lead to. */
  unmapped(value: unknown): unknown {
    const ofReply = [...this.parts].filter(([part]) => !part.startsWith("context_"));
    return ofReply.reduce((rest, [, { keys }]) => without(rest, keys), value);
  }
}

function without(value: unknown, [key, ...deeper]: string[]): unknown {
  if (key === undefined) return undefined;
  return isRecord(value) && key in value ? { ...value, [key]: without(value[key], deeper) } : value;
}
