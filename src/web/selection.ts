import escapeRegExp from "escape-string-regexp";
import { asText } from "../core/model/case.ts";
import type { CaseResult } from "../core/model/result.ts";
import type { Outcome, RunData, Stream } from "./source.ts";

export const FILTER_KEYS = ["search", "status", "candidate", "check", "tag"] as const;

/** `check` names one that failed. With a `candidate`, the rest applies to that candidate's results alone. */
export type CaseFilter = Partial<Record<(typeof FILTER_KEYS)[number], string>>;

export interface Selection {
  /** Failures, then errors, then passes; within each, in the order of the run. */
  ids: string[];
  /** How many of the first `ids` have a result that did not pass. */
  notPassed: number;
  /** Read from the results, since the record of an unfinished run names none. */
  candidates: string[];
}

export const STATUS_BITS = { passed: 1, failed: 2, errored: 4 };
const { passed: PASSED, failed: FAILED, errored: ERRORED } = STATUS_BITS;

/** Each status filter, as a test of the statuses that a case's results have. */
export const STATUS_FILTERS = new Map<string, { label: string; holds(bits: number): boolean }>([
  ["failed", { label: "Failed", holds: (bits) => (bits & FAILED) !== 0 }],
  ["errored", { label: "Errored", holds: (bits) => (bits & ERRORED) !== 0 }],
  ["mixed", { label: "Both passed and failed", holds: (bits) => (bits & (PASSED | FAILED)) === (PASSED | FAILED) }],
  ["passed", { label: "Passed", holds: (bits) => bits === PASSED }],
]);

const latest = new WeakMap<RunData, { key: string; selection: Selection }>();

/** The cases that a filter keeps. The last answer for a run is remembered, so that paging reads only the page. */
export async function selectCases(run: RunData, filter: CaseFilter): Promise<Selection> {
  const key = JSON.stringify(FILTER_KEYS.map((name) => filter[name]));
  const known = latest.get(run);
  if (known?.key === key) return known.selection;
  const selection = await order(run.outcomes(), filter, await matchingIds(run, filter));
  latest.set(run, { key, selection });
  return selection;
}

export async function order(outcomes: Stream<Outcome>, filter: CaseFilter, only?: Set<string>): Promise<Selection> {
  const statuses = new Map<string, number>();
  const candidates = new Set<string>();
  for await (const { id, candidate, status } of outcomes) {
    candidates.add(candidate);
    if ((filter.candidate ?? candidate) !== candidate || only?.has(id) === false) continue;
    statuses.set(id, (statuses.get(id) ?? 0) | STATUS_BITS[status]);
  }
  const wanted = STATUS_FILTERS.get(filter.status ?? "");
  const [failed, errored, passed]: [string[], string[], string[]] = [[], [], []];
  for (const [id, bits] of statuses) {
    if (wanted?.holds(bits) !== false) (bits & FAILED ? failed : bits & ERRORED ? errored : passed).push(id);
  }
  return {
    ids: failed.concat(errored, passed),
    notPassed: failed.length + errored.length,
    candidates: [...candidates],
  };
}

/** `undefined` when the filter asks nothing that needs the results read. */
async function matchingIds(run: RunData, filter: CaseFilter): Promise<Set<string> | undefined> {
  const { candidate, search, check, tag } = filter;
  if (search === undefined && check === undefined && tag === undefined) return undefined;
  const phrase = search === undefined ? undefined : new RegExp(escapeRegExp(search), "iu");
  const [found, failed] = [new Set<string>(), new Set<string>()];
  for await (const result of run.results()) {
    if ((candidate ?? result.candidate) !== result.candidate) continue;
    if (tag !== undefined && !result.tags?.includes(tag)) continue;
    if (check !== undefined && failedChecks(result).includes(check)) failed.add(result.id);
    if (!phrase || textsOf(result).some((text) => phrase.test(text))) found.add(result.id);
  }
  return check === undefined ? found : found.intersection(failed);
}

export function failedChecks({ scores }: CaseResult): string[] {
  return scores.filter(({ passed }) => passed === false).map(({ name }) => name);
}

function textsOf({ id, input, expected, transcript, scores, error }: CaseResult): string[] {
  const texts = [id, input, asText(expected ?? ""), transcript?.finalText ?? "", error?.message ?? ""];
  if (transcript?.reasoning) texts.push(transcript.reasoning);
  for (const { comment } of scores) texts.push(comment);
  for (const { content } of transcript?.messages ?? []) texts.push(content);
  for (const { text } of transcript?.context ?? []) texts.push(text);
  for (const call of transcript?.toolCalls ?? []) texts.push(call.name, asText(call.arguments), asText(call.result));
  return texts;
}
