import { diffArrays } from "diff/lib/diff/array.js";
import type { ToolCall } from "../../core/model/transcript.ts";
import { diffJson } from "../structure/json-diff.ts";

/** Without `arguments`, any arguments match. */
export interface ExpectedCall {
  name: string;
  arguments?: unknown;
}

export type ArgsMode = "exact" | "subset" | "ignore";
export type Matcher = (expected: ExpectedCall, actual: ToolCall) => boolean;

/** One line of a diff: a call that was expected and made, only expected, or only made. */
export interface AlignedCall {
  state: "matched" | "missing" | "extra";
  call: ExpectedCall;
}

export function matcherFor(args: ArgsMode): Matcher {
  return (expected, actual) =>
    expected.name === actual.name &&
    (args === "ignore" ||
      expected.arguments === undefined ||
      diffJson(expected.arguments, actual.arguments ?? {}, args === "subset").wrong === 0);
}

/** Matches as many calls as can be matched without changing their order. */
export function alignInOrder(expected: ExpectedCall[], actual: ToolCall[], matches: Matcher): AlignedCall[] {
  const comparator = (wanted: ExpectedCall, made: ExpectedCall): boolean => matches(wanted, made as ToolCall);
  return diffArrays(expected, actual, { comparator }).flatMap(({ added, removed, value }) =>
    value.map((call): AlignedCall => ({ state: added ? "extra" : removed ? "missing" : "matched", call })),
  );
}

/**
 * A maximum matching, by augmenting paths. Taking the first call that fits would not do: a loose expectation could
 * use up the only call that a stricter one accepts.
 */
export function alignInAnyOrder(expected: ExpectedCall[], actual: ToolCall[], matches: Matcher): AlignedCall[] {
  const options = expected.map((wanted) => [...actual.keys()].filter((at) => matches(wanted, actual[at] as ToolCall)));
  const holders = new Map<number, number[]>();
  // A call that one search could not free cannot be freed until the matching changes, so it is not tried again.
  const tried = new Set<number>();
  const seat = (fits: number[]): boolean => {
    const place =
      fits.find((at) => !holders.has(at)) ??
      fits.find((at) => !tried.has(at) && tried.add(at) && seat(holders.get(at) as number[]));
    if (place !== undefined) holders.set(place, fits);
    return place !== undefined;
  };
  const missing = expected.filter((_, index) => {
    const seated = seat(options[index] as number[]);
    if (seated) tried.clear();
    return !seated;
  });
  return [
    ...missing.map((call): AlignedCall => ({ state: "missing", call })),
    ...actual.map((call, at): AlignedCall => ({ state: holders.has(at) ? "matched" : "extra", call })),
  ];
}
