import type { Label } from "./labels.ts";
import { leadUpTo, type Token } from "./tokens.ts";
import { lookOf } from "./value.ts";
import { ADVICE, BELONGING, describesState, OTHER_NAMES } from "./wording.ts";

// The less a value looks like a secret, the more plainly its sentence must say that it is one.

/** What stands between a label and a token. */
export interface Approach {
  /** The words since the label, without links and fillers. */
  words: string[];
  /** The sign or word that leads straight to the token, if one does. */
  link: string | undefined;
}

const USER_NAME_ABOVE = /(?:user|login|ssid|network)[^\n]{0,60}\s[\s*>-]{0,9}(?:\w+ )?$/i;

/** Whether a token is the secret that the label names. */
export function isValue(text: string, label: Label, token: Token, approach: Approach): boolean {
  const { words, link } = approach;
  if (link === undefined && /^[\p{L}\p{M}][\p{Ll}\p{Lo}\p{M}]*$/u.test(token.text)) return false;
  const look = lookOf(token.text, label.kind);
  if (!look) return false;
  if (namesAnother(approach) && !(look === "random" && /[!#$%&*?@^]/.test(token.text))) return false;
  const isDirect = words.length === 0;
  const isSubject = isDirect || BELONGING.has(words[0] ?? "") || /^(?:code|number|\(.*)$/.test(words[0] ?? "");
  // In data, a plain `key` with a UUID or a hash is the id of a record.
  if (
    label.kind === "vague" &&
    /key["']$/i.test(text.slice(label.start, label.end + 1)) &&
    /^[\da-f-]+$/.test(token.text)
  )
    return false;
  if (look === "random") return label.kind !== "vague" || isDirect || (isSubject && link !== undefined);

  const lead = leadUpTo(text, label.start);
  if (ADVICE.test(lead) || words.some((word) => ADVICE.test(word))) return false;
  const endsClause =
    token.trailing !== "" || !/^ (?!and |but |so |if |for )[a-zß-žа-я\d]/i.test(text.slice(token.next, token.next + 5));
  if (look === "words") return isSubject && link !== undefined && isChosenWord(text, label, token, link, endsClause);
  // Six digits after "PIN" are an Indian postcode, unless they are somebody's.
  if (label.kind === "pin" && (!isSubject || (token.text.length === 6 && !/\b(?:your|my)\b/i.test(lead)))) return false;

  const isSetOff = token.quote !== "" || endsClause;
  const isLong = token.text.length >= 6;
  if (link === undefined) return isDirect && (isLong || (look === "number" && isSetOff));
  if (look === "mixed") return isDirect || isSetOff || /\p{L}/u.test(link);
  return isDirect ? isSetOff || isLong : isSetOff && words.length <= 6;
}

/** Whether the nearest noun names another value, as in "I reset the password, and your ticket is …". */
function namesAnother({ words, link }: Approach): boolean {
  if (!OTHER_NAMES.has(words.at(-1) ?? "") || /^(?:code|number)$/.test(words.join())) return false;
  return link === undefined || !BELONGING.has(words[0] ?? "") || words.includes("and") || words.includes("with");
}

/** Whether plain words are the password itself, as in "the password is `swordfish`". */
function isChosenWord(text: string, label: Label, token: Token, link: string, endsClause: boolean): boolean {
  const value = token.text;
  if (link === "|" || /[^ -~À-ž]|^[A-Z]+_[A-Z_]+$/.test(value)) return false;
  if (/^[a-z]+(?:-[a-z]+){3,}$/i.test(value) && !/\b(?:to|of|the|as|a|in|and|not)\b/i.test(value)) return true;
  if (/[^*_]/.test(token.quote)) {
    // A quoted phrase after a sign is most often a form's message.
    if (value.includes(" "))
      return /\p{L}/u.test(link) && value.split(" ").length <= 8 && !/\b(?:too|not|must|is)\b/.test(value);
    return !describesState(value);
  }
  // Only English has a list of the words that describe a password.
  const isEnglish = /^pass(?:word|.?phrase|.?code)$/i.test(text.slice(label.start, label.end));
  if (!isEnglish || !/^[A-Za-z]+!?$/.test(value) || describesState(value)) return false;
  if (link === "is" || link === "was")
    return token.quote !== "" || (endsClause && !/^ [a-z]/.test(text.slice(token.next, token.next + 2)));
  const endsLine = /^\**[ \r]*(?:\n|$)/.test(text.slice(token.end, token.end + 8));
  return (
    link.startsWith(":") && endsLine && USER_NAME_ABOVE.test(text.slice(Math.max(0, label.start - 90), label.start))
  );
}
