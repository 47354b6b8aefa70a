import { messageOf, ProofmarkError } from "../errors.ts";
import { plural, quote } from "../util/text.ts";
import { limitUntrusted } from "./time-limit.ts";

export interface Span {
  start: number;
  end: number;
}

/** Yields the matches in a text, lazily. */
export type Matcher = (text: string) => Generator<Span>;

type Compile = (pattern: string, flags: string) => Matcher;

/** An untrusted pattern runs on RE2, which cannot backtrack. Flags: `i`, `m`, `s`, `u`. */
export async function compileRegex(pattern: string, flags: string, trusted: boolean): Promise<Matcher> {
  return (await regexCompiler(trusted))(pattern, flags);
}

/** `compileRegex`, for a caller that cannot wait for each pattern. */
export async function regexCompiler(trusted: boolean): Promise<Compile> {
  const compile = trusted ? nativeMatcher : await linearCompiler();
  return (pattern, flags) => {
    try {
      return compile(pattern, flags);
    } catch (error) {
      if (error instanceof ProofmarkError) throw error;
      throw new ProofmarkError("invalid_regex", `The pattern ${quote(pattern)} is not valid: ${messageOf(error)}`);
    }
  };
}

/** The syntax of other languages that JavaScript would take for plain letters, and so never match. */
const FOREIGN = /\\[AZzhQ]|\[:[a-z]+:\](?=.*\])/;

function nativeMatcher(written: string, writtenFlags: string): Matcher {
  const [, inlineFlags = "", pattern = ""] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(written) ?? [];
  const syntax = pattern.replaceAll("\\\\", "");
  const foreign = FOREIGN.exec(syntax)?.[0];
  if (foreign) throw new Error(`JavaScript has no ${foreign}. Write ^ and $ for the ends, and a class such as [0-9].`);
  // Without the u flag, JavaScript reads \p{L} as the letters "p{L}".
  const unicode = /\\[pPu]\{/.test(syntax) && !writtenFlags.includes("v") ? "u" : "";
  const { source, flags } = new RegExp(pattern, [...new Set(`${writtenFlags}${inlineFlags}${unicode}g`)].join(""));
  // An engine that backtracks too long or runs out of stack reports no match. Matching the end too tells that apart.
  const regex = new RegExp(`(?:${source})|(?![^])()`, flags.replace("y", ""));
  return function* (text) {
    // Setting lastIndex before each search keeps interleaved generators apart, without matchAll's copy of the regex.
    for (let from = 0; from <= text.length; ) {
      regex.lastIndex = from;
      const match = regex.exec(text);
      if (!match) {
        const reason = `The pattern ${quote(written)} is too much work on ${plural(text.length, "character")}`;
        throw new ProofmarkError("regex_gave_up", reason);
      }
      if (match.at(-1) !== undefined) return;
      const end = match.index + match[0].length;
      yield { start: match.index, end };
      from = end > match.index ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
    }
  };
}

/** RE2 takes the product of the pattern's and the text's length for each match, so it too needs a time limit. */
async function linearCompiler(): Promise<Compile> {
  const [{ RE2JS }, limited] = await Promise.all([import("re2js"), limitUntrusted("A pattern", false)]);
  const bits: Record<string, number> = { i: RE2JS.CASE_INSENSITIVE, m: RE2JS.MULTILINE, s: RE2JS.DOTALL };
  return (pattern, flags) => {
    const mask = [...flags].reduce((all, flag) => all | (bits[flag] ?? 0), 0);
    const regex = limited(() => RE2JS.compile(RE2JS.translateRegExp(pattern), mask));
    return function* (text) {
      const matcher = regex.matcher(text);
      const find = (most: number): Span[] => {
        const spans: Span[] = [];
        while (spans.length < most && matcher.find()) spans.push({ start: matcher.start(), end: matcher.end() });
        return spans;
      };
      const [first] = limited(() => find(1));
      if (!first) return;
      yield first;
      yield* limited(() => find(Infinity));
    };
  };
}
