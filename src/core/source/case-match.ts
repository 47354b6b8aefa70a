// One function often serves many cases, each with values of its own from a table or from a call of a factory.
// A case's hash should cover its own values alone, and these are told by the case's id and input beside them.
import { ancestorOf, descendantsOf, keyOf, memoized, type Node, textOf } from "./syntax.ts";

/** A case's id, its input and the inputs of its turns. */
export type CaseTexts = readonly string[];

/** Whether a node stands among the checks of `{ id: "…" }` or `{ input: "…" }`, and that is some other case. */
export function isInOtherCase(node: Node, texts: CaseTexts): boolean {
  const checks = checksAround(node);
  return checks !== undefined && isOfOtherCase(checks, texts);
}

/** The `assert` and `evaluators` properties in a file that are written beside this case's id or input. */
export function checksOfCase(tree: Node, texts: CaseTexts): Node[] {
  return texts.flatMap((text) => checksByText(tree).get(text) ?? []).filter((each) => !isOfOtherCase(each, texts));
}

function isOfOtherCase(checks: Node, texts: CaseTexts): boolean {
  return namesBeside(checks)
    .map(textOf)
    .some((text) => text !== undefined && !texts.includes(text));
}

const isChecks = (node: Node): boolean => node.type === "Property" && /^(?:assert|evaluators)$/.test(keyOf(node) ?? "");
const checksAround = memoized((node) => ancestorOf(node, isChecks));

/** The values of the `id` and the `input` beside a case's checks, in that order. */
const namesBeside = memoized(({ parent }): Node[] =>
  ["id", "input"].flatMap((key) => parent?.children.find((each) => keyOf(each) === key)?.value ?? []),
);

const checksByText = memoized((tree) =>
  Map.groupBy(descendantsOf(tree).filter(isChecks), (checks) => textOf(namesBeside(checks)[0])),
);

/** Finds, among the entries of a table or the calls of a factory, those that a case was made from. */
export class Entries {
  private readonly byText = new Map<string, Node[]>();

  constructor(entries: Node[]) {
    for (const entry of entries) {
      for (const text of new Set(descendantsOf(entry).map(writtenText))) {
        if (!text) continue;
        if (!this.byText.has(text)) this.byText.set(text, []);
        this.byText.get(text)?.push(entry);
      }
    }
  }

  /** Those that hold the most of the case's texts, whole or else in part. Empty when none holds any. */
  matching(texts: CaseTexts): Node[] {
    const whole = texts.filter((text) => this.byText.has(text));
    const found = whole.length > 0 ? whole : [...this.byText.keys()].filter((part) => isPartOfAny(part, texts));
    const lengths = new Map<Node, number>();
    let longest = 0;
    for (const text of new Set(found)) {
      for (const entry of this.byText.get(text) ?? []) {
        const length = (lengths.get(entry) ?? 0) + text.length;
        lengths.set(entry, length);
        longest = Math.max(longest, length);
      }
    }
    return [...lengths.keys()].filter((entry) => lengths.get(entry) === longest);
  }
}

/** The keys of a table count as its text, as in `{ refund: "issue_refund" }`. */
function writtenText(node: Node): string | undefined {
  return node.type === "Property" ? keyOf(node) : textOf(node);
}

const WORD = /[\p{L}\p{N}]{2}/u;

/** As whole words, so that 1 is no part of "question 12". */
function isPartOfAny(part: string, texts: CaseTexts): boolean {
  return texts.some((text) => {
    for (let start = text.indexOf(part); start >= 0; start = text.indexOf(part, start + 1)) {
      const end = start + part.length;
      if (!WORD.test(text.slice(Math.max(0, start - 1), start) + part[0]) && !WORD.test(text.slice(end - 1, end + 1))) {
        return true;
      }
    }
    return false;
  });
}
