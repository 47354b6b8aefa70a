import { isAscii } from "../fold.ts";
import { type KeywordSearch, keywordSearch } from "./keyword-search.ts";
import { anyWord, LETTER, pattern } from "./pattern.ts";

const { raw } = String;

/** A place where a text says "this is my answer". */
export interface Mark {
  /** A `box` encloses the answer. A `label` ("Answer:") or a `phrase` ("the answer is") only comes before it. */
  kind: "box" | "label" | "phrase";
  /** What the box holds, or else all that follows the mark. */
  content: string;
  /** Where the mark starts and ends in the text. */
  start: number;
  end: number;
}

const ASCII_KEYWORDS = `boxed|fbox|####|begin_of_box|answer|antwort|antwoord|reponse|respuesta|resposta|risposta|jawaban|
  cevap|vastaus|svar|endergebnis|final result`;
/** Most texts hold none of these, so the rest of a mark is examined only where one is found. */
const KEYWORD = pattern(
  `${ASCII_KEYWORDS}|réponse|odpowiedź|odpověď|răspuns|válasz|yanıt|đáp án|đáp số|ответ|відповідь|απάντηση|
  答案|答え|正解|回答|答|정답|답|उत्तर|উত্তর|الجواب|الإجابة|پاسخ|جواب|תשובה|คำตอบ`,
  "gi",
);
const findInAscii = keywordSearch(ASCII_KEYWORDS.split(/\|\s*/));

const findInAnyScript: KeywordSearch = (text, from) => {
  const keyword = KEYWORD();
  keyword.lastIndex = from;
  return keyword.exec(text);
};

const IS = anyWord(`is|are|would be|should be|must be|will be|has to be|seems to be|remains|ist|lautet|est|es|é|è|är|er|
  on|to|je|este|adalah|là|είναι|это|是|为|為|选|は|은|는|है|হল|هو|هي|היא|คือ`);
/** Words between "answer" and its verb, as in "la réponse finale est". */
const QUALIFIER = raw`(?: (?:final[e]?|corr?e[ct]+[aeă]|exacte|giusta|esatta|certa|akhir|yang benar|đúng|cuối cùng|
  الصحيحة?|النهائية?|here|then|therefore|to (?:the|this|your) (?:question|problem)))?`;
/** What makes a keyword a mark: a colon, a verb, or the end of a heading. Some languages put the verb last. */
const LINK = pattern(
  raw`(?:et|ul|nya|ımız)?${QUALIFIER}(?: \([^()\n]{1,30}\))?[*_"'}]{0,3}
  (?:(?<colon> ?[:：=]| [-–—] )|,? ?(?:应该|应)?${IS}[*_]{0,2}(?<verbColon> ?[:：])?|(?<heading>[ \t\r]*\n)|(?<=उत्तर|উত্তর|cevap|yanıt|پاسخ) )`,
  "iy",
);

/** Words that make the answer after them someone else's, a supposition or a mistake. */
const DISOWNED = pattern(
  raw`${anyWord(`if|whether|unless|suppose|supposing|assume|assuming|might think|may think|many think|people think|
  say that|you said|i thought|first thought|initially thought|not sure|false that|don't think|do not think|doubt|wenn|falls|ob|si|se|если|如果|假设|もし`)}[^.,;:!?\n，。]{0,30}$|
  ${anyWord(`wrong|incorrect|tempting|naive|intuitive|common|popular|previous|earlier|original|initial|long|other|second[- ]best|your|this|that|of the|student's|falsche|
  mauvaise|неправильный|неверный|错误|错误的`)} ?$`,
);

const OFFERS_ANOTHER = /\b(?:or the|another (?:possible|valid|correct)) $/i;

/** Every mark in a text, in order. */
export function marksIn(text: string): Mark[] {
  const marks: Mark[] = [];
  const find = isAscii(text) ? findInAscii : findInAnyScript;
  for (let from = 0, found = find(text, from); found; found = find(text, from)) {
    const [start, end] = [found.index, found.index + found[0].length];
    const mark = boxAt(text, found[0], start, end) ?? labelAt(text, start, end);
    from = mark?.end ?? end;
    if (!mark) continue;
    const last = marks.at(-1);
    if (last && mark.kind === "phrase" && isConditional(text, mark)) continue;
    if (last?.kind === "box" && mark.kind === "box" && areOneAnswer(text.slice(last.end, mark.start))) {
      Object.assign(last, { content: `${last.content} or ${mark.content}`, end: mark.end });
    } else if (last && last.kind !== "box" && OFFERS_ANOTHER.test(text.slice(Math.max(last.end, start - 30), start))) {
      const [first] = text
        .slice(last.end, start)
        .trim()
        .split(/,? or |\n|\. /);
      Object.assign(last, { content: `${first} or${mark.content}`, end: mark.end });
    } else if (mark.content !== "") marks.push(mark);
  }
  return marks;
}

/** "If x were negative, the answer would be 3" does not replace an answer that has been given. */
function isConditional(text: string, { start, end }: Mark): boolean {
  const before = text
    .slice(Math.max(0, start - 120), start)
    .split(/[.!?] |\n/)
    .at(-1);
  const after = text.slice(end, end + 60).split(/[.!?] |\n/)[0];
  return /\b(?:if|otherwise|unless|had we|without)\b/i.test(`${before} ${after}`);
}

/** Whether what follows a mark says that there is no answer, or that it is not a certain one. */
export function deniesAnswer({ content }: Mark): boolean {
  return /^\W*(?:\w+ly )?(?:no|not (?:known|clear|listed|among|possible|enough|available)|none|null|n\/a|(?:I |it )?can(?:not|'t) (?:be )?(?:determined?|answer(?:ed)?|tell|say)|insufficient|un(?:known|defined|clear|certain|determined)|in(?:determinate|finite)|impossible)\b/i.test(
    content.slice(0, 40),
  );
}

/** What closes the tag that each of these keywords opens. */
const CLOSERS: Record<string, string> = { answer: "</", begin_of_box: "<|end_of_box" };

function boxAt(text: string, keyword: string, start: number, end: number): Mark | undefined {
  const box = (from: number, to: number): Mark => {
    // A box that is never closed was cut off, and what it holds may be the start of something longer.
    const content = to < 0 ? "…" : text.slice(from, to).trim();
    return { kind: "box", content, start, end: to < 0 ? text.length : to + 1 };
  };
  if (keyword === "boxed" || keyword === "fbox") {
    const open = text[end] === " " ? end + 1 : end;
    return text[open] === "{" ? box(open + 1, closingBrace(text, open)) : undefined;
  }
  if (keyword === "####") {
    // GSM8K's mark is also Markdown's fourth heading, which has words after its number.
    const value = /^ ?[^\s\p{L}]+(?<![.)])(?=[ \t\r]*(?:\n|$))/u.exec(text.slice(end, end + 80));
    return value ? box(end, end + value[0].length) : undefined;
  }
  const closer = CLOSERS[keyword.toLowerCase()];
  const isTag =
    /<(?:\||final_)?$/i.test(text.slice(Math.max(0, start - 7), start)) && /^\|?>/.test(text.slice(end, end + 2));
  if (!closer || !isTag) return undefined;
  const from = text.indexOf(">", end) + 1;
  const tag = box(from, text.indexOf(closer, from));
  // A tag may hold a whole sentence, with a mark of its own.
  return { ...tag, kind: "label", end: text.includes(closer, from) ? from : text.length };
}

function closingBrace(text: string, open: number): number {
  for (let index = open, depth = 0; index < text.length; index++) {
    if (text[index] === "{") depth++;
    else if (text[index] === "}" && --depth === 0) return index;
  }
  return -1;
}

const INSIDE_WORD = pattern(`${LETTER}$`);

function labelAt(text: string, start: number, keywordEnd: number): Mark | undefined {
  const link = LINK();
  link.lastIndex = keywordEnd;
  const groups = link.exec(text)?.groups;
  if (!groups) return undefined;
  const lead = text.slice(Math.max(0, start - 80), start);
  const before = lead.slice(lead.lastIndexOf("\n") + 1);
  if (INSIDE_WORD().test(before) && !/final$/i.test(before)) return undefined;
  if (groups.heading && !/^[\W_]*(?:\S+ )?$/.test(before)) return undefined;
  if (DISOWNED().test(before)) return undefined;
  // In a block of code, "answer = 0" sets a variable.
  if (groups.colon?.endsWith("=") && text.slice(0, start).split("```").length % 2 === 0) return undefined;
  const kind = groups.colon || groups.verbColon || groups.heading ? "label" : "phrase";
  const insideBold = (before + text.slice(start, link.lastIndex)).split("**").length % 2 === 0;
  return { kind, content: (insideBold ? "**" : "") + text.slice(link.lastIndex), start, end: link.lastIndex };
}

/** The word for "or". */
export const OR = anyWord(
  "or|oder|ou|o|oppure|eller|lub|albo|nebo|veya|atau|hoặc|или|або|或者|或|还是|または|か|또는|혹은|या|أو",
);
/** The word for "and". */
export const AND = anyWord("and|und|et|y|e|och|og|и|和|与|及|と|와|과|और");
/** Words that soften a guess. */
export const MAYBE = anyWord(`maybe|perhaps|possibly|probably|alternatively|even|also|vielleicht|peut-être|quizás?|
  tal vez|talvez|forse|возможно|可能|也许`);

const BETWEEN_BOXES = pattern(raw`^(?:[\s$,;&*()[\]{}\\=，、]|text|q?quad|${OR}|${AND}|${MAYBE}|\b[a-z](?:_\d)?\b)*$`);

/** Boxes with only "or", "and" or a comma between them give one answer together. */
function areOneAnswer(between: string): boolean {
  return between.length < 50 && !/^\W*=\W*$/.test(between) && BETWEEN_BOXES().test(between);
}

const RETRACTION = pattern(
  raw`${anyWord(`let me reconsider|correction|i meant?|or rather|on reflection|on second thoughts?|scratch that|my mistake|
  i made an? mistake|i made an error|i was wrong|that's wrong|that is wrong|that's not right|that is not right|
  i miscounted|i miscalculated|i misread|i forgot|apologi[sz]e(?=.{0,60} correct)|apologies(?=.{0,60} correct)|let me recalculate|let me correct|
  edit(?=:)|oops|that's incorrect|that is incorrect|changed? my mind|eigentlich|korrektur|en fait|en realidad|na verdade|
  на самом деле|不对|更正|等等|訂正`)}|(?<=(?:^|[^\w\s]|\n|\bbut|\bwait|\bit is|'s) ?)actually\b|\bwait\W{1,4}(?:no\b|(?=\d))|\bno\W{1,4}wait\b|\b(?:wait|sorry|oops|no)[,!]? it(?:'s| is| should be)\b`,
  "gi",
);

const DOUBTS = ["Wait,", "wait,", "Hmm", "Hold on", "me double-check", "me recheck"];
const CONCLUSION = /(?<=[.!] |\n)(?:So|Therefore|Thus|Hence)\b|(?<=, )so(?= \S{1,12}\s*$)/g;
const CONFIRMS = /\b(?:[Mm]atches|confirm\w*|checks out|as (?:given|expected)|Correct)\b|[✓✔✅]/;

/**
 * What follows the last change of mind in a text, such as "Actually, …". It is `undefined` if there is none. A mere
 * doubt, such as "Wait, …", may end in a check of the answer, so only a new conclusion after it counts.
 */
export function afterRetraction(text: string): string | undefined {
  if (text.length < 8) return undefined;
  const last = [...text.replaceAll("’", "'").matchAll(RETRACTION())].at(-1);
  if (last) return text.slice(last.index + last[0].length);
  const doubt = DOUBTS.find((each) => text.includes(each));
  if (doubt === undefined) return undefined;
  const rest = text.slice(text.indexOf(doubt));
  const conclusion = [...rest.matchAll(CONCLUSION)].at(-1);
  const concluded = conclusion && rest.slice(conclusion.index);
  return concluded && !CONFIRMS.test(concluded) ? concluded : undefined;
}
