import { isAscii } from "../../text/fold.ts";
import { matchesOf } from "../finding.ts";
import { isNearUserName } from "./wording.ts";

/**
 * What a word says about the value that it names. A `vague` word, such as "token", has other meanings too. A `pin` is
 * only ever digits.
 */
export type LabelKind = "password" | "pin" | "key" | "vague";

/** A word that names a secret, up to the end of its stem. */
export interface Label {
  kind: LabelKind;
  start: number;
  end: number;
}

/** In these lists a `~` stands for an optional space, hyphen or underscore. Endings need no entry. */
const stems = (list: string): string[] => list.trim().replaceAll("~", "[\\x20_-]?").split(/\s+/);

/** What follows the word for a key in languages that put the noun first, as in "clé d'accès". */
const OF_ACCESS = `~(?:de~l'|de~la~|d[aei'’]~)?(?:api\\b|acc?[eè]s|se[ck]r[eè]t|segret|rahasia|dost[eę]p)`;

/** These count at the start of a word. */
const PASSWORD = stems(`
  pw\\b credentials identified~by zugangsdaten mots?~de~passe mdp\\b contrase[nñ]a contrasenya senha palavra~passe
  parol[aăe]?(?:si|sı|n[iı]z|m)?(?![a-z]|~chiave|~del) has[lł][oa](?![a-z]) hesl[oa] jelsz[oóa] l[oö]senord adgangskode kodeord
  salasana lozink geslo kata~(?:sandi|laluan) sifre nenosiri`);
const KEY = stems(`
  api~(?:sleutel|anahtar|nyckel|n[oø]g?k?[kl]e|avain|kulcs|kl[ií][cč]|ключ) gizli~anahtar geheime~sleutel tajny~klucz
  c(?:l[eé]f?|lave|have|hiave|heie)${OF_ACCESS} k(?:lucz|unci)${OF_ACCESS} llave${OF_ACCESS} jeton${OF_ACCESS}`);
const OTHERS = stems(String.raw`pin\b clave\b jeton\b`);

/** These count anywhere in a word, as in `dbPassword` and "Adminkennwort". */
const PASSWORD_IN_COMPOUND = stems(
  `pass(?:w[oö]r[dt]|wd|~phrase|~code|ord|(?=["'*]{0,2}~[:=])) pwd kennw[oö]rt wachtwoord`,
);
const NOUNS = stems("keys?(?![a-z]) tokens?(?![a-z]) secrets?(?![a-z]) schl(?:ü|ue)ssel");

const PASSWORD_BEYOND_ASCII = stems(`
  ş[iİ]fre  mật~khẩu slaptažod парол лозинк κωδικ[όο]ς?(?:~πρόσβασης)? συνθηματικ 密[码碼] 口令 パスワード 暗証番号 パスコード 비밀~번호 패스워드 암호(?!화)
  كلمة~(?:ال)?(?:مرور|سر) الرقم~السري رمز~(?:ال)?(?:عبور|مرور|ورود) گذر~واژه کلمه~عبور پسورد پاس~ورڈ סיסמ पासवर्ड कूटशब्द পাসও(?:য়|য়)ার্ড
  கடவுச்சொல் పాస్~వర్డ్ รหัสผ่าน`);
const KEY_BEYOND_ASCII = stems(`
  kh(?:óa|oá)~(?:api|bí~mật) ключ~(?:api|доступ[ау]) (?:секретн|таємн)[а-я]{2,3}~ключ секрет(?![а-я]) 密[钥鑰] 秘钥 金鑰 令牌 權杖 (?:api|アクセス|シークレット)~キー
  秘密鍵 シークレット (?:api|액세스|비밀|시크릿)~키 مفتاح کلید (?:कुंजी|কী)(?=[\\s:*]) (?:คีย์|מפתח)~api api~คีย์ токен トークン 토큰 توکن टोकन رمز~الوصول`);

/** What makes a key or a token a secret one. */
const QUALIFIER =
  /(?:api|access|secret|account|private|auth|license|signing|encryption|master|subscription|refresh|bot|session|bearer|zugangs|zugriffs|geheim(?:er)?|lizenz)[ _-]?$/i;
/** What makes it a harmless one: a cursor, a public key, a database's key. */
const HARMLESS =
  /(?:page|next|continuation|cursor|sync|public|publishable|idempotency|cache|primary|foreign|partition|sort|object|row|s3|\bno|\d:)[ _-]?$/i;

const whole = (...lists: string[][]): RegExp => new RegExp(`^(?:${lists.flat().join("|")})`, "i");
let regexes: { ofAscii: RegExp; password: RegExp; key: RegExp } | undefined;
let ofAnyText: RegExp | undefined;

/** The words in a text that name a password, a key or a token. */
export function labelsIn(text: string): Label[] {
  regexes ??= {
    ofAscii: searchFor([]),
    password: whole(PASSWORD, PASSWORD_IN_COMPOUND, PASSWORD_BEYOND_ASCII),
    key: whole(KEY, KEY_BEYOND_ASCII, ["secret"]),
  };
  let search = regexes.ofAscii;
  if (!isAscii(text) && /[\u00c0-\u1fff\u3040-\ud7af]/.test(text))
    search = ofAnyText ??= searchFor([...PASSWORD_BEYOND_ASCII, ...KEY_BEYOND_ASCII, "ключ(?![а-я]{2})"]);
  const labels: Label[] = [];
  for (const { 0: found, index } of matchesOf(search, text)) {
    const word = found.replace(/^_/, "");
    const start = index + found.length - word.length;
    const end = start + word.length;
    const before = text.slice(Math.max(0, start - 14), start);
    const onward = text.slice(start, end + 8);
    if (/\[proofmark:\w*$/.test(before)) continue;
    // A boarding pass, and tests that pass, are no passwords.
    if (/^pass$/i.test(word) && /[a-z] ?$/i.test(before) && !isNearUserName(text, { start, end })) continue;
    const isSpanishPassword = /^clave$/i.test(word) && /\b(?:la|tu|su|mi) $/i.test(before);
    if (regexes.password.test(onward) || isSpanishPassword) labels.push({ kind: "password", start, end });
    else if (/^pin$/i.test(word)) labels.push({ kind: "pin", start, end });
    else if (!HARMLESS.test(before)) {
      const qualifier = QUALIFIER.exec(before)?.[0] ?? "";
      const isKey = qualifier !== "" || regexes.key.test(onward) || (before.endsWith("_") && /^token$/i.test(word));
      labels.push({ kind: isKey ? "key" : "vague", start: start - qualifier.length, end });
    }
  }
  return labels;
}

/** Stems are grouped by their first letter, and nothing is captured. That makes the search four times as fast. */
function searchFor(more: string[]): RegExp {
  const byLetter = Map.groupBy([...PASSWORD, ...KEY, ...OTHERS], (stem) => stem.charAt(0));
  const atStart = Array.from(
    byLetter,
    ([letter, group]) => `${letter}(?:${group.map((stem) => stem.slice(1)).join("|")})`,
  );
  return new RegExp([...PASSWORD_IN_COMPOUND, ...NOUNS, ...more, `(?:\\b|_)(?:${atStart.join("|")})`].join("|"), "gi");
}
