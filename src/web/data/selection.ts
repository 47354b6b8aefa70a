import type { ResultSummary } from "../../core/model/result.ts";
import { resultMatcher } from "../../core/model/result-filter.ts";
import type { AnyIterable, OpenRun } from "./source.ts";

export const FILTER_KEYS = ["search", "status", "candidate", "check", "tag"] as const;

/**
 * The filter of a list of cases, as the address gives it. `check` names a check that failed, and `status` is a key of
 * `STATUS_FILTERS`. With a `candidate`, the other fields look only at that candidate's results.
 */
export type ListFilter = Partial<Record<(typeof FILTER_KEYS)[number], string>>;

export interface OrderedCases {
  /** Failures, then errors, then passes. Each group is in the order of the run. */
  ids: string[];
  /** How many of the first `ids` have a result that did not pass. */
  notPassed: number;
  /** Read from the results, since the record of an unfinished run names no candidates. */
  candidates: string[];
}

/** The statuses of a case's results are kept as bits, since a run can have millions of cases. */
export const STATUS_BITS = { passed: 1, failed: 2, errored: 4 };
const { passed: PASSED, failed: FAILED, errored: ERRORED } = STATUS_BITS;

/** The choices of the status filter. Each tests the statuses of all of a case's results together. */
export const STATUS_FILTERS = new Map<string, { label: string; matches(bits: number): boolean }>([
  ["failed", { label: "Failed", matches: (bits) => (bits & FAILED) !== 0 }],
  ["errored", { label: "Errored", matches: (bits) => (bits & ERRORED) !== 0 }],
  ["mixed", { label: "Both passed and failed", matches: (bits) => (bits & (PASSED | FAILED)) === (PASSED | FAILED) }],
  ["passed", { label: "Passed", matches: (bits) => bits === PASSED }],
]);

const lastSelections = new WeakMap<OpenRun, { key: string; selection: OrderedCases }>();

/** The cases that a filter keeps. A run's last selection is remembered, so that turning a page reads only that page. */
export async function selectCases(run: OpenRun, filter: ListFilter): Promise<OrderedCases> {
  const key = JSON.stringify(FILTER_KEYS.map((name) => filter[name]));
  const last = lastSelections.get(run);
  if (last?.key === key) return last.selection;
  const selection = await orderCases(run.summaries(), filter, await idsMatchingContent(run, filter));
  lastSelections.set(run, { key, selection });
  return selection;
}

/** Puts cases in order, keeping those that match the filter's candidate and status, and that are among `onlyIds`. */
export async function orderCases(
  batches: AnyIterable<Iterable<ResultSummary>>,
  filter: Pick<ListFilter, "candidate" | "status"> = {},
  onlyIds?: Set<string>,
): Promise<OrderedCases> {
  const statusBits = new Map<string, number>();
  const candidates = new Set<string>();
  for await (const batch of batches) {
    for (const { id, candidate, status } of batch) {
      candidates.add(candidate);
      if ((filter.candidate ?? candidate) !== candidate || onlyIds?.has(id) === false) continue;
      statusBits.set(id, (statusBits.get(id) ?? 0) | STATUS_BITS[status]);
    }
  }
  const statusFilter = STATUS_FILTERS.get(filter.status ?? "");
  const [failed, errored, passed]: [string[], string[], string[]] = [[], [], []];
  for (const [id, bits] of statusBits) {
    if (statusFilter && !statusFilter.matches(bits)) continue;
    const group = bits & FAILED ? failed : bits & ERRORED ? errored : passed;
    group.push(id);
  }
  return {
    ids: failed.concat(errored, passed),
    notPassed: failed.length + errored.length,
    candidates: [...candidates],
  };
}

/** The cases that match the search, check and tag. This reads the whole run, so without those it returns `undefined`. */
async function idsMatchingContent(run: OpenRun, filter: ListFilter): Promise<Set<string> | undefined> {
  const { candidate, search, check, tag } = filter;
  if (search === undefined && check === undefined && tag === undefined) return undefined;
  // The list shows cases, so the text may be in one result of a case and the failed check in another.
  const hasText = resultMatcher({ candidate, tag, search });
  const failsCheck = check === undefined ? undefined : resultMatcher({ candidate, tag, check });
  const [withText, failing] = [new Set<string>(), new Set<string>()];
  for await (const result of run.results()) {
    if (hasText(result)) withText.add(result.id);
    if (failsCheck?.(result)) failing.add(result.id);
  }
  return failsCheck ? withText.intersection(failing) : withText;
}
