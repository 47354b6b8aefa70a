import { formatNumber, listSome, quote } from "../../core/util/text.ts";
import type { LocalModels } from "../../gateway/local/model.ts";
import type { Outcome } from "../define.ts";

/** Where several labels may hold at once, each holds from this probability on. */
const HOLDS_FROM = 0.5;

interface Given {
  label: string;
  probability: number;
}

/** Labels a text with a local classifier. It passes if every label that any part of it gets is `wanted`. */
export async function labelLocally(
  { labels, multiLabel, run }: LocalModels["text classification"],
  text: string,
  wanted: string[],
  signal: AbortSignal,
): Promise<Outcome> {
  const windows = await run(text, signal);
  if (windows.length === 0) return { value: false, inapplicable: true, comment: "the text is blank" };
  const given = windows
    .flatMap((probabilities) => {
      const ranked = labels
        .map((label, index) => ({ label, probability: probabilities[index] as number }))
        .sort(surestFirst);
      return multiLabel ? ranked.filter(({ probability }) => probability >= HOLDS_FROM) : ranked.slice(0, 1);
    })
    .sort(surestFirst);
  const fitting = given.find(({ label }) => wanted.includes(label));
  const other = given.find(({ label }) => !wanted.includes(label));
  const decisive = other ?? fitting;
  if (!decisive) return { value: false, comment: "given none of the labels" };
  const found = `labelled ${quote(decisive.label)} with probability ${formatNumber(decisive.probability)}`;
  if (!other) return { value: true, comment: found, details: { ...decisive } };
  // A text with labels of both kinds fails under `not` as well, or a bad part could hide behind a good one.
  if (fitting) {
    return {
      value: false,
      inapplicable: true,
      comment: `${found}, as well as ${quote(fitting.label)}`,
      details: { ...other },
    };
  }
  return {
    value: false,
    comment: `${found}, not ${listSome(wanted.map((each) => quote(each)))}`,
    details: { ...other },
  };
}

function surestFirst(a: Given, b: Given): number {
  return b.probability - a.probability;
}
