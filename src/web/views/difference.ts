import { type Change, diffLines, diffWordsWithSpace } from "diff";
import { html } from "hono/html";
import { isRecord } from "../../core/config/validate.ts";
import { asText } from "../../core/model/case.ts";
import type { CaseResult } from "../../core/model/result.ts";
import type { Transcript } from "../../core/model/transcript.ts";
import { findJson, readJson } from "../../core/util/json.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { compareText } from "../../core/util/text.ts";
import { type Content, counted, fold, type Html, visible } from "../parts.ts";

/** A diff costs the square of its edits, and one with more than this tells a reader nothing. */
const BOUNDS = { maxEditLength: 500, timeout: 250 };
const LONGEST = 200_000;

/** Texts with less than this share in common are no near miss. */
const ALIKE = 0.3;
const CONTEXT_LINES = 2;

interface Sides {
  wanted: string;
  actual: string;
  byLine?: true;
}

/** Expected against actual: text by words, JSON and tool calls by lines. It starts unfolded for a near miss. */
export function difference({ expected, transcript, status }: CaseResult): Content {
  if (expected == null || !transcript || transcript.error !== null) return undefined;
  const { wanted, actual, byLine } = sidesOf(expected, transcript);
  const length = wanted.length + actual.length;
  if (wanted === actual) return undefined;
  const changes =
    length <= LONGEST && (byLine ? diffLines(wanted, actual, BOUNDS) : diffWordsWithSpace(wanted, actual, BOUNDS));
  if (!changes) {
    return (
      status === "failed" && html`<p class="quiet">Expected and actual are too long or too far apart for a diff.</p>`
    );
  }
  const shared = changes.reduce((sum, { added, removed, value }) => sum + (added || removed ? 0 : value.length), 0);
  const alike = (2 * shared) / length >= ALIKE;
  if (!alike && status === "passed") return undefined;
  const body = byLine ? signedLines(changes.flatMap(linesOf)) : html`<div class="diff">${changes.map(marked)}</div>`;
  return fold(html`Diff: <del>expected</del> against <ins>actual</ins>`, body, alike && status === "failed");
}

/** Lines that start with "-", "+" or neither. */
export function signedLines(lines: string[]): Html {
  const each = lines.map((line) => marked({ value: line, added: line.startsWith("+"), removed: line.startsWith("-") }));
  return html`<div class="diff code lines">${each.map((line) => html`<div>${line}</div>`)}</div>`;
}

function sidesOf(expected: unknown, { finalText, toolCalls }: Transcript): Sides {
  const structure = typeof expected === "string" ? readJson(expected)?.value : expected;
  const answer = findJson(finalText)?.value;
  if (typeof structure === "object" && typeof answer === "object") {
    return { wanted: indented(structure), actual: indented(answer), byLine: true };
  }
  const isCall = (item: unknown): boolean =>
    isRecord(item) && "name" in item && ("arguments" in item || toolCalls.length > 0);
  if (!Array.isArray(structure) || !structure.every(isCall)) return { wanted: asText(expected), actual: finalText };
  // Arguments that nothing was expected of would bury the difference.
  const detailed = new Set(structure.filter((call) => "arguments" in call).map(({ name }) => name));
  const calls = (list: { name: unknown; arguments?: unknown }[]): string =>
    list
      .map((call) => `${asText(call.name)} ${detailed.has(call.name) ? indented(call.arguments ?? {}) : "…\n"}`)
      .join("");
  return { wanted: calls(structure), actual: calls(toolCalls), byLine: true };
}

/** With its keys in order, since their order is no difference. */
function indented(value: unknown): string {
  const sorted = (_key: string, part: unknown): unknown =>
    isRecord(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => compareText(a, b))) : part;
  return `${toJson(value, 2, sorted)}\n`;
}

function marked({ added, removed, value }: Omit<Change, "count">): Content {
  const text = visible(value);
  return added ? html`<ins>${text}</ins>` : removed ? html`<del>${text}</del>` : text;
}

function linesOf({ added, removed, value }: Change): string[] {
  const sign = added ? "+" : removed ? "-" : " ";
  const lines = value
    .split("\n")
    .slice(0, -1)
    .map((line) => `${sign} ${line}`);
  const skipped = sign === " " ? lines.length - 2 * CONTEXT_LINES : 0;
  return skipped > 1 ? lines.toSpliced(CONTEXT_LINES, skipped, `⋯ ${counted(skipped, "equal line")}`) : lines;
}
