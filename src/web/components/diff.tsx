import { type Change, diffLines, diffWordsWithSpace } from "diff";
import { isRecord } from "../../core/config/validate.ts";
import { asText } from "../../core/model/case.ts";
import type { CaseResult } from "../../core/model/result.ts";
import type { Transcript } from "../../core/model/transcript.ts";
import { findJson, readJson } from "../../core/util/json.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { compareText } from "../../core/util/text.ts";
import { Collapsible } from "./layout.tsx";
import { countOf, visible } from "./text.tsx";

/** The time that a diff takes grows with the square of its edits, and one with more edits than this helps no reader. */
const DIFF_LIMITS = { maxEditLength: 500, timeout: 250 };
const MAX_CHARACTERS = 200_000;

/** Two texts are a near miss when at least this share of them is the same. */
const NEAR_MISS_SHARE = 0.3;
const CONTEXT_LINES = 2;

interface DiffInput {
  expected: string;
  actual: string;
  byLine?: true;
}

/** Expected against actual: text by words, JSON and tool calls by lines. It starts open for a near miss that failed. */
export function ExpectedDiff({ result }: { result: CaseResult }) {
  const { transcript, status } = result;
  if (result.expected == null || !transcript || transcript.error !== null) return null;
  const { expected, actual, byLine } = diffInput(result.expected, transcript);
  if (expected === actual) return null;
  const length = expected.length + actual.length;
  const changes =
    length <= MAX_CHARACTERS &&
    (byLine ? diffLines(expected, actual, DIFF_LIMITS) : diffWordsWithSpace(expected, actual, DIFF_LIMITS));
  if (!changes) {
    return status === "failed" && <p class="quiet">Expected and actual are too long or too far apart for a diff.</p>;
  }
  const unchanged = changes.reduce((sum, { added, removed, value }) => sum + (added || removed ? 0 : value.length), 0);
  const isNearMiss = (2 * unchanged) / length >= NEAR_MISS_SHARE;
  if (!isNearMiss && status === "passed") return null;
  const summary = (
    <>
      Diff: <del>expected</del> against <ins>actual</ins>
    </>
  );
  return (
    <Collapsible summary={summary} open={isNearMiss && status === "failed"}>
      {byLine ? <DiffLines lines={changes.flatMap(prefixedLines)} /> : <div class="diff">{changes.map(highlight)}</div>}
    </Collapsible>
  );
}

/** Shows lines that start with "-" as removed, and lines that start with "+" as added. */
export function DiffLines({ lines }: { lines: string[] }) {
  const changes = lines.map((value) => ({ value, added: value.startsWith("+"), removed: value.startsWith("-") }));
  return (
    <div class="diff code lines">
      {changes.map((change) => (
        <div>{highlight(change)}</div>
      ))}
    </div>
  );
}

function highlight({ added, removed, value }: Omit<Change, "count">) {
  const text = visible(value);
  if (added) return <ins>{text}</ins>;
  return removed ? <del>{text}</del> : text;
}

/** The two texts to compare: JSON when both sides are JSON, tool calls when those are expected, and otherwise the answer. */
function diffInput(expected: unknown, { finalText, toolCalls }: Transcript): DiffInput {
  const structure = typeof expected === "string" ? readJson(expected)?.value : expected;
  const answer = findJson(finalText)?.value;
  if (typeof structure === "object" && typeof answer === "object") {
    return { expected: sortedJson(structure), actual: sortedJson(answer), byLine: true };
  }
  const isCall = (item: unknown): boolean =>
    isRecord(item) && "name" in item && ("arguments" in item || toolCalls.length > 0);
  if (!Array.isArray(structure) || !structure.every(isCall)) return { expected: asText(expected), actual: finalText };
  // Arguments are shown only for the tools whose arguments are expected, since the others would bury the difference.
  const withArguments = new Set(structure.filter((call) => "arguments" in call).map(({ name }) => name));
  const formatCalls = (calls: { name: unknown; arguments?: unknown }[]): string =>
    calls
      .map((call) => `${asText(call.name)} ${withArguments.has(call.name) ? sortedJson(call.arguments ?? {}) : "…\n"}`)
      .join("");
  return { expected: formatCalls(structure), actual: formatCalls(toolCalls), byLine: true };
}

/** Indented JSON with its keys sorted, so that their order does not show as a difference. */
function sortedJson(value: unknown): string {
  const sortKeys = (_key: string, part: unknown): unknown =>
    isRecord(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => compareText(a, b))) : part;
  return `${toJson(value, 2, sortKeys)}\n`;
}

/** The lines of a change, each after its sign. The middle of a long unchanged stretch is left out. */
function prefixedLines({ added, removed, value }: Change): string[] {
  const sign = added ? "+" : removed ? "-" : " ";
  const lines = value
    .split("\n")
    .slice(0, -1)
    .map((line) => `${sign} ${line}`);
  const skipped = sign === " " ? lines.length - 2 * CONTEXT_LINES : 0;
  return skipped > 1 ? lines.toSpliced(CONTEXT_LINES, skipped, `⋯ ${countOf(skipped, "equal line")}`) : lines;
}
