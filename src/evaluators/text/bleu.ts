import { z } from "zod";
import { lazyRegex } from "../../core/util/lazy-regex.ts";
import { formatNumber } from "../../core/util/text.ts";
import { defineEvaluator } from "../define.ts";
import { isAscii, lowerCase, normalize, withPlainNumbers } from "./fold.ts";
import { ngramCount, ngramMatches, splitWords, vocabulary } from "./ngrams.ts";
import { againstReferences, needsExpected, referenceParam } from "./reference.ts";
import { spaceOut } from "./words.ts";

/** The rules of the WMT script mteval-v13a, whose order and overlaps published scores depend on. */
function mteval13a(text: string): string[] {
  const line = text
    .replaceAll("<skipped>", "")
    .replaceAll("-\n", "")
    .replaceAll("&quot;", '"')
    .replaceAll("&amp;", "&")
    .replaceAll("&lt;", "<")
    .replaceAll("&gt;", ">");
  return splitWords(
    ` ${line} `
      .replace(/[!-&(-+/:-@[-`{-~]/g, " $& ")
      .replace(/(\D)([.,])/g, "$1 $2 ")
      .replace(/([.,])(\D)/g, " $1 $2")
      .replace(/(\d)-/g, "$1 - "),
  );
}

/** Splits off every symbol, and any punctuation that is not between digits. */
function international(text: string): string[] {
  return splitWords(
    text
      .replace(/(\P{N})(\p{P})/gu, "$1 $2 ")
      .replace(/(\p{P})(\P{N})/gu, " $1 $2")
      .replace(/\p{S}/gu, " $& "),
  );
}

/** The marks of other scripts, such as 。 and ।, which 13a would leave on their words. */
const foreignPunctuation = lazyRegex(String.raw`(?![\0-\xff\u2000-\u206f])\p{P}`, "gu");

/** 13a, extended to the scripts that it was not made for. */
function anyScript(text: string): string[] {
  if (isAscii(text)) return mteval13a(text);
  const plain = withPlainNumbers(normalize(text, "NFC")).replaceAll("−", "-").replaceAll("\u200b", " ");
  return mteval13a(spaceOut(plain).replace(foreignPunctuation(), " $& "));
}

const BLEU_TOKENIZERS = {
  "13a": mteval13a,
  intl: international,
  char: (text: string): string[] => text.match(/\S/gu) ?? [],
  none: splitWords,
};

const ORDER = 4;

const params = z.strictObject({
  value: referenceParam,
  tokenize: z
    .enum(["13a", "intl", "char", "none"])
    .optional()
    .describe("One of sacreBLEU's rules for splitting words. By default, `13a` is extended to every script."),
  lowercase: z.boolean().default(false).describe("Ignore case."),
  smooth_method: z
    .enum(["exp", "floor", "add-k", "none"])
    .default("exp")
    .describe("What an n-gram length without a match counts for."),
  smooth_value: z.number().nonnegative().nullish().describe("For `floor` (0.1 by default) and `add-k` (1)."),
  effective_order: z.boolean().default(true).describe("Leave out the n-gram lengths that the text is too short for."),
});

/**
 * Grades the answer by sentence-level BLEU against one or more references, from 0 to 1.
 * @example bleu("The cat sat on the mat.", { min: 0.4 })
 */
export const bleu = defineEvaluator({
  kind: "bleu",
  summary: "Sentence-level BLEU against one or more references, as sacreBLEU computes it, but from 0 to 1.",
  params,
  positional: ["value"],
  readsText: true,
  graded: true,
  traits: needsExpected,
  create(options) {
    const split = options.tokenize ? BLEU_TOKENIZERS[options.tokenize] : anyScript;
    const lower = options.tokenize ? (text: string): string => text.toLowerCase() : lowerCase;
    return againstReferences(options.value, (text, texts) => {
      const encode = vocabulary();
      const read = (each: string): Int32Array => encode(split((options.lowercase ? lower(each) : each).trimEnd()));
      const [answer, references] = [read(text), texts.map(read)];
      const matches = ngramMatches(answer, references, ORDER);
      const totals = matches.map((_, index) => ngramCount(answer, index + 1));
      const gap = (length: number): number => Math.abs(length - answer.length);
      const [closest = 0] = references.map(({ length }) => length).sort((a, b) => gap(a) - gap(b) || a - b);
      const brevity = Math.min(1, Math.exp(1 - closest / Math.max(answer.length, 1)));
      const value = Math.min(1, brevity * meanPrecision(matches, totals, options));
      const shares = matches.map((count, index) => `${count}/${totals[index]}`).join(", ");
      const short = brevity < 1 ? `; ${answer.length} words for the reference's ${closest}` : "";
      return { value, comment: `BLEU ${formatNumber(value)}: matching 1- to 4-grams ${shares}${short}` };
    });
  },
});

/** The geometric mean of the smoothed n-gram precisions. */
function meanPrecision(matches: number[], totals: number[], options: z.output<typeof params>): number {
  const { smooth_method: method, smooth_value: amount, effective_order } = options;
  if (matches[0] === 0) return 0;
  const precisions: number[] = [];
  let halved = 1;
  for (const [index, count] of matches.entries()) {
    const added = method === "add-k" && index > 0 ? (amount ?? 1) : 0;
    const total = (totals[index] as number) + added;
    if (total === 0) break;
    if (count + added > 0) precisions.push((count + added) / total);
    else if (method === "floor") precisions.push((amount ?? 0.1) / total);
    else if (method === "exp") {
      halved /= 2;
      precisions.push(halved / total);
    } else return 0;
  }
  if (!effective_order && precisions.length < ORDER) return 0;
  return precisions.reduce((product, each) => product * each) ** (1 / precisions.length);
}
