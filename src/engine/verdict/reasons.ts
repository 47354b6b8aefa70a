import { kindOfError, ProofmarkError, type StoredError, storeError } from "../../core/errors.ts";
import type { Classification } from "../../core/model/run.ts";
import { stripRoundingError } from "../../core/model/score.ts";
import { compareText, formatNumber, listSome, plural } from "../../core/util/text.ts";
import type { Aggregate } from "./aggregates.ts";
import type { CaseFailures, CaseGroup } from "./case-failures.ts";

/** A candidate gets at most this many reasons of each kind. Its cases show the rest. */
const MAX_REASONS = 20;

/** A reason why a candidate does not pass, and the classification that follows from it. */
export type FailureReason = StoredError & { classification: Classification };

export function thresholdMissed({ name, min, max, measure }: Aggregate, hasErrors: boolean): FailureReason {
  const value = Number(measure?.value);
  const under = min !== undefined && value < min;
  const bound = under ? min : max;
  // Rounding must not print "0.7 is under 0.7".
  const shown = Number(formatNumber(value)) === bound ? stripRoundingError(value) : formatNumber(value);
  const message =
    measure?.passed === false
      ? `${name}: ${measure.comment ?? measure.value}`
      : `${name} ${shown} is ${under ? "under" : "over"} ${bound}${hasErrors ? ", however the errored cases turn out" : ""}`;
  return { code: "threshold_missed", classification: "regression", message };
}

export function gateWithoutData({ name, measure }: Aggregate): FailureReason {
  const state = measure ? `is ${measure.value}${measure.comment ? ` (${measure.comment})` : ""}` : "has no data";
  return reasonFromError(new ProofmarkError("gate_without_data", `${name} is gated, and ${state}`));
}

export function reasonsFromCases(
  { hardFailures, uncoveredFailures, gradesWithoutPassMark, errors }: CaseFailures,
  total: number,
): FailureReason[] {
  const where = ({ count, ids }: CaseGroup): string =>
    `${count} of ${plural(total, "case")} (${listSome(ids, ids.length)}${count > ids.length ? ", …" : ""})`;
  const each = (
    groups: Map<string, CaseGroup>,
    describe: (key: string, group: CaseGroup) => FailureReason,
  ): FailureReason[] =>
    [...groups]
      .sort(([a, first], [b, second]) => second.count - first.count || compareText(a, b))
      .slice(0, groups === errors ? undefined : MAX_REASONS)
      .map(([key, group]) => describe(key, group));
  return [
    ...each(hardFailures, (name, group) => ({
      code: "hard_check_failed",
      classification: "regression",
      message: `${name} must always pass, and failed in ${where(group)}`,
    })),
    ...each(uncoveredFailures, (name, group) => ({
      code: "check_failed",
      classification: "regression",
      message: `${name} failed in ${where(group)}, and no threshold allows for that`,
    })),
    ...each(gradesWithoutPassMark, (name) =>
      reasonFromError(
        new ProofmarkError("no_pass_mark", `${name} gave a grade, and nothing says which grade is too low`),
      ),
    ),
    ...each(errors, (code, group) =>
      reasonFromError({
        code,
        message: `${where(group)} errored: ${group.error?.message}`,
        remedy: group.error?.remedy,
      }),
    ),
  ];
}

export function reasonFromError(error: StoredError): FailureReason {
  return { ...storeError(error), classification: kindOfError(error.code).classification };
}

/** For a run that stopped early, whose figure covers only the cases so far. */
export function thresholdMissedEarly({ name, min, measure }: Aggregate): FailureReason {
  const message = `${name} is under ${min}: it is ${formatNumber(Number(measure?.value))} so far, too low for the other cases to make up`;
  return { code: "threshold_missed", classification: "regression", message };
}
