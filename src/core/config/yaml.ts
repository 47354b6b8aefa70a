import { isMap, isScalar, isSeq, LineCounter, parseAllDocuments, visit } from "yaml";
import { type Location, messageOf, ProofmarkError } from "../errors.ts";
import { unrounded } from "../util/long-integers.ts";
import type { Files } from "./files.ts";

interface Origin {
  at: Location;
  entries: Map<PropertyKey, { line: number; spelling?: string }>;
}

/** Kept beside the values, so that parsed YAML stays plain data and any code that holds a part can place it. */
const origins = new WeakMap<object, Origin>();

/** A parsed document as plain data, which can cross from one thread to another. */
export interface ReadYaml {
  value: unknown;
  found: Map<object, Origin>;
}

let longestText = Infinity;

/** Parsing is slow and never pauses, so a process that answers requests refuses what would hold it up. */
export function limitYaml(characters: number): void {
  longestText = characters;
}

/** What pasting from a chat or a web page leaves behind, which the parser's own message never names. */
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
  return adoptYaml(readYaml(text, file));
}

/** Gives the value, and from now on can place its parts. */
export function adoptYaml({ value, found }: ReadYaml): unknown {
  for (const [part, origin] of found) origins.set(part, origin);
  return value;
}

export function readYaml(text: string, file: string): ReadYaml {
  if (text.length > longestText) {
    const reason = `The service reads at most ${longestText.toLocaleString("en")} characters of such a file`;
    throw new ProofmarkError("too_large", reason, { at: { file }, hint: "Keep rows in CSV or JSONL, or split it." });
  }
  const found = new Map<object, Origin>();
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
  if (!document) return { value: null, found };

  if (/\d{16}/.test(text)) {
    visit(document, {
      Scalar(key, node) {
        if (key !== "key") node.value = unrounded(node.value, node.source);
      },
    });
  }

  const remember = (node: unknown, value: unknown): void => {
    if (!(isMap(node) || isSeq(node)) || typeof value !== "object" || value === null) return;
    const origin: Origin = { at: { file, line: lineAt(node.range?.[0]) }, entries: new Map() };
    found.set(value, origin);
    const note = (key: string | number, start: unknown, child: unknown): void => {
      const offset = (start as { range?: number[] } | null)?.range?.[0];
      if (origin.entries.has(key) && key !== "<<") refuse("Map keys must be unique", offset);
      // Both are valid YAML that drops part of what was typed: `{ expected: 1,450 }` and `expected: order #1042`.
      if (child === null) {
        refuse(`"${key}" stands alone after a comma`, offset, "Put text that holds a comma in quotes.");
      }
      if (isScalar(child) && child.type === "PLAIN" && /^\d/.test(child.comment ?? "")) {
        refuse(`"#${child.comment}" is read as a comment`, offset, "Put text that holds a # in quotes.");
      }
      origin.entries.set(key, { line: lineAt(offset), spelling: isScalar(child) ? child.source : undefined });
      remember(child, (value as Record<string, unknown>)[key]);
    };
    if (isMap(node)) for (const pair of node.items) note(String(pair.key), pair.key, pair.value);
    else for (const [index, item] of node.items.entries()) note(index, item, item);
  };
  try {
    const value: unknown = document.toJS();
    remember(document.contents, value);
    return { value, found };
  } catch (error) {
    if (error instanceof ProofmarkError) throw error;
    throw new ProofmarkError("invalid_yaml", messageOf(error), { at: { file } });
  }
}

/** Where a parsed mapping or list, or one entry of it, stands in its file. */
export function locate(container: unknown, key?: PropertyKey): Location | undefined {
  const origin = origins.get(container as object);
  const entry = key === undefined ? undefined : origin?.entries.get(key);
  return origin && entry ? { file: origin.at.file, line: entry.line } : origin?.at;
}

/** Lets `locate` and `spelling` answer for a copy of a parsed mapping or list as they do for the original. */
export function copyLocation<Copy extends object>(original: unknown, copy: Copy): Copy {
  const origin = origins.get(original as object);
  if (origin) origins.set(copy, origin);
  return copy;
}

/** A scalar entry as its author typed it: `007` and `1.10`, where YAML reads 7 and 1.1. */
export function spelling(container: object, key: PropertyKey): string {
  return origins.get(container)?.entries.get(key)?.spelling ?? String(Reflect.get(container, key));
}

/** How each number in a parsed value was typed. It tells `1.10` from `1.1`, which are the same value but not the same text. */
export function spellingsIn(value: unknown): string {
  if (typeof value !== "object" || value === null || !origins.has(value)) return "";
  const parts = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return parts
    .map(([key, part]) =>
      typeof part === "object" || typeof part === "string" ? spellingsIn(part) : ` ${spelling(value, key)}`,
    )
    .join("");
}
