import { messageOf, ProofmarkError } from "../errors.ts";
import { plural, quote } from "../util/text.ts";
import { createTimeLimit, limitUntrusted, type TimeLimit } from "./time-limit.ts";

export interface TextSpan {
  start: number;
  end: number;
}

/** Yields the matches in a text, lazily. */
export type RegexMatcher = (text: string) => Generator<TextSpan>;

type Compile = (pattern: string, flags: string) => RegexMatcher;

/**
 * Compiles a user's pattern with the flags `i`, `m`, `s` and `u`. An untrusted one runs on RE2, which cannot backtrack.
 */
export async function compileRegex(pattern: string, flags: string, trusted: boolean): Promise<RegexMatcher> {
  return (await regexCompiler(trusted))(pattern, flags);
}

/** Loads the engine once, for a caller that must then compile patterns synchronously. */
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

/** Syntax from other languages, which JavaScript would take for plain letters and so never match. */
const FOREIGN_SYNTAX = /\\[AZzhQ]|\[:[a-z]+:\](?=.*\])/;
/** Node.js backtracks without end, where Bun gives up after about a second. */
const BACKTRACKING_LIMIT_MS = 3000;
/** A search that takes at most this many steps ends within seconds, and is spared the cost of a time limit. */
const MAX_UNLIMITED_STEPS = 1e10;

function nativeMatcher(written: string, writtenFlags: string): RegexMatcher {
  const [, inlineFlags = "", pattern = ""] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(written) ?? [];
  const syntax = pattern.replaceAll("\\\\", "");
  const foreign = FOREIGN_SYNTAX.exec(syntax)?.[0];
  if (foreign) throw new Error(`JavaScript has no ${foreign}. Write ^ and $ for the ends, and a class such as [0-9].`);
  // Without the u flag, JavaScript reads \p{L} as the letters "p{L}".
  const unicode = /\\[pPu]\{/.test(syntax) && !writtenFlags.includes("v") ? "u" : "";
  const { source, flags } = new RegExp(pattern, [...new Set(`${writtenFlags}${inlineFlags}${unicode}g`)].join(""));
  // When Bun gives up, it reports that nothing matched. This also matches the end of the text, so a finished search
  // always finds something.
  const regex = new RegExp(`(?:${source})|(?![^])()`, flags.replace("y", ""));
  const worstCaseSteps = estimateSteps(source);
  let searchedLength = 0;
  const gaveUp = (): Error => {
    const reason = `The pattern ${quote(written)} is too much work on ${plural(searchedLength, "character")}`;
    return new ProofmarkError("regex_gave_up", reason);
  };

  const findFrom = (text: string, from: number): TextSpan | undefined => {
    if (from > text.length) return undefined;
    searchedLength = text.length;
    // Setting lastIndex before each search keeps interleaved searches apart, without matchAll's copy of the regex.
    regex.lastIndex = from;
    const match = execOrNull(regex, text);
    if (!match) throw gaveUp();
    return match.at(-1) === undefined ? { start: match.index, end: match.index + match[0].length } : undefined;
  };
  const findAfter = (text: string, { start, end }: TextSpan): TextSpan | undefined =>
    findFrom(text, end > start ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1));

  let limit: TimeLimit | undefined;
  return function* (text) {
    if (worstCaseSteps(text.length) <= MAX_UNLIMITED_STEPS) {
      for (let span = findFrom(text, 0); span; span = findAfter(text, span)) yield span;
      return;
    }
    limit ??= createTimeLimit(BACKTRACKING_LIMIT_MS, gaveUp);
    yield* matchesWithin(limit, (previous) => (previous ? findAfter(text, previous) : findFrom(text, 0)));
  };
}

/** Node.js throws when a search runs out of stack, where Bun returns `null`. */
function execOrNull(regex: RegExp, text: string): RegExpExecArray | null {
  try {
    return regex.exec(text);
  } catch {
    return null;
  }
}

/**
 * A rough upper bound on a search's steps, by the text's length. Each open-ended repeat multiplies them by that length,
 * and each alternative or optional part doubles them. A group that repeats can make them exponential.
 */
function estimateSteps(source: string): (length: number) => number {
  const syntax = source.replace(/\\.|\[(?:\\.|[^\]\\])*\]/gs, "_").replaceAll("(?", "(");
  if (/\)[*+{]/.test(syntax)) return () => Number.POSITIVE_INFINITY;
  const repeats = syntax.match(/[*+]|\{\d+,/g)?.length ?? 0;
  const choices = syntax.match(/[?|]/g)?.length ?? 0;
  return (length) => length ** (repeats + 1) * 2 ** choices;
}

/** Most callers want only the first match. The others are found together, since each use of a time limit has a cost. */
function* matchesWithin(
  limit: TimeLimit,
  findNext: (previous?: TextSpan) => TextSpan | undefined,
  isFirstQuick = false,
): Generator<TextSpan> {
  const first = isFirstQuick ? findNext() : limit(() => findNext());
  if (!first) return;
  yield first;
  yield* limit(() => {
    const rest: TextSpan[] = [];
    for (let span = findNext(first); span; span = findNext(span)) rest.push(span);
    return rest;
  });
}

/** RE2 takes milliseconds for this many steps, which are its instructions times the text's characters. */
const MAX_UNLIMITED_RE2_STEPS = 1e5;

/** RE2's time for a match grows with the pattern's length times the text's, so it needs a time limit too. */
async function linearCompiler(): Promise<Compile> {
  const [{ RE2JS }, limit] = await Promise.all([import("re2js"), limitUntrusted("A pattern", false)]);
  const bits: Record<string, number> = { i: RE2JS.CASE_INSENSITIVE, m: RE2JS.MULTILINE, s: RE2JS.DOTALL };
  return (pattern, flags) => {
    const mask = [...flags].reduce((all, flag) => all | (bits[flag] ?? 0), 0);
    const regex = limit(() => RE2JS.compile(RE2JS.translateRegExp(pattern), mask));
    return (text) => {
      const matcher = regex.matcher(text);
      const findNext = (): TextSpan | undefined =>
        matcher.find() ? { start: matcher.start(), end: matcher.end() } : undefined;
      return matchesWithin(limit, findNext, regex.programSize() * text.length <= MAX_UNLIMITED_RE2_STEPS);
    };
  };
}
