import type { TextSpan } from "../../core/sandbox/regex.ts";

interface Loaded {
  /** The SHA-256 of its weights, configuration and tokenizer. */
  digest: string;
}

interface Labelling extends Loaded {
  /** In the order of its probabilities. */
  labels: string[];
}

/** Turns a text into a vector. */
export interface EmbeddingModel extends Loaded {
  embed(text: string, signal?: AbortSignal): Promise<number[]>;
}

/** Labels a text as a whole. */
export interface TextClassifier extends Labelling {
  /** Several labels may hold at once, so their probabilities need not add up to 1. */
  multiLabel: boolean;
  /** The probability of each label, for each window of the text. A short text is one window. */
  classify(text: string, signal?: AbortSignal): Promise<number[][]>;
}

/** A word, and the probability of each label for it. */
export interface LabelledWord extends TextSpan {
  probabilities: number[];
}

/** Labels each word of a text. */
export interface TokenClassifier extends Labelling {
  /** The words in order. A punctuation mark is a word too. */
  label(text: string, signal?: AbortSignal): Promise<LabelledWord[]>;
}

/** The kinds of model that run in this process, by their task. */
export interface LocalModels {
  embedding: EmbeddingModel;
  "text classification": TextClassifier;
  "token classification": TokenClassifier;
}

/** What a check needs a model to do. */
export type LocalTask = keyof LocalModels;
