import type { TextSpan } from "../../core/sandbox/regex.ts";

/** A trained model that runs on this machine. */
export interface LocalModel<Result> {
  /** The SHA-256 of its weights, configuration and tokenizer. */
  digest: string;
  /** A classifier's labels, in the order of its probabilities. */
  labels: string[];
  /** Several labels may hold at once, so their probabilities need not add up to 1. */
  multiLabel: boolean;
  /** Reads the whole text, however long. Concurrent calls are batched. */
  run(text: string, signal?: AbortSignal): Promise<Result>;
}

/** A word or a punctuation mark, and the probability of each label for it. */
export interface LabelledWord extends TextSpan {
  probabilities: number[];
  /** The model has no token for some of it. */
  isUnknown: boolean;
}

/** What a model gives for a text, by its task. */
export interface LocalResults {
  embedding: number[];
  /** The probability of each label, for each window of the text. A short text has one, and a blank text none. */
  "text classification": number[][];
  "token classification": LabelledWord[];
}

/** What a check needs a model to do. */
export type LocalTask = keyof LocalResults;

/** The model of each task. */
export type LocalModels = { [Task in LocalTask]: LocalModel<LocalResults[Task]> };
