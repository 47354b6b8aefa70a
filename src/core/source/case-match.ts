// One function often serves many cases, each with values of its own from a table or from a call of a factory.
// A case's hash should cover its own values alone, and those are recognised by the case's id or input written
// beside them.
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
export class EntryIndex {
  private readonly byText = new Map<string, Node[]>();
  /** Each text is filed under its rarest word, so that a large table is searched quickly. */
  private readonly byRarestWord: Map<string | undefined, string[]>;

  constructor(entries: Node[]) {
    for (const entry of entries) {
      // The key counts in a table such as `{ refund: "issue_refund" }`.
      const key = entry.type === "Property" ? keyOf(entry) : undefined;
      const values = descendantsOf(entry).filter((node) => node.parent?.key !== node);
      for (const text of new Set([key, ...values.map(textOf)])) {
        if (!text) continue;
        if (!this.byText.has(text)) this.byText.set(text, []);
        this.byText.get(text)?.push(entry);
      }
    }
    const counts = new Map<string, number>();
    for (const word of [...this.byText.keys()].flatMap(wordsOf)) counts.set(word, (counts.get(word) ?? 0) + 1);
    const byCount = (a: string, b: string): number => Number(counts.get(a)) - Number(counts.get(b));
    this.byRarestWord = Map.groupBy(this.byText.keys(), (text) => wordsOf(text).sort(byCount)[0]);
  }

  /** The entries that hold the most of the case's texts. Parts of texts count only if no entry holds a whole one. */
  matching(texts: CaseTexts): Node[] {
    const whole = texts.filter((text) => this.byText.has(text));
    const lengths = new Map<Node, number>();
    let longest = 0;
    for (const text of new Set(whole.length > 0 ? whole : texts.flatMap((each) => this.partsOf(each)))) {
      for (const entry of this.byText.get(text) ?? []) {
        const length = (lengths.get(entry) ?? 0) + text.length;
        lengths.set(entry, length);
        longest = Math.max(longest, length);
      }
    }
    return [...lengths.keys()].filter((entry) => lengths.get(entry) === longest);
  }

  /** The entries' texts that stand in this one as whole words, so that 1 is no part of "question 12". */
  private partsOf(text: string): string[] {
    const words = wordsOf(text);
    const spaced = ` ${words.join(" ")} `;
    const likely = [...new Set(words)].flatMap((word) => this.byRarestWord.get(word) ?? []);
    return likely.filter((part) => spaced.includes(` ${wordsOf(part).join(" ")} `));
  }
}

/** A number is a word of its own, as in the id `case12`, but not in a generated id. */
function wordsOf(text: string): string[] {
  return /^[\da-f]{16}(?:-\d+)?$/.test(text) ? [text] : (text.match(/\p{L}+|\p{N}+/gu) ?? []);
}
