import type { TextSpan } from "../../../core/sandbox/regex.ts";
import { wordSet } from "../word-set.ts";

/** Signs and words that lead from a name to its value, as "is" does. */
const LINKS = wordSet(`: = => := -> → - — | / is was are s it's reads remains be becomes ist lautet lauten war heißt
  est c'est c’est était sera es era será é è e' jest brzmi je este är er adalah ialah là это є هي هو است הוא היא είναι है হল হলো`);
/** These link only after a verb of change, as in "reset to". In Polish, "to" after "hasło" means "is". */
const TOWARDS = wordSet("to from auf zu en à a por para in op naar na на menjadi thành إلى به");
const CHANGE =
  /set|chang|updat|rotat|default|änder|modifi|réinitialis|cambi|restablec|alter|redefin|impost|gewijzigd|zmieni|измен|сброш|змін|hasło|ubah|đổi/i;
const UNSPACED_LINK = /(?:[是为為成はをが]|[은는]|คือ|เป็น)$/;

/** Whether a word leads to a value. `sentence` gives the text around it. */
export function isLink(word: string, sentence: () => string): boolean {
  if (LINKS.has(word) || UNSPACED_LINK.test(word)) return true;
  if (word === "and") return /user ?name and password/i.test(sentence());
  if (word === "on") return /salasana/i.test(sentence());
  return TOWARDS.has(word) && CHANGE.test(sentence());
}

/** Words that may stand before a value without changing what the sentence says. */
export const FILLERS =
  wordSet(`now still currently simply just actually probably always literally exactly as follows the
  following word phrase شما الخاصة بك שלך string jetzt nun maintenant désormais ahora agora ora nu teraz теперь`);

/** Words after which a value is an example, as in "such as". */
export const EXAMPLE =
  /^\(?(?:like|such|e\.g|eg|example|examples|instance|avoid|unlike|than|wie|z\.b|beispiel\w*|etwa|comme|exemple|como|ejemplo|exemplo|come|esempio|zoals|bijvoorbeeld|np|przykład|örneğin|seperti|misalnya|contoh|например|вроде|типа|наприклад|مثل|مانند|जैसे|như)$|例如|比如|[如像]$|例えば|避免|不要|예를|^예$|เช่น/;

const AGAINST =
  /\b(?:avoid|never use|(?:not|n't) (?:use|choose|pick)|vermeide|évite|evit[ae])|избега|не использ|避免|不要使用|避け/i;
const UNFIT =
  /\b(?:weak|common|popular|worst|bad|guessable|example|sample|schwach|häufig|beliebt|faible|courant|débil|común|comun|fraca|debol)|слаб|популярн|распростран|弱|常见/i;

/** Whether a heading or a header is about passwords that one should not choose. */
export function warnsAgainst(heading: string): boolean {
  return AGAINST.test(heading) || UNFIT.test(heading);
}

/** The same for a sentence, from the text that leads up to its label and the word after that. */
export function isAdvice(lead: string, wordAfter = ""): boolean {
  const clause = lead.slice(lead.search(/[^,:;]*$/));
  const wordBefore = clause.trimEnd().split(" ").at(-1) as string;
  return AGAINST.test(clause) || UNFIT.test(`${wordBefore} ${wordAfter}`) || /\bmost (?:\w+ly )?used $/.test(clause);
}

/** After one of these, a code belongs to an error message. */
export const FAILURE =
  /^\(?(?:fail|error|invalid|incorrect|wrong|attempt|fehler|falsch|erreur|ошибк|неверн)|错误|エラー|오류/;

const USER_NAME =
  /\b(?:user|login|ssid|network|benutzer|utilisateur|identifiant|usu[aá]rio|utente|gebruiker)\w{0,8}(?: name)?\W{0,3} ?[:|=]/i;

/** Whether a user's or a network's name is given close by, as it is in a set of credentials. */
export function isNearUserName(text: string, { start, end }: TextSpan): boolean {
  return USER_NAME.test(text.slice(Math.max(0, start - 80), end + 80));
}

/** A word right after the label that makes it the name of something else, as in "password policy". */
export const ATTRIBUTES =
  wordSet(`hash hashes hashing hashed digest policy policies length strength manager managers field
  fields id ids name names type file path url link prefix format version expiry expires expiration age count usage limit
  rules requirements hint label placeholder pattern regex arn fingerprint algorithm salt error address`);

/** Words that name some other value in the same sentence. */
export const OTHER_NAMES = wordSet(`ticket case reference ref order id number request username user login account email
  ssid network host server database name error code hash commit version model ending ends starts starting begins prefix
  benutzername benutzer utilisateur identifiant usuario usuário utente логин`);

/** After one of these, another name only says whose password it is: "the password for this account". */
export const BELONGING = wordSet("for of to on für des pour de du para del do da per di voor для");

/** A word between a value and the label after it, as in "X is your password" and "use X as the key". */
export const NAMES_AFTER =
  /(?: (?:is|as|for|ist|als|est|comme|es|como|é|è|come|jako|это|как|-|—) (?:[\p{L}'-]{1,12} ){0,3}| ?(?:是|作为|が|を)[\p{L} ]{0,6}| \((?:[a-z]{1,12} )?)$/iu;

const STATES =
  wordSet(`wrong right correct incorrect valid invalid weak strong safe unsafe secure insecure short long empty
  blank null none nil true false set unset reset sent kept lost gone hidden unknown known shown given taken stolen chosen
  written broken forgotten private public secret unique random complex simple easy hard good fine okay great poor same
  ready here there below above mine yours theirs ours case new old temporary mandatory necessary optional personal
  confidential critical crucial essential vital important different present absent sufficient insufficient what which
  that this enough better best worse stronger weaker longer shorter safer solid robust inactive active live obsolete stale
  dead over done back down next last first later again today tomorrow soon numeric alphanumeric lowercase uppercase
  plaintext string text varchar char number integer boolean object bytes password username email name default auto
  bcrypt scrypt argon clear plain unclear accurate inaccurate adequate inadequate complete incomplete faulty risky tricky
  lengthy normal standard generic static dynamic constant permanent current consistent irrelevant redundant paramount
  separate identical similar common rare free open intact unrecoverable everything nothing something anything not never
  overdue cleartext excellent moderate medium average include omit submit continue save enter login cancel`);

/** Whether plain words say what state a password is in ("required", "too short"), and not what it is. */
export function describesState(words: string): boolean {
  return words
    .toLowerCase()
    .split(/[\s/_-]+/)
    .some(
      (word) =>
        STATES.has(word.replace(/[!?]$/, "")) ||
        /^(?:too|no|n|at|must)$|.{2}(?:ed|ing|ive|[ai]ble|ly|ous|less|ful)[!?]?$/.test(word),
    );
}

/** The words of a name or a header, in lower case. */
export function wordsOf(name: string): string[] {
  return name.toLowerCase().match(/\p{L}+/gu) ?? [];
}
