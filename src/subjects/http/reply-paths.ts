import { isRecord } from "../../core/config/validate.ts";
import { locate } from "../../core/config/yaml.ts";
import { type Location, toProofmarkError } from "../../core/errors.ts";
import { compileJsonPath, compilePlainPath } from "../../core/sandbox/json-path.ts";
import { valueAt } from "../../core/util/collections.ts";
import type { BotEndpoint } from "./request.ts";

export type ResponsePaths = NonNullable<BotEndpoint["response"]>;
type PathName = Exclude<keyof ResponsePaths, "done" | "event" | "omits_empty" | "extra">;
type Query = (value: unknown) => unknown[];

const DEFAULT_PATHS = { usage: "$.usage", error: "$.error" };

/** The JSONPaths of a bot's `response`, ready to apply to a body or an event. */
export class ReplyPaths {
  private constructor(
    readonly written: ResponsePaths,
    /** `keys` are the names with which a path begins, such as `data` and `docs` in `$.data.docs[*]`. */
    private readonly parts: Map<string, { query: Query; keys: string[] }>,
    private readonly extra: { name: string; query: Query; isList: boolean }[],
  ) {}

  static async compile(paths: ResponsePaths, at?: Location): Promise<ReplyPaths> {
    const { done: _done, event: _event, omits_empty: _omitsEmpty, extra = {}, ...given } = paths;
    const parts: ReplyPaths["parts"] = new Map();
    for (const [part, path] of Object.entries({ ...DEFAULT_PATHS, ...given })) {
      const keys = /^\$((?:\.\w+)*)/.exec(path)?.[1]?.split(".").slice(1) ?? [];
      parts.set(part, { query: await compileAt(path, locate(paths, part) ?? at), keys });
    }
    const fields = Object.entries(extra).map(async ([name, path]) => ({
      name,
      query: await compileAt(path, locate(extra, name) ?? at),
      isList: !compilePlainPath(path),
    }));
    return new ReplyPaths(paths, parts, await Promise.all(fields));
  }

  /**
   * The fields of `response.extra`. A path that names one place gives its value, in a stream the last. Any other gives
   * a list, so that a field's type does not depend on how many matches there are.
   */
  selectExtra(records: unknown[]): Record<string, unknown> {
    return Object.fromEntries(
      this.extra.map(({ name, query, isList }) => {
        const matches = records.flatMap((record) => query(record));
        return [name, isList ? matches : (matches.findLast((match) => match !== null) ?? matches[0])];
      }),
    );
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

function compileAt(path: string, at?: Location): Promise<Query> {
  return compileJsonPath(path).catch((error: unknown) => {
    throw toProofmarkError(error).locatedAt(at);
  });
}

function without(value: unknown, [key, ...deeper]: string[]): unknown {
  if (key === undefined) return undefined;
  return isRecord(value) && key in value ? { ...value, [key]: without(value[key], deeper) } : value;
}
