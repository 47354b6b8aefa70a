import { kindOfError, ProofmarkError, type StoredError, storeError } from "../../core/errors.ts";
import type { Classification } from "../../core/model/run.ts";
import { settle } from "../../core/model/score.ts";
import { compareText, formatNumber, listSome, plural } from "../../core/util/text.ts";
import type { Aggregate } from "./aggregates.ts";
import type { Findings, Group } from "./findings.ts";

/** A reason why a candidate does not pass, and what it makes of the candidate. */
export type Objection = StoredError & { classification: Classification };

export function missed({ name, min, max, measure }: Aggregate, hasErrors: boolean): Objection {
  const value = Number(measure?.value);
  const under = min !== undefined && value < min;
  const bound = under ? min : max;
  // Rounding must not print "0.7 is under 0.7".
  const shown = Number(formatNumber(value)) === bound ? settle(value) : formatNumber(value);
  const message =
    measure?.passed === false
      ? `${name}: ${measure.comment ?? measure.value}`
      : `${name} ${shown} is ${under ? "under" : "over"} ${bound}${hasErrors ? ", however the errored cases turn out" : ""}`;
  return { code: "threshold_missed", classification: "regression", message };
}

export function objectionsOf(
  { hardFailures, uncoveredFailures, unmarkedGrades, errors }: Findings,
  total: number,
): Objection[] {
  const where = ({ count, ids }: Group): string =>
    `${count} of ${plural(total, "case")} (${listSome(ids, ids.length)}${count > ids.length ? ", …" : ""})`;
  const each = (groups: Map<string, Group>, describe: (key: string, group: Group) => Objection): Objection[] =>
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
    ...each(unmarkedGrades, (name) =>
      asObjection(new ProofmarkError("no_pass_mark", `${name} gave a grade, and nothing says which grade is too low`)),
    ),
    ...each(errors, (code, group) =>
      asObjection({ code, message: `${where(group)} errored: ${group.error?.message}`, remedy: group.error?.remedy }),
    ),
  ];
}

/** Of one kind, for one candidate; the cases hold the rest. */
const MAX_REASONS = 20;

export function asObjection(error: StoredError): Objection {
  return { ...storeError(error), classification: kindOfError(error.code).classification };
}

/** For a threshold that an early stop settled: the cases seen so far are only the evidence. */
export function missedEarly({ name, min, measure }: Aggregate): Objection {
  const message = `${name} is under ${min}: it is ${formatNumber(Number(measure?.value))} so far, too low for the other cases to make up`;
  return { code: "threshold_missed", classification: "regression", message };
}
