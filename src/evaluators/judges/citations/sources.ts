import type { Passage } from "../../../core/model/transcript.ts";
import { getOrCreate } from "../../../core/util/collections.ts";
import { fold, withPlainNumbers } from "../../text/fold.ts";

/** The words that introduce a source or a list of them, in the larger languages. */
export const SOURCES_WORD = `(?:sources?|references|citations?|quellen?|fuentes?|font[ei]s?|références|referencias|\
bron(?:nen)?|źródł[oa]|kaynak(?:lar)?|источники?|المصادر|المصدر|स्रोत|来源|來源|参考(?:资料|文献)|出典|출처)`;

/** These, and the words that mean a source only in brackets or before a number. */
export const SOURCE_WORD = `(?:${SOURCES_WORD}|doc(?:ument[oe]?)?s?|dokument|passages?|ref(?:erence)?|src|cite|chunks?|\
context|snippet|excerpt|документ|资料|文档|参考|引用|문서)`;

const LABEL = new RegExp(
  `^(?:(?:see|cf\\.|vgl\\.)(?: also)? )?(?:${SOURCE_WORD}(?:[ _]?id)?|id|see)(?: ?[:=#] ?| |(?<=[^ -~]))`,
  "i",
);
const LABEL_WITH_COLON = new RegExp(`^${SOURCE_WORD} ?: ?`, "i");
const NUMBERED = new RegExp(`^(${SOURCE_WORD})?([ _-])?#?(\\d+)$`, "i");

/** A place within a source, such as `p. 3`. */
export const LOCATOR =
  /(?:pp?\.|pages?|S\.|Seite|§|sec(?:tion|\.)|para(?:graph|\.)?|ch(?:apter|\.)|lines?) ?\d[\d. –-]{0,12}/;
const TRAILING_LOCATOR = new RegExp(`(?:[ ,:]{1,2}${LOCATOR.source}|#[^#]{1,60})$`, "i");

const URL = /^https?:\/\//i;
const FILE = /\.(?:pdf|mdx?|txt|html?|docx?|pptx?|xlsx?|csv|json|rst)$/i;

/** The retrieved passages, as an answer may name them. */
export class Sources {
  private readonly byKey = new Map<string, Passage[]>();
  private readonly shapes: Set<string>;
  private readonly ids: string[];

  constructor(private readonly passages: Passage[]) {
    this.ids = passages.flatMap(({ id }) => id ?? []);
    for (const passage of passages) {
      if (passage.id !== undefined) getOrCreate(this.byKey, keyOf(passage.id), () => []).push(passage);
    }
    // A file is also known by its name without its folders.
    for (const [key, same] of [...this.byKey]) {
      const name = key.slice(key.lastIndexOf("/") + 1);
      if (FILE.test(name) && !this.byKey.has(name)) this.byKey.set(name, same);
    }
    this.shapes = new Set(this.ids.map(shapeOf));
  }

  /** The passages with this id, which may stand after a word such as "Source:", or before a page. */
  withId(written: string): Passage[] | undefined {
    const bare = written.replace(TRAILING_LOCATOR, "");
    for (const form of [written, unlabelled(written), bare, unlabelled(bare)]) {
      const found = this.byKey.get(keyOf(form));
      if (found) return found;
    }
    return undefined;
  }

  /** The passages that a citation names: by their id, else by a number. A title may follow, after a colon. */
  find(written: string): Passage[] | undefined {
    const name = written.replace(TRAILING_LOCATOR, "").replace(LABEL_WITH_COLON, "");
    const [untitled = "", title = ""] = name.split(/: | - /, 2);
    const found = this.withId(written) ?? this.withId(untitled) ?? this.withNumber(untitled);
    // In [Source 1: terms.md], the file must be right too.
    return found && this.looksLikeId(title) ? this.withId(title) : found;
  }

  /** A number is an id where the ids are numbers, and otherwise a place in the list. */
  private withNumber(name: string): Passage[] | undefined {
    const [, word, gap, number = ""] = NUMBERED.exec(name) ?? [];
    if (this.shapes.has("#")) return this.byKey.get(number);
    // A name that is written like an id is meant as one: among doc3 and doc7, [doc1] is not the first passage.
    const isOneWord = word !== undefined && /^\w+$/.test(word) && gap !== " ";
    if (this.shapes.has(shapeOf(name)) || (isOneWord && this.ids.length > 0)) return undefined;
    const passage = this.passages[Number(number) - 1];
    return passage && [passage];
  }

  /** Whether a word of the prose is written like the ids: kb-9 among kb-1 and kb-2, or a file among files. */
  looksLikeId(word: string): boolean {
    if (URL.test(word)) return this.hasUrls();
    if (FILE.test(word)) return this.ids.some((id) => FILE.test(id));
    return /[\d_]/.test(word) && /[a-z]/i.test(word) && this.shapes.has(shapeOf(word));
  }

  hasUrls(): boolean {
    return this.ids.some((id) => URL.test(id));
  }

  /** Whether a passage has this in its text, so that an answer may repeat it without citing it. */
  contain(text: string): boolean {
    return this.passages.some((passage) => passage.text.includes(text));
  }
}

/** Whether this names a particular source, and is not just a title. */
export function isAddress(word: string): boolean {
  return URL.test(word) || FILE.test(word);
}

function unlabelled(written: string): string {
  return written.replace(LABEL, "").replace(/^[#@]/, "");
}

/** "Doc 1", "doc_1" and "doc-1" are one id. So are a URL and the same with a slash at its end. */
function keyOf(id: string): string {
  return withPlainNumbers(fold(id.trim()))
    .replace(/^["'`*]{1,3}|["'`*/]{1,3}$/g, "")
    .replace(/(?<=[A-Z])[ _-](?=\d)/g, "");
}

/** An id without the parts in which ids of one kind differ: its numbers, a hash, and what follows its last underscore. */
function shapeOf(id: string): string {
  return keyOf(id.replace(/(?=\d{0,40}[a-f-])[\da-f][\da-f-]{11,}/gi, "<hash>"))
    .replace(/\d+/g, "#")
    .replace(/_[A-Z]+$/, "_");
}
