import type { TextSpan } from "../../core/sandbox/regex.ts";
import { listSome } from "../../core/util/text.ts";
import type { Outcome } from "../define.ts";

/** A stretch of text that must not be shown. */
export interface Finding extends TextSpan {
  type: string;
}

export type Finder = (text: string) => Finding[];

const LISTED = 20;

/** A placeholder carries the product's name, so that an `[EMAIL]` which a model wrote is not mistaken for one. */
const PLACEHOLDER_START = "[proofmark:";
const PLACEHOLDER = /\[proofmark:([a-z_]{1,40})\]/g;

/** The matches of a global regex. Unlike `matchAll` it copies nothing, which is most of the cost on a short text. */
export function matchesOf(regex: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  regex.lastIndex = 0;
  for (let match = regex.exec(text); match; match = regex.exec(text)) matches.push(match);
  return matches;
}

export function findingAt(type: string, match: RegExpExecArray): Finding {
  return { type, start: match.index, end: match.index + match[0].length };
}

/** Runs a finder on some parts of a text. Its findings have the offsets of the whole. */
export function findWithin(parts: TextSpan[], text: string, find: Finder): Finding[] {
  const findings: Finding[] = [];
  for (const { start: offset, end: limit } of parts) {
    for (const { type, start, end } of find(text.slice(offset, limit)))
      findings.push({ type, start: start + offset, end: end + offset });
  }
  return findings;
}

/** In text order, with overlapping findings joined under the type of the first, so that no part of one is left out. */
export function merged(findings: Finding[]): Finding[] {
  const kept: Finding[] = [];
  if (findings.length === 0) return kept;
  for (const finding of findings.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = kept.at(-1);
    if (last && finding.start < last.end) last.end = Math.max(last.end, finding.end);
    else kept.push({ ...finding });
  }
  return kept;
}

/** The text with something else in the place of each finding. They must be `merged`. */
export function replaced(text: string, findings: Finding[], replacement: (finding: Finding) => string): string {
  let result = "";
  let from = 0;
  for (const finding of findings) {
    result += text.slice(from, finding.start) + replacement(finding);
    from = finding.end;
  }
  return result + text.slice(from);
}

/** Passes when there is no finding, and shows each one masked. */
export function outcomeOf(findings: Finding[], text: string, sought: string): Outcome {
  if (findings.length === 0) return { value: true, comment: `found no ${sought}` };
  const listed = findings.slice(0, LISTED).map((each) => ({ ...each, masked: hint(each, text) }));
  const named = listed.map(({ type, masked }) => `${type} ${masked}`);
  return {
    value: false,
    comment: `found ${listSome(named, 5, findings.length)}`,
    details: { count: findings.length, findings: listed },
  };
}

/** Shows enough of a value to tell findings apart, and too little to misuse it. */
function hint({ type, start, end }: Finding, text: string): string {
  const value = text.slice(start, end);
  if (value.startsWith(PLACEHOLDER_START)) return "(masked earlier)";
  // A password is short and often guessable, so each character of it would help.
  if (type === "password") return "***";
  const shown = (part: string): string => (value.length < 8 ? "" : part.replace(/[^\p{L}\d+]/gu, "*"));
  return `${shown(value.slice(0, 1))}***${shown(value.slice(-2))}`;
}

export function placeholderFor(type: string): string {
  return `${PLACEHOLDER_START}${type}]`;
}

/** Finds the placeholders of values that were masked before the text was stored. */
export function maskedEarlier(text: string, types: readonly string[]): Finding[] {
  if (!text.includes(PLACEHOLDER_START)) return [];
  return matchesOf(PLACEHOLDER, text)
    .map((match) => findingAt(match[1] as string, match))
    .filter(({ type }) => types.includes(type));
}

/** Of spans in text order, the last that starts at or before a position. */
export function lastStartingBy<Span extends TextSpan>(spans: Span[], position: number): Span | undefined {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((spans[middle] as Span).start <= position) low = middle + 1;
    else high = middle;
  }
  return spans[low - 1];
}
