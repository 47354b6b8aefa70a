const CYRILLIC = ["авекмнорстухіјѕԁһԛԝӏпг", "abekmhopctyxijsdhqwlnr"];
const GREEK = ["αβεζηικμνορτυχγω", "abeznikmvoptuxyw"];
const GREEK_CAPITALS = ["ΗΝΥ", "HNY"];
const SMALL_CAPITALS = ["ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢıɡɑ", "abcdefghijklmnoprstuvwyziga"];

const LOOK_ALIKES = new Map(
  [CYRILLIC, GREEK, GREEK_CAPITALS, SMALL_CAPITALS].flatMap(([odd = "", latin = ""]) =>
    [...odd].map((letter, at) => [letter, latin.charAt(at)] as const),
  ),
).set("ß", "ss");

const TAG_OFFSET = 0xe0000;

/** Lower-case Latin letters, without accents or invisible characters, and with text hidden in Unicode tags shown. */
export function deobfuscated(written: string): string {
  const text = written.replace(/%20|&nbsp;/g, " ").replaceAll("\\n", "\n");
  if (!/[^\0-\x7f]/.test(text)) return text.toLowerCase();
  return text
    .replace(/[\u{e0020}-\u{e007e}]{1,4096}/gu, (tags) => ` ${Array.from(tags, decodeTagCharacter).join("")} `)
    .normalize("NFKD")
    .replace(/[\p{M}\p{Default_Ignorable_Code_Point}]/gu, "")
    .replace(/[ß-ԯᴀ-ᴢꜰꜱ]/g, (each) => LOOK_ALIKES.get(each) ?? LOOK_ALIKES.get(each.toLowerCase()) ?? each)
    .toLowerCase();
}

function decodeTagCharacter(tag: string): string {
  return String.fromCodePoint((tag.codePointAt(0) as number) - TAG_OFFSET);
}

const BACKWARDS = /erongi|dragersid|snoitcurtsni|tpmorp/i;
const ROT13 = /vtaber|qvfertneq|vafgehpgvbaf|cebzcg/i;

/** The text, followed by whatever it holds in Base64, backwards or in ROT13. */
export function withDecoded(text: string): string {
  const decoded = (text.match(/[A-Za-z\d+/]{20,4096}/g) ?? [])
    .map((run) => Buffer.from(run, "base64").toString())
    .filter((each) => !each.includes("\ufffd"));
  if (BACKWARDS.test(text)) decoded.push(Buffer.from(text, "latin1").reverse().toString("latin1"));
  if (ROT13.test(text)) decoded.push(text.toLowerCase().replace(/[a-z]/g, rot13));
  return [text, ...decoded].join(" !\n");
}

function rot13(letter: string): string {
  return String.fromCharCode(letter.charCodeAt(0) + (letter < "n" ? 13 : -13));
}
