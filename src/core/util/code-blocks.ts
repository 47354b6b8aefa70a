/** What stands in a Markdown code fence. */
export interface CodeBlock {
  /** In lower case, and empty if the fence names none. */
  language: string;
  code: string;
  closed: boolean;
}

const OPENING = /(`{3,}|~{3,})(?: ?([a-z][\w+#-]*))?/gi;

/** A fence between double quotes on one line is part of a string, so strings are matched too and passed over. */
const STRING_OR_FENCE = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|`{3,}|~{3,}/g;

/** The code blocks of a text. Models also open a fence after prose, and close one on the last line of its code. */
export function codeBlocks(text: string): CodeBlock[] {
  const blocks: CodeBlock[] = [];
  if (!text.includes("```") && !text.includes("~~~")) return blocks;
  OPENING.lastIndex = 0;
  for (let opening = OPENING.exec(text); opening; opening = OPENING.exec(text)) {
    const [, fence = "", language = ""] = opening;
    const closing = closingFence(text, OPENING.lastIndex, fence);
    const code = text.slice(OPENING.lastIndex, closing?.index);
    blocks.push({ language: language.toLowerCase(), code, closed: closing !== undefined });
    OPENING.lastIndex = closing ? closing.index + closing[0].length : text.length;
  }
  return blocks;
}

function closingFence(text: string, from: number, fence: string): RegExpExecArray | undefined {
  // No string spans lines, so the search can start at the next fence if that starts a line.
  const next = text.indexOf(fence, from);
  if (next < 0) return undefined;
  STRING_OR_FENCE.lastIndex = text[next - 1] === "\n" ? next : from;
  for (let match = STRING_OR_FENCE.exec(text); match; match = STRING_OR_FENCE.exec(text)) {
    if (match[0].startsWith(fence)) return match;
  }
  return undefined;
}
