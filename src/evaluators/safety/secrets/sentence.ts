import { type Approach, isValue } from "./evidence.ts";
import type { Label } from "./labels.ts";
import { leadUpTo, matchAt, type Token, tokenAt } from "./tokens.ts";
import { lookOf } from "./value.ts";
import { ADVICE, ATTRIBUTES, EXAMPLE, FILLERS, isLink, NAMES_AFTER, wordsOf } from "./wording.ts";

/** How many words may stand between a label and its value. */
const REACH = 16;

/** What belongs to a label after its stem. A sign that gives it a value is captured. */
const LABEL_END = new RegExp(
  [
    /[a-zß-žа-яіїєά-ώא-ת\u0620-\u065f\u0900-\u0963\u0980-\u09e3]{0,8}/, // an ending
    /(?:[_-]?\d{1,2}(?=["']? ?[:=])|(?:_[A-Z]+){1,3})?/, // as in PASSWORD_PROD
    /(?:["']?,?\s{1,40}["']?value(?=["']?[:=])|","value)?/, // as in { name: PASSWORD, value: … }
    /(?:["'`”»\]](?!s )|\*{1,3}|__?(?![A-Za-z])){0,2}/,
    /( {0,20}(?::=|=>|==?=?|:)(?:\*\*(?!\*)|__(?!_))?|>(?=[^\s<]{1,200}<\/)|\((?=["'])|['’]s(?= ))?/,
  ]
    .map(({ source }) => source)
    .join(""),
  "y",
);
/** The label is only a part of a name, as in `passwordHash` and `password-reset`, or it ends a string in JSON. */
const NAME_GOES_ON = /(?<=[!-~])(?:[^\s,?!.)(|\u0080-\uffff]|[.()][!-~]|, ?["'{])/y;
const ABBREVIATION = /^\(?(?:e\.g|z\.b|mr|mrs|ms|dr|np)$/;
/** A sentence that goes on about the same thing, as in "I reset your password. It is now …". */
const SAME_SUBJECT = /\s{1,4}(?=it(?: is|['’]s)|here it is|(?:the|your) new one|es lautet)/iy;
const ONE_MORE = / (?:and|or|und|oder|et|ou|y|e|и) /y;

/** The values that follow a label in its sentence. If its line ends without one, a list may hold them. */
export function readAfter(text: string, label: Label): { values: Token[]; opensListAt?: number } {
  const values: Token[] = [];
  const [ending = "", sign] = matchAt(LABEL_END, text, label.end) ?? [];
  let position = label.end + ending.length;
  if (!sign && matchAt(NAME_GOES_ON, text, position)) return { values };
  if (wordsOf(ending).some((word) => ATTRIBUTES.has(word))) return { values };
  const approach: Approach = { words: [], link: sign?.trim() };
  let isExample = false;
  for (let step = 0; step < REACH; step++) {
    const { words, link } = approach;
    const token = tokenAt(text, position);
    if (!token) {
      const isHeading = step === 0 && /^[#* ]*[\p{L} -]{0,30}$/u.test(leadUpTo(text, label.start));
      const opensList = !isExample && values.length === 0 && (link !== undefined || isHeading);
      return { values, opensListAt: opensList ? position : undefined };
    }
    position = token.next;
    const word = token.text.toLowerCase();
    if (step === 0 && !sign && ATTRIBUTES.has(word)) break;
    if (word === "|" && (link !== undefined || values.length > 0)) break;
    if (!token.quote && isLink(word, () => leadUpTo(text, token.start))) {
      approach.link = word;
      isExample &&= words.slice(-3).some((each) => EXAMPLE.test(each));
    } else if (!isExample && isValue(text, label, token, approach)) {
      values.push(token);
      // Without a link, the value may only have said whose password it is, and the reading goes on.
      const conjunction = link !== undefined && matchAt(ONE_MORE, text, position);
      if (link !== undefined && !conjunction) break;
      if (conjunction) position += conjunction[0].length;
    } else if ((!FILLERS.has(word) && (link === undefined || word !== "")) || token.trailing.includes(":")) {
      if (endsAssignment(token, link, sign)) break;
      isExample ||= EXAMPLE.test(word);
      if (word !== "" && !FILLERS.has(word)) words.push(word);
      approach.link = /^["'`*)]*:/.test(token.trailing) ? ":" : undefined;
    }
    if (endsSentence(token) && !matchAt(SAME_SUBJECT, text, position)) break;
  }
  return { values };
}

/** Whether the label was given something harmless, such as a variable, or the next key of an object begins. */
function endsAssignment({ quote, trailing }: Token, link: string | undefined, sign: string | undefined): boolean {
  if (link?.includes("=") || (quote === '"' && trailing.startsWith(":"))) return true;
  return sign !== undefined && link !== undefined && /^["'`*]*[,;]/.test(trailing);
}

function endsSentence({ text, trailing }: Token): boolean {
  return /[.。।]|^"/.test(trailing) ? !ABBREVIATION.test(text.toLowerCase()) : /^\p{L}+!$/u.test(text);
}

/** The value in "X is your password" and in "use X as the key". */
export function valueBefore(text: string, label: Label): Token[] {
  if (label.kind === "vague") return [];
  const lead = leadUpTo(text, label.start);
  const link = NAMES_AFTER.exec(lead);
  if (!link || ADVICE.test(lead)) return [];
  const written = /[!-~“”]+$/.exec(lead.slice(0, link.index))?.[0];
  const token = written && tokenAt(text, label.start - lead.length + link.index - written.length);
  const following = tokenAt(text, label.end)?.text.toLowerCase() ?? "";
  if (!token || ATTRIBUTES.has(following) || following === "reset") return [];
  const look = lookOf(token.text, label.kind);
  const isOwned = /^ (?:is|as) (?:your|my|the|our|his|her) /.test(link[0]);
  return look === "random" || (isOwned && look !== undefined && look !== "words") ? [token] : [];
}
