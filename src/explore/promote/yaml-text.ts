import { Document, isCollection, isMap, isPair, isSeq, type Node, parseDocument, visit } from "yaml";
import { ProofmarkError } from "../../core/errors.ts";
import { toJson } from "../../core/util/long-integers.ts";

const MAX_INLINE_LENGTH = 150;

/** Writes YAML that is easy to review. It has no anchors and no folded text, and each short check is on one line. */
export function toYaml(value: object): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Pair(_, { key, value: list }) {
      if (!isSeq(list)) return;
      if (String(key) === "tags") list.flow = true;
      if (!["evaluators", "metrics", "tools"].includes(String(key))) return;
      for (const item of list.items) if (isMap(item)) item.flow = String(item).length < MAX_INLINE_LENGTH;
    },
  });
  return document.toString({ lineWidth: 0 });
}

/**
 * Adds items to the list, or keys to the mapping, at `path`. It inserts text, because printing the document would
 * reformat the rest.
 */
export function appendTo(text: string, path: string[], addition: object): string {
  const collection = parseDocument(text).getIn(path, true);
  if (!isCollection(collection) || !collection.range) {
    throw new ProofmarkError("cannot_merge", `${path.join(".")} is not written out in place`);
  }
  const [start, end] = collection.range;
  const insert = (at: number, more: string): string => text.slice(0, at) + more + text.slice(at);
  if (collection.flow) {
    const last = collection.items.at(-1);
    const after = ((isPair(last) ? last.value : last) as Node | undefined)?.range?.[1];
    const items = toJson(addition).slice(1, -1);
    return after === undefined ? insert(start + 1, items) : insert(after, `, ${items}`);
  }
  const indent = " ".repeat(start - text.lastIndexOf("\n", start - 1) - 1);
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const lines = toYaml(addition)
    .replace(/(?<=^|\n)(?=[^\n])/g, indent)
    .replaceAll("\n", newline);
  const lineEnd = text.indexOf("\n", end - 1);
  return lineEnd < 0 ? text + newline + lines : insert(lineEnd + 1, lines);
}
