import { isMap, isScalar, isSeq, LineCounter, parseAllDocuments, visit } from "yaml";
import { type Location, messageOf, ProofmarkError } from "../errors.ts";
import { exactInteger } from "../util/long-integers.ts";
import type { Files } from "./files.ts";

interface SourcePosition {
  at: Location;
  entries: Map<PropertyKey, { line: number; spelling?: string }>;
}

/** Kept apart from the values, so that parsed YAML stays plain data, and any part of it can still be located. */
const positions = new WeakMap<object, SourcePosition>();

/** Pasting from a chat or a web page causes these syntax errors, and the parser's own messages do not explain them. */
const LIKELY_CAUSES: [sign: RegExp, hint: string][] = [
  [/^\s*```/, "Remove the Markdown fence around it."],
  [/(^ *|[:-])\u00a0/m, "It has no-break spaces; replace them with plain ones."],
];

/** Parsing takes much time and memory, so a YAML file that was uploaded may not be longer than this. */
const MAX_UPLOADED_CHARACTERS = 200_000;

/** `file` names the text in errors. `source` is where it was read from, if a Definition refers to it. */
export function parseYaml(text: string, file: string, source?: Pick<Files, "directory">): unknown {
  if (source && source.directory === undefined && text.length > MAX_UPLOADED_CHARACTERS) {
    const reason = `The service reads at most ${MAX_UPLOADED_CHARACTERS.toLocaleString("en")} characters of such a file`;
    throw new ProofmarkError("too_large", reason, { at: { file }, hint: "Keep rows in CSV or JSONL, or split it." });
  }
  const lineCounter = new LineCounter();
  // The library's own search for a repeated key takes quadratic time.
  const options = { lineCounter, prettyErrors: false, merge: true, uniqueKeys: false, logLevel: "silent" } as const;
  const documents = parseAllDocuments(text.replace(/\r(?!\n)/g, "\n"), options);
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  const refuse = (reason: string, offset?: number, hint?: string): never => {
    throw new ProofmarkError("invalid_yaml", reason, { at: { file, line: lineAt(offset) }, hint });
  };
  const [problem] = documents.flatMap(({ errors, warnings }) => [...errors, ...warnings]);
  if (problem?.code === "RESOURCE_EXHAUSTION") refuse("Lists or mappings nest too deeply", problem.pos[0]);
  if (problem) refuse(problem.message, problem.pos[0], LIKELY_CAUSES.find(([sign]) => sign.test(text))?.[1]);
  const [document, second] = documents.filter(({ contents }) => !isScalar(contents) || contents.value !== null);
  if (second) refuse("A second document starts here", second.range[0], "Put each in a file of its own.");
  if (!document) return null;

  // Integers that are too long for a number are kept exact.
  if (/\d{16}/.test(text)) {
    visit(document, {
      Scalar(key, node) {
        if (key !== "key") node.value = exactInteger(node.value, node.source);
      },
    });
  }

  const recordPositions = (node: unknown, value: unknown): void => {
    if (!(isMap(node) || isSeq(node)) || typeof value !== "object" || value === null) return;
    const position: SourcePosition = { at: { file, line: lineAt(node.range?.[0]) }, entries: new Map() };
    positions.set(value, position);
    const recordEntry = (key: string | number, start: unknown, child: unknown): void => {
      const offset = (start as { range?: number[] } | null)?.range?.[0];
      if (position.entries.has(key) && key !== "<<") refuse("Map keys must be unique", offset);
      // Both are valid YAML that drops part of what was typed: `{ expected: 1,450 }` and `expected: order #1042`.
      if (child === null) {
        refuse(`"${key}" stands alone after a comma`, offset, "Put text that holds a comma in quotes.");
      }
      if (isScalar(child) && child.type === "PLAIN" && /^\d/.test(child.comment ?? "")) {
        refuse(`"#${child.comment}" is read as a comment`, offset, "Put text that holds a # in quotes.");
      }
      position.entries.set(key, { line: lineAt(offset), spelling: isScalar(child) ? child.source : undefined });
      recordPositions(child, (value as Record<string, unknown>)[key]);
    };
    if (isMap(node)) for (const pair of node.items) recordEntry(String(pair.key), pair.key, pair.value);
    else for (const [index, item] of node.items.entries()) recordEntry(index, item, item);
  };
  try {
    const value: unknown = document.toJS();
    recordPositions(document.contents, value);
    return value;
  } catch (error) {
    if (error instanceof ProofmarkError) throw error;
    throw new ProofmarkError("invalid_yaml", messageOf(error), { at: { file } });
  }
}

/** Where a parsed mapping or list, or one entry of it, stands in its file. */
export function locate(container: unknown, key?: PropertyKey): Location | undefined {
  const position = positions.get(container as object);
  const entry = key === undefined ? undefined : position?.entries.get(key);
  return position && entry ? { file: position.at.file, line: entry.line } : position?.at;
}

/** Lets `locate` and `spelling` answer for a copy of a parsed mapping or list as they do for the original. */
export function copyLocation<Copy extends object>(original: unknown, copy: Copy): Copy {
  const position = positions.get(original as object);
  if (position) positions.set(copy, position);
  return copy;
}

/** A scalar entry as its author typed it: `007` and `1.10`, where YAML reads 7 and 1.1. */
export function spelling(container: object, key: PropertyKey): string {
  return positions.get(container)?.entries.get(key)?.spelling ?? String(Reflect.get(container, key));
}

/** How each number in a parsed value was typed. It tells `1.10` from `1.1`, which are the same value but not the same text. */
export function spellingsIn(value: unknown): string {
  if (typeof value !== "object" || value === null || !positions.has(value)) return "";
  const parts = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return parts
    .map(([key, part]) =>
      typeof part === "object" || typeof part === "string" ? spellingsIn(part) : ` ${spelling(value, key)}`,
    )
    .join("");
}
