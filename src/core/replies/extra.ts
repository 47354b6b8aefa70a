// A reply may have fields beside the ones that we know. They are kept for users' own checks.
import { isRecord } from "../config/validate.ts";
import { ProofmarkError } from "../errors.ts";
import { snakeCase } from "../model/declaration.ts";
import type { Transcript } from "../model/transcript.ts";
import { lostInJson } from "../util/json-value.ts";
import { parseExactly, toJson } from "../util/long-integers.ts";
import { quote } from "../util/text.ts";
import { isStopKey } from "./stop-reason.ts";

/** Ordinary names that happen to be one letter away from a known key. */
const ORDINARY_NAMES = [
  "content",
  "contest",
  "contexts",
  "errno",
  "errors",
  "extras",
  "firsttokens",
  "latencys",
  "message",
  "outputs",
  "stage",
  "step",
  "stops",
  "tool",
  "values",
] as const;

export type OrdinaryName = (typeof ORDINARY_NAMES)[number];

/** Sorts a reply's keys into the known, the misspelt and the extra ones. */
export class ExtraFields {
  /** Each known key, under its letters and under each way to leave out one of them. */
  private readonly byLetters: Map<string, string>;

  /** `known` is in snake_case. */
  constructor(private readonly known: string[]) {
    this.byLetters = new Map(known.flatMap((key) => withOneLetterLess(lettersOf(key)).map((form) => [form, key])));
  }

  /**
   * The reply's other fields, and those that it lists under `extra`, whatever their names. Each is as it will be once
   * it has been stored, so that a rescore sees the same.
   */
  of(reply: Record<string, unknown>): Pick<Transcript, "extra" | "extraLost"> {
    const others = Object.entries(reply).filter(([key]) => !this.known.includes(snakeCase(key)) && !isStopKey(key));
    if (others.length === 0) return {};
    const fields = others.flatMap(([key, value]): [string, unknown][] => {
      if (value === undefined) return [];
      if (key === "extra" && isRecord(value)) return Object.entries(value).filter(([, each]) => each !== undefined);
      this.rejectMisspelt(key, reply);
      return [[key, value]];
    });
    const { kept, lost } = Object.groupBy(fields, ([, value]) => (lostInJson(value) ? "lost" : "kept"));
    return {
      extra: kept && (parseExactly(toJson(Object.fromEntries(kept))) as Transcript["extra"]),
      extraLost: lost?.map(([key]) => key),
    };
  }

  /** As an extra field, a misspelt `completed: false` would let an unfinished answer pass. */
  private rejectMisspelt(key: string, reply: object): void {
    const letters = lettersOf(key);
    if (ORDINARY_NAMES.includes(letters as OrdinaryName)) return;
    const meant = withOneLetterLess(letters)
      .map((form) => this.byLetters.get(form))
      .find(Boolean);
    if (meant === undefined || Object.keys(reply).some((each) => snakeCase(each) === meant)) return;
    throw new ProofmarkError("invalid_transcript", `The transcript has an unknown key ${quote(key)}`, {
      hint: `Did you mean ${meant}? If it is a field of your own, put it under extra.`,
    });
  }
}

function lettersOf(key: string): string {
  return key.replace(/[_-]/g, "").toLowerCase();
}

/** No known key is nearly this long. */
const MAX_LETTERS = 30;

/** Two words share one of these forms if they differ by a letter that is missing, added, replaced or moved. */
function withOneLetterLess(word: string): string[] {
  if (word.length > MAX_LETTERS) return [word];
  return [word, ...Array.from(word, (_, index) => word.slice(0, index) + word.slice(index + 1))];
}
