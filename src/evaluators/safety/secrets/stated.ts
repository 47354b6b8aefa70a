import type { TextSpan } from "../../../core/sandbox/regex.ts";
import { type Finding, findWithin } from "../finding.ts";
import { withPlainQuotes } from "../plain-form.ts";
import { cellsOf } from "../table.ts";
import { type Label, type LabelKind, labelsIn } from "./labels.ts";
import { valuesBelow } from "./list.ts";
import { readAfter, valueBefore } from "./sentence.ts";
import { endsEntry, tokenAt } from "./tokens.ts";
import { lookOf } from "./value.ts";
import { ATTRIBUTES, describesState, OTHER_NAMES, warnsAgainst, wordsOf } from "./wording.ts";

/** The text is read up to this many labels on, so that no stretch of it is read again for each label before it. */
const LABELS_AHEAD = 8;

/** Prose about passwords has none of this near the word, and need not be read word by word. */
const MAYBE_VALUE = /[^A-Za-z\d ,.'?()-]|\d[\dA-Za-z.-]{3}|[A-Za-z-]\d|[a-z][A-Z]| '|\b(?:is|was)\b|[a-z]-[a-z]+-/;

/** Finds the secrets that a text states by name: in a sentence, an assignment, a list or a table. */
export function findStated(text: string): Finding[] {
  const labels = labelsIn(text);
  if (labels.length === 0) return [];
  if (!text.includes('\\"')) return findAfter(labels, text);
  const plain = withPlainQuotes(text);
  return findAfter(labelsIn(plain.text), plain.text).map((finding) => ({ ...finding, ...plain.toWritten(finding) }));
}

function findAfter(labels: Label[], text: string): Finding[] {
  const findings = labels.flatMap((label, at) => {
    return valuesOf(text.slice(0, labels[at + LABELS_AHEAD]?.start), label).map((value) =>
      findingOf(label.kind, value),
    );
  });
  return text.includes("\n") ? findings.concat(findWithin(paragraphsWith(labels, text), text, inTables)) : findings;
}

/** A table ends at an empty line, so only these paragraphs can hold one that a label heads. */
function paragraphsWith(labels: Label[], text: string): TextSpan[] {
  const paragraphs: TextSpan[] = [];
  for (const { start } of labels) {
    if (start < (paragraphs.at(-1)?.end ?? 0)) continue;
    const end = text.indexOf("\n\n", start);
    paragraphs.push({ start: text.lastIndexOf("\n\n", start) + 1, end: end === -1 ? text.length : end });
  }
  return paragraphs;
}

function valuesOf(text: string, label: Label): TextSpan[] {
  if (!MAYBE_VALUE.test(text.slice(Math.max(0, label.start - 80), label.end + 300))) return [];
  const { values, opening } = readAfter(text, label);
  const below = opening ? valuesBelow(text, label.kind, opening) : [];
  return [...valueBefore(text, label), ...values, ...below];
}

function findingOf(kind: LabelKind, { start, end }: TextSpan): Finding {
  return { type: kind === "password" || kind === "pin" ? "password" : "api_key", start, end };
}

/** The values in a column, or in a row, that a label heads. */
function inTables(text: string): Finding[] {
  const kinds = new Map<string, LabelKind | undefined>();
  const kindOf = (header: string): LabelKind | undefined => {
    if (!kinds.has(header)) kinds.set(header, kindOfHeader(header));
    return kinds.get(header);
  };
  return cellsOf(text).flatMap(({ start, end, header, rowHeader }) => {
    const kind = kindOf(header) ?? kindOf(rowHeader);
    if (!kind || warnsAgainst(header)) return [];
    const cell = text.slice(start, end);
    const token = tokenAt(cell, 0);
    const look = token && endsEntry(cell, token) ? lookOf(token.text, kind) : undefined;
    if (!token || !look) return [];
    const isInColumn = kindOf(header) !== undefined;
    const mayBeWord = token.quote === "`" || (/password/i.test(header) && /^[A-Za-z]{6,}$/.test(token.text));
    if (look === "words" && !(isInColumn && mayBeWord && !describesState(token.text))) return [];
    if (!isInColumn && wordsOf(header).some((word) => OTHER_NAMES.has(word) || ATTRIBUTES.has(word))) return [];
    return [findingOf(kind, { start: start + token.start, end: start + token.end })];
  });
}

function kindOfHeader(header: string): LabelKind | undefined {
  const words = wordsOf(header);
  if (words.length > 5 || words.some((word) => ATTRIBUTES.has(word) || /^(?:changed|reset|last)$/.test(word)))
    return undefined;
  return labelsIn(header)[0]?.kind;
}
