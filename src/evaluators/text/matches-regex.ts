import { z } from "zod";
import { compileRegex } from "../../core/sandbox/regex.ts";
import { clip, quote } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";
import { placeholderOfPattern } from "../safety/patterns.ts";

/**
 * Checks that a regular expression matches somewhere in the answer.
 * @example matchesRegex(/NK-\d+/)
 */
export const matchesRegex = defineEvaluator({
  kind: "matches_regex",
  summary:
    "A regular expression matches somewhere in the text. The syntax is JavaScript's; a Definition sent to the service runs on RE2, which has no lookaround or backreferences.",
  params: z.strictObject({
    pattern: z
      .union([z.string().min(1, "An empty pattern would check nothing."), z.instanceof(RegExp)])
      .describe("The pattern, without slashes. In TypeScript, also a RegExp."),
    flags: z
      .string()
      .regex(/^[imsu]*$/, "Use any of i, m, s and u.")
      .default("")
      .describe("`i` ignores case, `m` makes `^` and `$` match at each line, `s` lets `.` match a line break."),
  }),
  positional: ["pattern"],
  readsText: true,
  traits: () => ({ seeks: "wanted" }),
  async maskMarkers({ pattern, flags = "" }, { trusted }) {
    if (typeof pattern !== "string") return [];
    const matches = await compileRegex(pattern, String(flags), trusted);
    return [{ isIn: (text) => !matches(text).next().done, marker: placeholderOfPattern(pattern) }];
  },
  async create({ pattern, flags }, { trusted }) {
    const written = typeof pattern === "string" ? { source: pattern, flags: "" } : pattern;
    const allFlags = [...new Set(written.flags + flags)].join("");
    const matches = await compileRegex(written.source, allFlags, trusted);
    const shown = `/${clip(written.source, 80)}/${allFlags}`;
    const masked = placeholderOfPattern(written.source);
    return ({ text }) => {
      const match = matches(text).next().value;
      if (!match && text.includes(masked)) return { value: true, comment: `text that was masked matches ${shown}` };
      return match
        ? { value: true, comment: `${quote(text.slice(match.start, match.end))} matches ${shown}` }
        : { value: false, comment: `nothing matches ${shown}` };
    };
  },
});
