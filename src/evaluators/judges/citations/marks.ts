// The ways in which models write a citation.

import type { Passage } from "../../../core/model/transcript.ts";
import { withoutTypography, withPlainNumbers } from "../../text/fold.ts";
import { isAddress, LOCATOR, SOURCE_WORD, SOURCES_WORD, type Sources } from "./sources.ts";

/** A source as the answer names it. It has no passages if it was not retrieved. */
export interface Citation {
  name: string;
  passages?: Passage[];
}

/** A stretch of the answer that cites one or more sources. */
export interface Mark {
  start: number;
  end: number;
  cited: Citation[];
  /** It is part of the sentence, as a link's text is. */
  isProse: boolean;
}

const STYLES = {
  link: String.raw`(?<image>!)?\[(?<text>(?:[^[\]\n]|\[[^[\]\n]{1,40}\]){1,300})\]\((?<link>(?:[^()\s]|\([^()\s]{0,100}\)){1,1000})(?: "[^"\n]{0,200}")?\)`,
  bracket: String.raw`\\?[[【［〔]{1,2}\^?(?<bracket>[^[\]【】［］〔〕\n]{1,300}?)\^?[\]】］〕]{1,2}`,
  attribute: String.raw`<(?:cite|citation|source|ref)\b[^<>\n]{0,100}?\b(?:id|ids|source|src|index|ref)=["']?(?<attribute>[^"'<>\n]{1,200})["']?[^<>\n]{0,100}>`,
  tag: String.raw`<(?:cite|citation|source|ref|sup)>\[?(?<tag>[^<>\n[\]]{1,300})\]?</\w+>|\\cite[pt]?\{(?<latex>[^{}\n]{1,300})\}`,
  // OpenAI's search sets off its citations with characters for private use.
  search: String.raw`\ue200cite\ue202(?<search>[^\ue200\ue201]{1,300})\ue201`,
  // A raised digit after a unit, a variable or a number is a power.
  raised: String.raw`(?<=\p{L}{3}[.,;:!?)"”]{0,2}|[.,;:!?。，\p{sc=Han}])(?<raised>[⁰¹²³⁴-⁹]{1,3}(?:[,˒ ][⁰¹²³⁴-⁹]{1,3}){0,20})`,
  parentheses: String.raw`[(（](?<parentheses>[^()（）\n]{1,300})[)）]`,
  labelled: String.raw`(?<![a-z] ?)${SOURCES_WORD}\*{0,2} ?[:：]\*{0,2} ?(?![[【\s])(?<labelled>[^\n()[\]]{1,300}?)(?=\.?(?:$|\n|[()[\]])|\. |。)`,
  numbered: String.raw`(?<![\p{Ll}\d_/-])(?<numbered>${SOURCE_WORD} #?\d{1,4}(?:(?<=s \d+)(?:(?:, ?|,? and |[-–])\d{1,4}){1,20})?)(?![\w-]|[.,]\d)`,
  word: String.raw`(?<word>https?://[^\s<>()[\]"]{0,1000}[\w/]|[a-z\d](?:[\w./#:-]{0,200}[a-z\d])?)`,
};

const ANY_STYLE = Object.values(STYLES).join("|");

/** Square brackets that cite nothing: check boxes, an editor's notes and the placeholders of masking. */
const NO_CITATION = /^(?:x|\.{3}|sic|citation needed|emphasis added|redacted|!\w+|proofmark:\w+|[^\p{L}\p{N}]*)$/iu;
const AUTHOR_AND_YEAR = /^\p{Lu}\p{Ll}+(?: et al\.,?| (?:and|&) \p{Lu}\p{Ll}+,?|,) (?:19|20)\d\d[a-z]?$/u;
const LABELLED = new RegExp(`^[*_]{0,2}(?:see )?${SOURCE_WORD}(?:[ _]?id)?(?: ?:| #?\\d|(?<=[^ -~])\\d)`, "i");
const ONLY_LOCATOR = new RegExp(`^(?:${LOCATOR.source}$|(?:section|chapter|table) )`, "i");

/** The citations in a text, in order. */
export function findMarks(text: string, sources: Sources): Mark[] {
  const marks: Mark[] = [];
  const anyStyle = new RegExp(ANY_STYLE, "giu");
  for (let match = anyStyle.exec(text); match; match = anyStyle.exec(text)) {
    const { groups = {}, index: start } = match;
    const cited = citedBy(groups, sources);
    const isProse = [groups.word, groups.numbered, groups.text].some((each) => each && /\p{L}/u.test(each));
    if (cited.length > 0) marks.push({ start, end: anyStyle.lastIndex, cited, isProse });
    // An aside that is no citation may still hold one.
    else if (groups.parentheses ?? groups.labelled) anyStyle.lastIndex = start + 1;
  }
  return marks;
}

function citedBy(groups: Record<string, string | undefined>, sources: Sources): Citation[] {
  const { text = "", link, parentheses, word, raised, image, search } = groups;
  if (image !== undefined && !/^\[?\d/.test(text)) return [];
  if (word !== undefined) return isMention(word, sources) ? [{ name: word, passages: sources.withId(word) }] : [];
  if (link !== undefined) return citedByLink(text, link, sources);
  if (raised !== undefined) return listed(raised.replace(/[˒ ]/g, ","), sources);
  if (search !== undefined) return listed(search.replaceAll("\ue202", ","), sources);
  if (parentheses !== undefined) return citedInParentheses(parentheses, sources);
  const prose = groups.numbered ?? groups.labelled;
  if (prose !== undefined) return sources.contain(prose) && !sources.withId(prose) ? [] : listed(prose, sources);
  const inside = groups.bracket ?? groups.attribute ?? groups.tag ?? groups.latex ?? "";
  // A template's [name] may be copied from a passage. A passage's own [12] is no source that was retrieved.
  const isCopied = !/\d/.test(inside) && sources.contain(`[${inside}]`);
  return listed(inside, sources).filter(({ name, passages }) => passages || !(isCopied || NO_CITATION.test(name)));
}

/** Most parentheses are asides, so they cite only if they say so or hold an id. */
function citedInParentheses(inside: string, sources: Sources): Citation[] {
  if (/[[【]/.test(inside)) return [];
  const isSure = (name: string): boolean =>
    LABELLED.test(name) || AUTHOR_AND_YEAR.test(name) || (/\p{L}/u.test(name) && sources.withId(name) !== undefined);
  const cited = listed(inside, sources);
  const names = cited.map(({ name }) => name);
  const isListOfIds = names.some(isSure) && names.every((name) => isSure(name) || !name.includes(" "));
  return isSure(inside) || isListOfIds ? cited : [];
}

/** An id in the prose counts, unless it is an ordinary word or number, or the answer only repeats it from a passage. */
function isMention(word: string, sources: Sources): boolean {
  if (!/[\d_./]/.test(word) || !/[a-z]/i.test(word)) return false;
  return sources.withId(word) !== undefined || (sources.looksLikeId(word) && !sources.contain(word));
}

function citedByLink(text: string, link: string, sources: Sources): Citation[] {
  const passages = sources.withId(link) ?? sources.withId(link.slice(link.lastIndexOf("/") + 1));
  if (passages && (!sources.hasUrls() || sources.withId(link))) return [{ name: link, passages }];
  const byText = listed(text.replace(/^\[|\]$/g, "").replace(/^\^/, ""), sources);
  const namesSource = byText.some(({ name, passages }) => passages || /^\d+$/.test(name) || sources.looksLikeId(name));
  if (namesSource && !(sources.hasUrls() && isAddress(link))) return byText;
  return /^(?:#|mailto:|tel:)/.test(link) || sources.contain(link) ? [] : [{ name: link }];
}

/** The citations in a list such as `1, 3-5` or `faq.md, p. 2; terms.md`. */
export function listed(written: string, sources: Sources): Citation[] {
  const list = withPlainNumbers(withoutTypography(written))
    .replace(/[\\*]/g, "")
    .trim()
    .replace(/^_(.+)_$/, "$1");
  const whole = sources.withId(list);
  if (whole || AUTHOR_AND_YEAR.test(list)) return [{ name: list, passages: whole }];
  if (list.includes("†")) return [citedByDagger(list, sources)];
  const items = splitList(list, sources).filter((item) => item !== "");
  if (items.length > 1)
    return items.filter((item) => !ONLY_LOCATOR.test(item)).flatMap((item) => listed(item, sources));
  return items.flatMap(expandRange).map((name) => ({ name, passages: sources.find(name) }));
}

function splitList(list: string, sources: Sources): string[] {
  const words = list.split(" ");
  if (words.every((word) => /^\d+$/.test(word) || sources.looksLikeId(word))) return words;
  const separator = list.includes(";") ? /;/ : /[,、|]| (?:and|und|et|y|&) /;
  return list.split(separator).map((item) => item.trim().replace(/^[#^]|^and /, ""));
}

/** `1-3`, `Sources 1-3` and `doc1-doc3` each name three sources. */
function expandRange(name: string): string[] {
  const [, label = "", first, last] = /^(\p{L}{1,20}:?[ _-]?)?(\d{1,3}) ?[-–] ?\1?(\d{1,3})$/u.exec(name) ?? [];
  const length = Number(last) - Number(first) + 1;
  return length > 1 ? Array.from({ length }, (_, index) => `${label}${Number(first) + index}`) : [name];
}

/** OpenAI's 【4:0†faq.md】 has a message, a result counted from 0, and a file. 【2†L1-L4】 has a source and its lines. */
function citedByDagger(name: string, sources: Sources): Citation {
  const [place = "", file = ""] = name.split("†");
  const byId = sources.withId(file) ?? sources.withId(place);
  if (byId || isAddress(file)) return { name, passages: byId };
  const result = /^\d+:(\d+)$/.exec(place)?.[1];
  return { name, passages: sources.find(result === undefined ? place : String(Number(result) + 1)) };
}
