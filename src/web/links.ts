import type { CaseFilter } from "./selection.ts";

/** A run, or one candidate of it. */
export interface SideRef {
  run: string;
  candidate?: string;
}

/** Where the views are. A link is `undefined` when its page does not exist, as in a report that left it out. */
export interface Links {
  suite(name: string): string | undefined;
  run(id: string): string | undefined;
  cases(run: string, filter?: CaseFilter): string;
  /** `against`: a side whose results are shown beside this one's. */
  case(side: SideRef, id: string, options?: CaseFilter & { against?: string }): string | undefined;
  /** Without `before`, against the suite's previous run. */
  comparison(after: SideRef, before?: SideRef): string | undefined;
}

type Query = Record<string, string | number | undefined>;

export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]]));
  return given.length > 0 ? `${path}?${new URLSearchParams(given as [string, string][])}` : path;
}

/** `RUN` or `RUN:CANDIDATE`, as `proofmark compare` takes it. */
export function formatSide({ run, candidate }: SideRef): string {
  return candidate === undefined ? run : `${run}:${candidate}`;
}

export function parseSide(text: string): SideRef {
  const [run = "", ...rest] = text.split(":");
  return { run, candidate: rest.length > 0 ? rest.join(":") : undefined };
}

export function runPath(id: string): string {
  return `/runs/${encodeURIComponent(id)}`;
}

/** Names and case ids go in the query, where no spelling of one, such as "..", can change the path. */
export const SERVED_LINKS = {
  suite: (suite) => withQuery("/runs", { suite }),
  run: runPath,
  cases: (run, filter?) => `${withQuery(runPath(run), filter)}#cases`,
  case: ({ run, candidate }, id, options?) => withQuery(`${runPath(run)}/case`, { id, candidate, ...options }),
  comparison: (after, before?) => withQuery("/compare", { a: before && formatSide(before), b: formatSide(after) }),
} satisfies Links;
