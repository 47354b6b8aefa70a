const ESCAPE = /\\([!-/:-@[-`{-~])/g;
const LINK = /\[([^[\]\n]{1,300})\]\((?:[^()\s]|\([^()\s]{0,100}\)){1,1000}\)/g;
const INLINE_TAG = /<\/?(?:b|i|u|em|strong|code|mark)>/gi;
const BREAK = /<br ?\/?>|&nbsp;|\\$|^ {0,8}(?:> ?){1,8}/gim;

/** The characters that are escaped in HTML. */
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", "#39": "'", "#x27": "'" };
const ENTITY = new RegExp(`&(${Object.keys(ENTITIES).join("|")});`, "gi");

/** A whole run of one of the marks of emphasis or code. */
const MARKS = /\*+|_+|`+/g;

/** The text as it reads once its inline Markdown is rendered: without emphasis, code marks, links' targets and escapes. */
export function withoutMarkup(text: string): string {
  return withoutWrappers(text)
    .replace(MARKS, (run, at: number, whole: string) =>
      isEmphasis(run, whole.charAt(at - 1), whole.charAt(at + run.length)) ? "" : run,
    )
    .replace(ESCAPE, "$1");
}

/** As `withoutMarkup`, but also without the marks that may be no markup, and with struck-out text left to read. */
export function withoutAnyMarks(text: string): string {
  return withoutWrappers(text).replace(/[*_`~\\]/g, "");
}

function withoutWrappers(text: string): string {
  return text
    .replace(LINK, "$1")
    .replace(INLINE_TAG, "")
    .replace(BREAK, " ")
    .replace(ENTITY, (_, name: string) => ENTITIES[name.toLowerCase()] as string);
}

/** The marks in `2 * 3`, `2*3`, `2**3` and `snake_case` are part of the text. */
function isEmphasis(run: string, before: string, after: string): boolean {
  if (before === "\\" || (before.trim() === "" && after.trim() === "")) return false;
  const joins = run === "*" || run.startsWith("_") ? /[a-z\d]/i : /\d/;
  return !(joins.test(before) && joins.test(after));
}
