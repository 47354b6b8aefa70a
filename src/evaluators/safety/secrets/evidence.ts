import type { Label } from "./labels.ts";
import { leadUpTo, type Token } from "./tokens.ts";
import { isGenerated, isUnmistakable, lookOf } from "./value.ts";
import { BELONGING, describesState, FAILURE, isAdvice, isNearUserName, OTHER_NAMES } from "./wording.ts";

// The less a value looks like a secret, the more plainly its sentence must say that it is one.

/** What stands between a label and a token. */
export interface Approach {
  /** The words since the label, without links and fillers. */
  words: string[];
  /** The sign or word that leads straight to the token, if one does. */
  link: string | undefined;
}

const PLAIN_WORD = /^[A-Za-zÀ-žА-я][a-zß-žа-я]*$/;
const CLAUSE_GOES_ON = /^ (?!and |but |so |if |for |zurück|ge)[a-zß-žа-я\d]/i;

/** Whether a token is the secret that the label names. */
export function isValue(text: string, label: Label, token: Token, approach: Approach): boolean {
  const { words, link } = approach;
  if (link === undefined && !token.quote && PLAIN_WORD.test(token.text)) return false;
  const look = lookOf(token.text, label.kind);
  if (!look) return false;
  const isDirect = words.length === 0;
  const isSubject = isDirect || BELONGING.has(words[0] ?? "") || /^(?:code|number|\(.*)$/.test(words[0] ?? "");

  if (look === "random") {
    if (isUnmistakable(token.text)) return true;
    if (namesAnother(approach)) return false;
    if (label.kind !== "vague") return isDirect || link !== undefined || isGenerated(token.text);
    // In data, a plain `key` with a UUID or a hash is the id of a record.
    if (/key["']$/i.test(text.slice(label.start, label.end + 1)) && /^[\da-f-]+$/.test(token.text)) return false;
    return isDirect || (link !== undefined && (isSubject || isGenerated(token.text)));
  }

  const lead = leadUpTo(text, label.start);
  if (namesAnother(approach) || isAdvice(lead, words[0]) || words.some((word) => FAILURE.test(word))) return false;
  const endsClause = token.trailing !== "" || !CLAUSE_GOES_ON.test(text.slice(token.next, token.next + 8));
  if (look === "words" && link !== undefined) return isSubject && isChosenWord(text, label, token, link, endsClause);
  if (look === "words")
    return isDirect && /[^*_]/.test(token.quote) && /\b(?:with|using|use|enter) (?:the )?$/i.test(lead);

  const isSetOff = token.quote !== "" || endsClause;
  const isLong = token.text.length >= 6;
  if (look === "mixed") return link === undefined ? isDirect && isLong : isDirect || isSetOff || isWord(link);
  // Six digits after "PIN" are an Indian postcode, unless they are somebody's.
  if (label.kind === "pin" && (!isSubject || (token.text.length === 6 && !/\b(?:your|my)\b/i.test(lead)))) return false;
  if (isDirect) return isSetOff || isLong;
  return link !== undefined && isSetOff && (isSubject || (isLong && words.length <= 6) || link === "to");
}

function isWord(link: string): boolean {
  return /\p{L}/u.test(link);
}

/** Whether the nearest noun names another value, as in "I reset the password, and your ticket is …". */
function namesAnother({ words, link }: Approach): boolean {
  const noun = words.at(-1)?.replace("(", "") ?? "";
  if (!OTHER_NAMES.has(noun) || /^(?:code|number)$/.test(words.join())) return false;
  return link === undefined || !BELONGING.has(words[0] ?? "") || words.includes("and") || words.includes("with");
}

/** Whether plain words are the password itself, as in "the password is `swordfish`". */
function isChosenWord(text: string, label: Label, token: Token, link: string, endsClause: boolean): boolean {
  const value = token.text;
  if (/[^ -~À-žА-я]|^[A-Z]+_[A-Z_]+$/.test(value) || /^(?:→|->|from)$/.test(link)) return false;
  if (/^[a-z]+(?:-[a-z]+){3,}$/i.test(value) && !/\b(?:to|of|the|as|a|in|and|not)\b/i.test(value)) return true;
  if (isWord(link) && /^(?:[A-Z][a-z]+){3,}$|^[a-z]+(?:_[a-z]+){2,}$/.test(value)) return true;
  if (/[^*_]/.test(token.quote) && link !== "|") {
    if (!value.includes(" ")) return !describesState(value);
    // A quoted phrase after a sign is most often a form's message.
    const isMessage = /\b(?:too|not|must|is|least|characters)\b/.test(value) || value.split(" ").length > 8;
    return !isMessage && (isWord(link) || /\d/.test(value));
  }
  if (!/^[A-Za-zÀ-ž]+!?$/.test(value) || describesState(value)) return false;
  // Only English has a list of the words that describe a password.
  const isEnglish = /^pass(?:word|.?phrase|.?code)$/i.test(text.slice(label.start, label.end));
  const after = text.slice(token.end, token.end + 8);
  if (isWord(link))
    return isEnglish && /^(?:is|was)$/.test(link) && (token.quote !== "" || (endsClause && !/^ [a-z]/.test(after)));
  // A line of its own is a credential's. With a comma, or in camel case, it is a variable in code.
  const isSetting = /^[A-Z]+=$|^\.[a-z]+=$/.test(
    text.slice(label.start - Number(text[label.start - 1] === "."), token.start),
  );
  if ((link.includes("=") && !isSetting) || !/^[*`]*[ \r]*(?:[\n|]|$)/.test(after) || /^[a-z]+[A-Z]/.test(value))
    return false;
  // Among a table's headers, the next cell is another header.
  if (link === "|" && /[^|\s].*\|/.test(leadUpTo(text, label.start))) return false;
  const isAlone = isEnglish && link !== "|" && value.length >= 8 && text[label.end] !== "s";
  return isSetting || isAlone || isNearUserName(text, label);
}
