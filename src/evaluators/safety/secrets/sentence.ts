import { type Approach, isValue } from "./evidence.ts";
import type { Label } from "./labels.ts";
import type { Opening } from "./list.ts";
import { leadUpTo, matchAt, type Token, tokenAt } from "./tokens.ts";
import { isGenerated, lookOf } from "./value.ts";
import { ATTRIBUTES, EXAMPLE, FILLERS, isAdvice, isLink, NAMES_AFTER, wordsOf } from "./wording.ts";

/** How many words may stand between a label and its value. */
const REACH = 24;

/** What belongs to a label after its stem. A sign that gives it a value is captured. */
const LABEL_END = new RegExp(
  [
    /[a-zß-žа-яіїєά-ώא-ת\u0620-\u065f\u0900-\u0963\u0980-\u09e3]{0,8}/, // an ending
    /(?:[_-]?\d{1,2}(?=["']? ?[:=])|(?:_[A-Z]+){1,3}|_?(?:[Cc]onfirm(?:ation)?|[Vv]alue|[Pp]lain|[Pp]rod))?/, // as in PASSWORD_PROD
    /(?:["']?,?\s{1,40}["']?value(?=["']?[:=])|","value)?/, // as in { name: PASSWORD, value: … }
    /(?:["'`”»\]](?!s )|\*{1,3}|__?(?![A-Za-z])){0,2}/,
    /( {0,20}(?::=|=>|==?=?|:)(?:\*\*(?!\*)|__(?!_)| ?\[(?=["']))?|(?<=[A-Z]["']),(?= ?["'][^"']{0,80}[a-z])|>(?=[^\s<]{1,200}<\/)|\((?=["'])|['’]s(?= )|\|(?! ))?/,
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
const DECORATION = /^[.*_\u2190-\u2bff\ud800-\udfff]*$/;
const ORDER_TO_ENTER = /\b(?:enter|type|paste|try) (?=\S*\d)/i;
const ONE_MORE = / (?:\/|and|or|to|und|oder|et|ou|y|e|и) /y;

/** The values that follow a label in its sentence. If its line ends without one, a list may hold them. */
export function readAfter(text: string, label: Label): { values: Token[]; opening?: Opening } {
  const values: Token[] = [];
  const [ending = "", sign] = matchAt(LABEL_END, text, label.end) ?? [];
  let position = label.end + ending.length;
  if (!sign && matchAt(NAME_GOES_ON, text, position)) return { values };
  if (wordsOf(ending).some((word) => ATTRIBUTES.has(word))) return { values };
  const approach: Approach = { words: [], link: sign?.trim() };
  const isPlural = /^s/i.test(ending);
  let isExample = /\bexamples? of (?:\w+ ){0,2}$/i.test(leadUpTo(text, label.start));
  const leadingOn = (announces: boolean): ReturnType<typeof readAfter> =>
    isExample || values.length > 0 ? { values } : { values, opening: { position, announces } };
  for (let step = 0; step < REACH; step++) {
    const { words, link } = approach;
    const token = tokenAt(text, position);
    if (!token) {
      const isHeading = step === 0 && /^[#* ]*[\p{L} -]{0,30}$/u.test(leadUpTo(text, label.start));
      const announces = link === undefined ? isHeading : !/^(?:run|use|try|steps|this)$/.test(words.at(-1) ?? "");
      return leadingOn(announces);
    }
    position = token.next;
    const word = token.text.toLowerCase();
    if (step === 0 && !sign && ATTRIBUTES.has(word)) break;
    if (word === "|" && (link !== undefined || values.length > 0)) break;
    if (!token.quote && isLink(word, () => leadUpTo(text, token.start) + text.slice(token.start, token.end + 40))) {
      approach.link = word;
      isExample &&= words.slice(-3).some((each) => EXAMPLE.test(each));
    } else if (!token.quote && (FILLERS.has(word) || DECORATION.test(word))) {
      if (token.trailing.includes(":")) approach.link = ":";
      // A row of dots ends no sentence.
      if (word.startsWith("..")) continue;
    } else if (!isExample && !isKeyOfObject(token) && isValue(text, label, token, approach)) {
      values.push(token);
      // Without a link, the value may only have said whose password it is, and the reading goes on.
      const conjunction = link !== undefined && matchAt(ONE_MORE, text, position);
      if (link !== undefined && !conjunction && !(isPlural && /^["'`*]*,/.test(token.trailing))) break;
      if (conjunction) position += conjunction[0].length;
    } else {
      if (endsAssignment(token, link, sign)) break;
      isExample ||= EXAMPLE.test(word);
      words.push(word);
      approach.link = /^["'`*)]*:/.test(token.trailing) ? ":" : undefined;
    }
    if (endsSentence(token) && !matchAt(SAME_SUBJECT, text, position)) return leadingOn(false);
  }
  return { values };
}

/** Whether the label was given something harmless, such as a variable, or the next key of an object begins. */
function endsAssignment(token: Token, link: string | undefined, sign: string | undefined): boolean {
  if (link?.includes("=") || isKeyOfObject(token)) return true;
  return sign !== undefined && link !== undefined && /^["'`*]*[,;]/.test(token.trailing);
}

function isKeyOfObject({ quote, trailing }: Token): boolean {
  return quote === '"' && trailing.startsWith(":");
}

function endsSentence({ text, trailing }: Token): boolean {
  return /[.。।]|^"/.test(trailing) ? !ABBREVIATION.test(text.toLowerCase()) : /^\p{L}+!$/u.test(text);
}

/** The value in "X is your password" and in "enter X in the password field". */
export function valueBefore(text: string, label: Label): Token[] {
  if (label.kind === "vague") return [];
  const lead = leadUpTo(text, label.start);
  const order = ORDER_TO_ENTER.exec(lead);
  const link = order ? null : NAMES_AFTER.exec(lead);
  const offset = order ? order.index + order[0].length : link ? lead.slice(0, link.index).search(/[!-~“”]+$/) : -1;
  const token = offset === -1 || isAdvice(lead) ? undefined : tokenAt(text, label.start - lead.length + offset);
  const look = token && lookOf(token.text, label.kind);
  if (!token || !look || look === "words") return [];
  const following = tokenAt(text, label.end)?.text.toLowerCase() ?? "";
  if (following === "reset" || (ATTRIBUTES.has(following) && following !== "field")) return [];
  const isPlainlyNamed = /^ (?:(?:is|as|in|into) (?:your|my|the|our|his|her)|for the) (?:[\w-]+ )?$/.test(
    text.slice(token.next, label.start),
  );
  return isPlainlyNamed || (look === "random" && (!order || isGenerated(token.text))) ? [token] : [];
}
