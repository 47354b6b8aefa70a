import { asText } from "../core/model/case.ts";
import type { CaseResult } from "../core/model/result.ts";
import type { RunRecord } from "../core/model/run.ts";
import { explain, type RemedyWording } from "../core/remedy.ts";
import { formatValue } from "./format.ts";
import { CLI_WORDING } from "./remedies.ts";
import { excerpt } from "./sanitize.ts";

const MESSAGE_LIMIT = 200;

/** Picks the failures most worth reading, from any number of results, holding no more than it will show. */
export class FailurePicker {
  private readonly picked: { result: CaseResult; rank: number }[] = [];
  private readonly errorCodes = new Set<string>();

  /** `isNewFailure` says whether a failure is new since the baseline. New failures are picked before known ones. */
  constructor(
    private readonly limit: number,
    private readonly isNewFailure = (_result: CaseResult): boolean => true,
  ) {}

  add(result: CaseResult): void {
    if (result.status === "passed") return;
    // One errored case of each kind is enough: an outage makes thousands that are alike.
    if (result.error && this.errorCodes.has(result.error.code)) return;
    if (result.error) this.errorCodes.add(result.error.code);
    const rank = this.rankOf(result);
    if (this.picked.length === this.limit && rank >= (this.picked.at(-1)?.rank ?? 0)) return;
    this.picked.push({ result, rank });
    this.picked.sort((a, b) => a.rank - b.rank).splice(this.limit);
  }

  get failures(): CaseResult[] {
    return this.picked.map(({ result }) => result);
  }

  /** Lower ranks come first: a failed check that must pass, an error, a new failure, and a known failure. */
  private rankOf(result: CaseResult): number {
    if (result.scores.some((score) => score.failHard && score.passed === false)) return 0;
    if (result.error) return 1;
    return this.isNewFailure(result) ? 2 : 3;
  }
}

/** Picks from a finished run. Its results are read only if some did not pass. */
export function pickFailures(record: RunRecord, results: () => Iterable<CaseResult>, limit: number): CaseResult[] {
  const changedIds = new Map(
    record.candidates.map(({ name, comparison }) => {
      const lists = comparison ? [comparison.broke, comparison.leftOut.added, comparison.leftOut.edited] : [];
      return [name, new Set(lists.flatMap(({ ids }) => ids))];
    }),
  );
  const picker = new FailurePicker(limit, ({ id, candidate }) => changedIds.get(candidate)?.has(id) === true);
  if (countNotPassed(record) > 0) for (const result of results()) picker.add(result);
  return picker.failures;
}

export function countNotPassed({ candidates }: RunRecord): number {
  return candidates.reduce((sum, { cases }) => sum + cases.failed + cases.errored, 0);
}

export function caseTitle({ id, candidate, trial }: CaseResult, { candidates, provenance }: RunRecord): string {
  const hasTrials = trial !== 1 || Number(provenance.trials) > 1;
  return [id, candidates.length > 1 && candidate, hasTrials && `trial ${trial}`].filter(Boolean).join(" · ");
}

/** A result's input amid its conversation, its expected value, output and tool calls. They are not yet safe to print. */
export function resultFields({
  input,
  conversation = [],
  expected,
  transcript,
}: CaseResult): [label: string, text: string][] {
  const question = conversation.findLastIndex(({ role }) => role === "user");
  // Each message is shortened by itself, so that a long system prompt does not crowd out the others.
  const lines = conversation.map(({ role, content }) => `${role}: ${excerpt(content, MESSAGE_LIMIT)}`);
  const fields: [string, string | undefined][] = [
    ["before", lines.slice(0, question).join("\n")],
    ["input", input],
    ["then", lines.slice(question + 1).join("\n")],
    ["expected", expected == null ? undefined : asText(expected)],
    ["output", transcript ? transcript.finalText || "(empty)" : undefined],
    ["tools", transcript?.toolCalls.map((call) => `${call.name}(${asText(call.arguments)})`).join(", ")],
  ];
  return fields.filter((field): field is [string, string] => Boolean(field[1]));
}

/** `explainFailure`, in the command line's words. */
export function explainFailureForCli(result: CaseResult): string[] {
  return explainFailure(result, CLI_WORDING);
}

/** Why a result did not pass: a line for each check that failed, and one for the error if there was one. */
export function explainFailure({ scores, error }: CaseResult, wording: RemedyWording): string[] {
  const failed = scores.filter(({ passed }) => passed === false);
  return [
    ...failed.map(({ name, value, source, dataType, comment, failHard }) => {
      const grade = dataType === "BOOLEAN" ? "" : ` ${formatValue(value, source)}`;
      return `${name}${grade}${failHard ? " (must pass)" : ""}${comment ? `: ${comment}` : ""}`;
    }),
    ...(error ? [`${explain(error, wording)} [${error.code}]`] : []),
  ];
}
