// What an answer cites, and for which of its sentences.

import type { Passage } from "../../../core/model/transcript.ts";
import { asProse } from "./json-answer.ts";
import { type Citation, findMarks, listed, type Mark } from "./marks.ts";
import { isAddress, SOURCES_WORD, Sources } from "./sources.ts";

/** A sentence with the sources that it cites. A list of sources at the end is cited for the whole answer. */
export interface Statement {
  text: string;
  cited: Citation[];
}

const CODE =
  /(```|~~~).*?(?:\1|$)|`[^`\n]{1,300}`|\$\$[^$]{1,1000}\$\$|\\\[ [^\n]{1,300}? \\\]|\\\([^\n]{1,300}?\\\)/gs;
const HEADING = new RegExp(
  `^[#*_ ]{0,10}${SOURCES_WORD}(?:\\(s\\))?(?: used| cited)?[*_ ]{0,4}(?:[:：][*_ ]{0,4}(.*))?$`,
  "i",
);
const BULLET = /^\s{0,8}(?:[-*+•] )?/;
const NOTE = /^(?:\[\^?([^[\]]{1,80})\](?!\():?|(\d{1,3})[.)] |([⁰¹²³⁴-⁹]{1,3}))\s*(.*)$/;

/** A full stop after an initial or a short title, or before a small letter or a digit, ends no sentence. */
const SENTENCE_END =
  /\n|[。！？।؟]|[.!?](?<!(?:^|[\s.(])(?:\p{L}|\p{Lu}\p{Ll}{1,2}|Prof|vs|ca|bzw)\.)["”')*]{0,3}(?=\0*\s[\s\0]{0,400}[^\s\0\p{Ll}\d])/gu;

/** The statements of an answer that cite something, in the usual styles. */
export function citedStatements(answer: string, retrieved: Passage[]): Statement[] {
  const sources = new Sources(retrieved);
  // Some models write every hyphen, also that of an id, as one that does not break.
  const prose = asProse(answer).replace(/[\u2010\u2011]/g, "-");
  const { body, notes, entries } = splitOffSources(hideCode(prose, sources), sources);
  const meanings = new Map([...notes].map(([label, { text }]) => [label, citedByNote(label, text, sources)]));
  const marks = findMarks(body, sources);
  const labels = new Set(marks.flatMap(({ cited }) => cited.map(({ name }) => name)));
  for (const mark of marks) mark.cited = mark.cited.flatMap((citation) => meanings.get(citation.name) ?? citation);

  const onlyListed = [
    ...entries.flatMap((entry) => citedByEntry(entry, sources)),
    ...[...notes].flatMap(([label, { text, isCitation }]) => {
      if (labels.has(label)) return [];
      return isCitation ? citedByNote(label, text, sources) : citedByEntry(text, sources);
    }),
  ];
  const inline = new Set(marks.flatMap(({ cited }) => cited.flatMap(({ passages = [] }) => passages)));
  const rest = onlyListed.filter(({ passages }) => !passages?.some((each) => inline.has(each)));
  const statements = statementsOf(body, marks);
  return rest.length > 0 ? [...statements, { text: body.trim(), cited: rest }] : statements;
}

/** Cites by a pattern of the user's. A match is one id, with or without brackets around it. */
export function statementsByPattern(
  answer: string,
  spans: Iterable<Pick<Mark, "start" | "end">>,
  retrieved: Passage[],
): Statement[] {
  const sources = new Sources(retrieved);
  const marks = Array.from(spans, ({ start, end }) => {
    const written = answer.slice(start, end);
    const id = sources.withId(written) ? written : written.replace(/^[^\p{L}\p{N}]{1,5}|[^\p{L}\p{N}]{1,5}$/gu, "");
    return { start, end, cited: listed(id, sources), isProse: false };
  });
  return statementsOf(answer, marks);
}

/** `list[0]` in code or a formula is no citation, but an id may be written as code. Brackets are swapped for ones that cite nothing. */
function hideCode(answer: string, sources: Sources): string {
  return answer.replace(CODE, (code) => {
    const inside = code.replace(/^`\[?|\]?`$/g, "");
    return sources.withId(inside) || sources.looksLikeId(inside)
      ? code
      : code.replaceAll("[", "⟦").replaceAll("]", "⟧");
  });
}

/** An answer, with its footnotes and its lists of sources taken out. */
interface Parts {
  body: string;
  /** The text of each footnote or numbered source, by its label. */
  notes: Map<string, Note>;
  /** The sources that are listed with no label. */
  entries: string[];
}

interface Note {
  text: string;
  /** It is written as [1] or the like, and not as an item of an ordinary list. */
  isCitation: boolean;
}

function splitOffSources(answer: string, sources: Sources): Parts {
  const body: string[] = [];
  const notes: Parts["notes"] = new Map();
  const entries: string[] = [];
  let list: "none" | "opened" | "filled" = "none";
  const lines = answer.split(/\r?\n/);
  for (const [index, line] of lines.entries()) {
    const heading = HEADING.exec(line.trim());
    const entry = (heading ? (heading[1] ?? "") : line.replace(BULLET, "")).trim();
    if (heading) list = "opened";
    const [, bracketed, number, raised, text = ""] = NOTE.exec(entry) ?? [];
    const label = bracketed ?? number ?? raised?.normalize("NFKC");
    const isItem: boolean =
      list === "opened" || (list === "filled" && (label !== undefined || continuesList(line, lines[index - 1])));
    const isFootnote = label !== undefined && !number && (/^\[\^.+?\]:/.test(entry) || isBareSource(text, sources));
    const hasOwnLabel =
      label !== undefined && !notes.has(label) && !/^[\s,;]*(?:and )?\[[^\]]*\](?!\()|^\.?$/.test(text);
    if (!isItem && !isFootnote) body.push(line);
    else if (hasOwnLabel) notes.set(label, { text, isCitation: !number });
    else entries.push(entry);
    if (entry !== "") list = isItem ? "filled" : "none";
  }
  return { body: body.join("\n"), notes, entries };
}

const BARE_ITEM = /^[\p{L}\p{N}][^:：]*[\p{L}\p{N})] *$/u;

/** A list without bullets ends at a blank line or a sentence. */
function continuesList(line: string, previous = ""): boolean {
  return /^\s*[-*+•] /.test(line) || (BARE_ITEM.test(line) && BARE_ITEM.test(previous));
}

function isBareSource(text: string, sources: Sources): boolean {
  return sources.withId(text) !== undefined || sources.looksLikeId(text) || (isAddress(text) && !text.includes(" "));
}

/** A note means the source that it names. One that gives only a title leaves it to its label. */
function citedByNote(label: string, text: string, sources: Sources): Citation[] {
  const named = namedIn(text, sources);
  // Where the label is itself an id, the note's URL or file only describes the source, unless ids are written so too.
  const meant = sources.withId(label)
    ? named.filter(({ name, passages }) => passages || sources.looksLikeId(name))
    : named;
  return meant.length > 0 ? meant : listed(label, sources);
}

function citedByEntry(entry: string, sources: Sources): Citation[] {
  const items = listed(entry.replace(/\.$/, ""), sources);
  const named = namedIn(entry, sources);
  const areIds = items.some(({ passages }) => passages) || items.every(({ name }) => !name.includes(" "));
  const isPlainList = areIds && !/[[(【]/.test(entry);
  return isPlainList || named.length === 0 ? items : named;
}

/** The sources that an entry names. Here any file or URL is one, whatever the ids look like. */
function namedIn(text: string, sources: Sources): Citation[] {
  const passages = sources.withId(text) ?? sources.withId(text.split(/ [-–—] |: /, 1)[0] ?? "");
  if (passages) return [{ name: text, passages }];
  const marked = findMarks(text, sources).flatMap(({ cited }) => cited);
  if (marked.length > 0) return marked;
  return text
    .split(/[\s,()<>"*`]+/)
    .filter((word) => isAddress(word) && !sources.contain(word))
    .map((name) => ({ name }));
}

/** Gives each mark to the sentence that it stands in, or that it follows. */
function statementsOf(text: string, marks: Mark[]): Statement[] {
  // The marks are blanked out, so that the dots in them end no sentence and a sentence's end is seen before them.
  let blanked = "";
  for (const { start, end, isProse } of marks)
    blanked += text.slice(blanked.length, start) + (isProse ? "X" : "\0").repeat(end - start);
  blanked += text.slice(blanked.length);
  const statements: Statement[] = [];
  let [from, next] = [0, 0];
  for (const to of sentenceEnds(blanked)) {
    const cited: Citation[] = [];
    for (; (marks[next]?.start ?? to) < to; next++) cited.push(...(marks[next] as Mark).cited);
    if (cited.length > 0) statements.push({ text: text.slice(from, to).trim(), cited });
    from = to;
  }
  return statements;
}

/** Marks after a full stop, or on a line of their own, are still part of the sentence before. */
function* sentenceEnds(blanked: string): Generator<number> {
  const trailing = /\s{0,9}\0[ \0.,;]*(?=\n|$)|(?<!\n)(?:[ ,;]{0,2}\0){1,2000}\.?/y;
  const end = new RegExp(SENTENCE_END);
  while (end.test(blanked)) {
    trailing.lastIndex = end.lastIndex;
    if (trailing.test(blanked)) end.lastIndex = trailing.lastIndex;
    yield end.lastIndex;
  }
  yield blanked.length;
}
