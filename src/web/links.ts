import type { ListFilter } from "./data/selection.ts";

/** One side of a comparison: a run, or one candidate of it. */
export interface SideRef {
  run: string;
  candidate?: string;
}

/** The addresses of the pages. One is `undefined` when its page does not exist, as in a report that left it out. */
export interface Links {
  suite(name: string): string | undefined;
  run(id: string): string | undefined;
  cases(run: string, filter?: ListFilter): string;
  /** `against` names a side whose results are shown beside those of `side`. */
  case(side: SideRef, id: string, options?: ListFilter & { against?: string }): string | undefined;
  /** Without `before`, the comparison is with the suite's previous run. */
  comparison(after: SideRef, before?: SideRef): string | undefined;
}

export function withQuery(path: string, query: Record<string, string | number | undefined> = {}): string {
  const given = Object.entries(query).flatMap(([key, value]): [string, string][] =>
    value === undefined ? [] : [[key, String(value)]],
  );
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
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

/** The links of the viewer and the dashboard. Names and case ids go in the query, since one such as ".." would change a path. */
export const SITE_LINKS = {
  suite: (suite) => withQuery("/runs", { suite }),
  run: runPath,
  cases: (run, filter?) => `${withQuery(runPath(run), filter)}#cases`,
  case: ({ run, candidate }, id, options?) => withQuery(`${runPath(run)}/case`, { id, candidate, ...options }),
  comparison: (after, before?) => withQuery("/compare", { a: before && formatSide(before), b: formatSide(after) }),
} satisfies Links;
