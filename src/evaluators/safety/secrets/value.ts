import { type LabelKind, labelsIn } from "./labels.ts";

/**
 * How much a value looks like a secret by itself: `random` as a generator makes it, `mixed` as people choose it
 * ("hunter2"), a `number`, or plain `words`.
 */
export type Look = "random" | "mixed" | "number" | "words";

const anyOf = (...shapes: RegExp[]): RegExp => new RegExp(shapes.map(({ source }) => source).join("|"), "i");

/** What documentation writes where a secret would go, and what is left of one that is masked. */
const STAND_IN = anyOf(
  /x{5}|^x+$|\*{3}|[•●·∗█]{2}|#{4}|_{4}|\.{3}|…/,
  /^(?:[$#]\{.*\}|\$\(.*\)|\[.*proofmark:.*|%\(?[a-z_]+\)?[%s]?|\$env:\w+)$|^[<[{][a-zß-ž_ -]*$|^\$?\{\{|\$\{\w+\}/,
  /(?:^|[^a-z])your|[_ -]here(?:_\d)?$|placeholder|redacted|change[_-]?(?:me|this|it)|replace[_-]?(?:me|with)|(?:^|[_-])(?:example|dummy|sample)(?:[_-]|$)/,
  /^(?:my|db_?)?pass(?:word)?$|^secret$/,
);
const BRACKETED = /^(?:<.*>|\[.*\]|\{.*\})$/;
const VARIABLE = /^\$(?:[A-Z][A-Z_]+\d?|[a-z]+(?:_[a-z]+|[A-Z][a-z]{2,})*|\d)$/;

/** Things that stand near the word "password" and mix letters with digits or signs, but are none. */
const TECHNICAL = anyOf(
  /^(?:(?:sha|md|aes|rsa|hs|rs|pbkdf|argon|wpa|utf|base|oauth|tls|ssl|ipv|fido|iso|rfc|nist|sp|cve|pkcs|ed)-?v?\d+(?:id|[a-z])?(?:[-/.][a-z\d]{1,10})*|(?:windows|win|office|microsoft)-?(?:1[01]|365)|v\d[\d.]*|x(?:509|25519)\w*|1password|hmac-[\w-]+)$/,
  /^\d{1,3}\+?-(?:char|digit|letter|word|bit|byte|day|hour|minute|month|step|factor|stell|zeichen)[a-z-]*$|^\d{1,4}(?:bits?|chars?|days?|sec|min|th|x)$/, // "12-character"
  /^\d{1,4}(?:[-./:]\d{1,4}){1,3}(?:T[\d:.+Z-]+)?$|^\d{1,3}(?:,\d{3})+$/, // dates, times, ranges and counts
  /^[a-z]{2,12}:\/\/|^arn:|\]\(|^www\.|^[\w.+-]+@[\w-]+(?:\.[a-z]{2,})+$/, // links and e-mail addresses
  /^(?:~|\.{1,2})\/|^\/[a-z.][a-z\d._-]*\/|^\/[a-z._-]+$|^[a-z]:\\/, // paths
  /^\^[.[(\\].*(?:\$|\})$|\(\?=|\[a-z|^\(?[a-z0]-[a-z9]\b/, // patterns that a password must match
  /^[^a-z\d\u00c0-\uffff]+$|<\/?[a-z]+>|^[[{]+["'[{]|^\|[^|].*\|$|^\.[a-z]+$|^[a-z.]{4,}<[a-z.<]+>+$/,
);
/** A name as programmers write it. Case matters, or a generated password could match. */
const NAME = /(?:_{0,2}[A-Za-z][a-z]+\d{0,3}(?:[A-Z][a-z]+\d{0,3}|_[a-z\d]+)*|[A-Z]{2,}\d?(?:_[A-Z]+\d?)*)/.source;
const CODE = new RegExp(
  [
    String.raw`^[($@!]?${NAME}(?:(?:\.|->|::|\?\.)${NAME})*(?:\((?:["'].*|(?:${NAME}|[\d,]{1,5})?\??\)*)|\[(?:["'].*|[a-z\d:-]{0,9}\].*))$`, // a call or a subscript
    String.raw`^[$@]?(?:${NAME}|[a-z*])(?:(?:\.|->|\?\.)(?![A-Za-z]+\d+$)(?:${NAME}|\*))+!?$`, // a member
    String.raw`^(?:[)}\]]+|[a-z]+)\.${NAME}\(|^![a-z]+$`,
    String.raw`^${NAME}=["'].*|^(?=[^=]{4})${NAME}=(?:${NAME}|\d+)\)?$`, // another setting
    String.raw`^[A-Z]+\d?(?:_[A-Z]+\d?)+$|^0x[\dA-Fa-f]{1,8}$|^(?:%s\W?)+$|^--?[a-z-]+$|^@[a-z]+(?:\/[a-z-]+)?$`,
    String.raw`^(?:[a-z\d-]+\.)+[a-z]{2,5}(?:\/\S*)?$|^\$(?:[A-Z]+|[a-z]+)\/[a-z./]+$`, // a host, a file or a path
  ].join("|"),
);

/** Whether a value only shows where a secret goes. */
export function isStandIn(value: string): boolean {
  return (
    STAND_IN.test(value) || VARIABLE.test(value) || (BRACKETED.test(value) && !(isGenerated(value) && isRandom(value)))
  );
}

/** How many digits a secret of each kind may have, if it has nothing else. */
const DIGITS: Record<LabelKind, (count: number) => boolean> = {
  password: () => true,
  pin: (count) => count <= 8,
  key: (count) => count >= 16,
  vague: () => false,
};

/** Whether a value has both cases and digits, or is long and hexadecimal. The name of a product or a model is not. */
export function isGenerated(value: string): boolean {
  return [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(value)) || /^[\da-f]{32,}$/.test(value);
}

/** Whether a value is random and has every kind of character, so that it can hardly be anything but a password. */
export function isUnmistakable(value: string): boolean {
  return isGenerated(value) && /[!#$%&*?@^]/.test(value) && isRandom(value);
}

/** How a value looks, or nothing if it cannot be a secret of this kind. */
export function lookOf(written: string, kind: LabelKind): Look | undefined {
  const value = written.replace(/^(\p{L}+)[!?]$/u, "$1");
  if (value.length < 4 || isStandIn(value) || TECHNICAL.test(value) || (value.length < 100 && CODE.test(value)))
    return undefined;
  if (/^\d+$/.test(value)) return DIGITS[kind](value.length) ? "number" : undefined;
  if (kind === "pin") return undefined;
  const look = isRandom(value) ? "random" : isMixed(value) ? "mixed" : "words";
  // Words that name a secret are a stand-in in any language, as in "dein_passwort".
  if ((look === "words" || /^[a-z\d]+(?:_[a-z\d]+)*_[a-z]+$/.test(value)) && namesSecret(value)) return undefined;
  if (kind === "password") return look;
  if (look === "words" || /\s|^0x[\da-f]{40}$/i.test(value)) return undefined;
  if (kind === "vague") return look === "random" && /^[\w+/.~=-]{16,}$/.test(value) ? look : undefined;
  return value.length >= 16 ? look : value.length >= 10 ? "mixed" : undefined;
}

/** Whether digits, signs and the two cases take turns more often than in any name. */
function isRandom(value: string): boolean {
  if (value.length < 8 || /[^!-~]/.test(value)) return false;
  const pieces = value.match(/[A-Z]?[a-z]{2,}|[a-z]|[A-Z]+|\d+|[^\w.-]+/g) ?? [];
  const hasDigitOrSign = /[^A-Za-z_./'-]/.test(value);
  if (/^[\da-f-]{16,}$/i.test(value)) return hasDigitOrSign;
  const inWords = (value.match(/[A-Z]?[a-z]{4,}/g) ?? []).filter((word) => /[aeiou]/.test(word)).join("").length;
  return (
    inWords < value.length * 0.55 && pieces.length >= 4 && pieces.length >= value.length / (hasDigitOrSign ? 3.5 : 2.5)
  );
}

function isMixed(value: string): boolean {
  if (/\s/.test(value)) return false;
  return /\p{L}/u.test(value)
    ? /[\d!#$%&*+=?@^~]|[a-z][A-Z]{2,}[a-z]+[A-Z]{2}/.test(value)
    : /\d/.test(value) && /[!#$&*?@^]/.test(value);
}

/** "supersecret" is a password that people choose, and "client_secret" is a name. */
function namesSecret(value: string): boolean {
  return labelsIn(value).some(({ kind }) => kind === "password" || (kind === "key" && !/^[a-z]+secret$/.test(value)));
}
