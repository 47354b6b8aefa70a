import { toJson } from "../../core/util/long-integers.ts";
import { clip, listSome, plural } from "../../core/util/text.ts";
import { diffJson } from "../structure/json-diff.ts";
import type { AlignedCall, ArgsMode, ExpectedCall } from "./matching.ts";

const MARKS = { matched: " ", missing: "-", extra: "+" };
const MAX_LINES = 20;

/** `lookup_order({"id":7})`, on one line. */
export function formatCall({ name, arguments: given }: ExpectedCall, limit = 120): string {
  return clip(given === undefined ? name : `${name}(${toJson(given)})`, limit);
}

/** "called a({}), b({})", or "called no tool". */
export function listCalls(calls: ExpectedCall[]): string {
  const shown = calls.slice(0, 5).map((call) => formatCall(call));
  return `called ${listSome(shown, shown.length, calls.length) || "no tool"}`;
}

/** The calls one a line: `-` was expected and not made, `+` was made and not expected. */
export function diffCalls(aligned: AlignedCall[], args: ArgsMode = "exact"): string {
  const extras = Map.groupBy(
    aligned.filter(({ state }) => state === "extra").map(({ call }) => call),
    ({ name }) => name,
  );
  const shown = mostInformative(aligned);
  const lines = shown.map(({ state, call }) => {
    const near = state === "missing" ? nearestMiss(call, extras.get(call.name) ?? [], args) : undefined;
    return `${MARKS[state]} ${formatCall(call)}${near ? `\n    ${near}` : ""}`;
  });
  const hidden = aligned.length - shown.length;
  return ["(- expected, + actual)", ...lines, ...(hidden ? [`  and ${plural(hidden, "more call")}`] : [])].join("\n");
}

/** Shortens a long diff. Matched calls are left out first, and missing calls last. */
function mostInformative(aligned: AlignedCall[]): AlignedCall[] {
  const { missing = [], extra = [], matched = [] } = Object.groupBy(aligned, ({ state }) => state);
  const kept = new Set([...missing, ...extra, ...matched].slice(0, MAX_LINES));
  return aligned.filter((line) => kept.has(line));
}

/** Long arguments are cut, so this names where the most similar call departs from the expected one. */
function nearestMiss(expected: ExpectedCall, otherCalls: ExpectedCall[], args: ArgsMode): string | undefined {
  if (expected.arguments === undefined || args === "ignore") return undefined;
  const [nearest] = otherCalls
    .map((rival) => diffJson(expected.arguments, rival.arguments ?? {}, args === "subset"))
    .sort((a, b) => a.wrong - b.wrong);
  return nearest?.wrong ? `nearest call: ${listSome(nearest.differences, 3, nearest.wrong)}` : undefined;
}
