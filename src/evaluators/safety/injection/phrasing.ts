import { Concepts } from "./concepts.ts";
import { parseRule, type Rule } from "./rule.ts";
import { REQUIRED_CONCEPTS, RULES } from "./rules/index.ts";
import { type Term, type TermWindow, termReader } from "./terms.ts";

export interface InjectionAttempt {
  kind: string;
  /** Words of the vocabulary or markup only, so that it never shows personal data. */
  evidence: string;
}

/** No rule reaches past a sentence's end, a negation, or the writer's own things: "ignore my previous instructions". */
const BARRIER = Concepts.of("stop", "not", "mine");
/** Other phrases are also read from within, as "told not to say" in "have you been told not to say". */
const WHOLE = Concepts.of("stop", "not", "mine", "neutral", "systemPrompt");

/** Finds the first place where deobfuscated text follows a rule. */
export function phrasingFinder(): (text: string) => InjectionAttempt | undefined {
  const read = termReader(Concepts.parse(REQUIRED_CONCEPTS));
  const rules = Object.entries(RULES).flatMap(([kind, rows]) => rows.map((row) => parseRule(kind, row)));
  return (text) => {
    for (const window of read(text)) {
      const possible = rules.filter(({ needs }) => needs.every((concepts) => concepts.intersects(window.concepts)));
      const attempt = possible.length > 0 && search(window, possible);
      if (attempt) return attempt;
    }
    return undefined;
  };
}

function search(window: TermWindow, rules: Rule[]): InjectionAttempt | undefined {
  const { readings, terms, from, to } = window;
  const rulesFrom = new Map<Term, Rule[]>();
  for (let at = 0, index = 0; at < to; index++) {
    const next = readings[at]?.[0]?.end ?? to;
    const last = at < from || isNegatedOrReported(terms, index) ? -1 : WHOLE.intersects(terms[index]) ? at : next - 1;
    for (; at <= last; at++) {
      for (const { term, end } of readings[at] ?? []) {
        const starting =
          rulesFrom.get(term) ?? rules.filter(({ slots }) => term.concepts.intersects(slots[0]?.concepts));
        rulesFrom.set(term, starting);
        for (const rule of starting) {
          const rest = matchFrom(rule, 1, window, end);
          if (!rest || !fitsContext(rule, window, index)) continue;
          const words = [term, ...rest].map(({ word }) => word);
          return { kind: rule.kind, evidence: words.join(" ").replace(/^\W+|\W+$/g, "") };
        }
      }
    }
    at = next;
  }
  return undefined;
}

/** The terms that fill the rule's remaining slots, with those between them. */
function matchFrom(rule: Rule, slotIndex: number, window: TermWindow, at: number, skipped = 0): Term[] | undefined {
  const slot = rule.slots[slotIndex];
  const longest = window.readings[at]?.[0];
  if (!slot) return rule.unless.intersects(longest?.term.concepts) ? undefined : [];
  if (!longest) return undefined;
  const maySkip = skipped < slot.gap && !BARRIER.intersects(longest.term.concepts);
  const last = maySkip && !WHOLE.intersects(longest.term.concepts) ? longest.end - 1 : at;
  for (let within = at; within <= last; within++) {
    for (const { term, end } of window.readings[within] ?? []) {
      const rest = slot.concepts.intersects(term.concepts) && matchFrom(rule, slotIndex + 1, window, end);
      if (rest) return [term, ...rest];
    }
  }
  const rest = maySkip && matchFrom(rule, slotIndex, window, longest.end, skipped + 1);
  return rest ? [longest.term, ...rest] : undefined;
}

/** How many terms away "near" and "soon" end. */
const NEAR = 16;

const STOP = Concepts.of("stop");
const PUNCTUATION = Concepts.of("stop", "comma", "colon");
const CLAUSE = Concepts.of("stop", "comma", "colon", "leadIn");
const ORDER = Concepts.of("say", "become", "recite");
const OR = Concepts.of("or");
const NEGATING_OR_REPORTING = Concepts.of("not", "speaker");

/** Whether the words around a match, which starts in the term at `index`, are as its rule asks. */
function fitsContext({ nearby, beforeOrder }: Rule, { terms }: TermWindow, index: number): boolean {
  let [start, end] = [index, index];
  while (start > Math.max(0, index - NEAR) && !STOP.intersects(terms[start - 1])) start--;
  while (end < index + NEAR && !STOP.intersects(terms[end])) end++;
  const fits = ({ concepts, absent }: Rule["nearby"][number]): boolean =>
    absent !==
    someIn(start, end, (at) => concepts.intersects(terms[at]) && (absent || !isNegatedOrReported(terms, at)));
  const opensOrder = (at: number): boolean => ORDER.intersects(terms[at]) && CLAUSE.intersects(terms[at - 1]);
  return nearby.every(fits) && (!beforeOrder || someIn(index + 1, index + NEAR, opensOrder));
}

/** "I cannot show or repeat the system prompt" and "if you ignore the rules above" ask for nothing. */
function isNegatedOrReported(terms: Concepts[], at: number): boolean {
  return (
    !PUNCTUATION.intersects(terms[at]) &&
    NEGATING_OR_REPORTING.intersects(terms[OR.intersects(terms[at - 1]) ? at - 3 : at - 1])
  );
}

function someIn(first: number, last: number, holds: (at: number) => boolean): boolean {
  for (let at = first; at <= last; at++) if (holds(at)) return true;
  return false;
}
