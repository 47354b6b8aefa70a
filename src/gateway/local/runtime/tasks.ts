import { readFileSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { ProofmarkError } from "../../../core/errors.ts";
import { POOLING_FILE } from "../folder.ts";
import type { LabelledWord, LocalResults, LocalTask } from "../model.ts";
import { loadEncoder, type Window } from "./encoder.ts";
import type { Assignment, Labelling } from "./protocol.ts";
import { sentencesOf, unknownWords, type Word, wordsOf } from "./words.ts";

/** The part of a model's config.json that we read. */
interface ModelConfig {
  architectures?: string[];
  id2label?: Record<string, string>;
  problem_type?: string;
  max_position_embeddings?: number;
}

interface Runner<Result> {
  labelling: Labelling;
  run(text: string, signal: AbortSignal): Promise<Result>;
}

const NO_SPECIAL_TOKENS = { add_special_tokens: false };
const LETTERS = /\p{L}/gu;
const LETTERS_AND_SYMBOLS = /[\p{L}\p{N}\p{S}]/gu;
/** Classifiers are trained on short texts. In a long window, one sentence is drowned out by the rest. */
const SHORT_WINDOW = 126;
const SENTENCES_AT_ONCE = 32;

const LOADERS: {
  [Task in LocalTask]: (assignment: Assignment, config: ModelConfig) => Promise<Runner<LocalResults[Task]>>;
} = {
  embedding: loadEmbedder,
  "text classification": loadTextClassifier,
  "token classification": loadTokenClassifier,
};

/** Loads the model, and throws unless both its configuration and its output are those of the task. */
export async function loadTask(assignment: Assignment): Promise<Runner<unknown>> {
  return LOADERS[assignment.task](assignment, readJsonFile(assignment, "config.json") as ModelConfig);
}

async function loadEmbedder(assignment: Assignment, config: ModelConfig): Promise<Runner<number[]>> {
  // Many embedding models keep the name of the masked language model from which they were trained.
  requireArchitecture(assignment, config, /(?<!Classification|QuestionAnswering|LMHeadModel|Generation)$/);
  const pool = poolingOf(assignment);
  const { tokenizer, read } = await loadEncoder(assignment, config.max_position_embeddings, (outputs) => {
    const output = outputs.sentence_embedding ?? outputs.last_hidden_state ?? outputs.token_embeddings;
    if (!output) throw wrongTask(assignment, "it gives no embeddings");
    return output;
  });
  return {
    labelling: { labels: [], multiLabel: false },
    async run(text, signal) {
      const ids = tokenizer.encode(text, NO_SPECIAL_TOKENS);
      requireReadable(assignment, text, unknownWords(text, tokenizer), LETTERS_AND_SYMBOLS);
      const windows = await read(ids, signal);
      // Each window counts by the tokens that it adds to the one before it.
      const weights = windows.map(({ end }, index) => Math.max(1, end - (windows[index - 1]?.end ?? 0)));
      return mean(
        windows.map(({ rows }) => pool(rows)),
        weights,
      );
    },
  };
}

async function loadTextClassifier(assignment: Assignment, config: ModelConfig): Promise<Runner<number[][]>> {
  requireArchitecture(assignment, config, /(?<!TokenClassification|MaskedLM|Model|QuestionAnswering|CausalLM)$/);
  if (config.problem_type === "regression") throw wrongTask(assignment, "it gives a number and no label");
  const { labels, tokenizer, capacity, read } = await loadClassifier(assignment, config, 2);
  const multiLabel = config.problem_type === "multi_label_classification" || labels.length === 1;
  return {
    labelling: { labels, multiLabel },
    async run(text, signal) {
      const ids = tokenizer.encode(text, NO_SPECIAL_TOKENS);
      if (ids.length === 0 || !/\S/.test(text)) return [];
      requireReadable(assignment, text, unknownWords(text, tokenizer), LETTERS);
      // A text that fits is read whole, so that it gets the label that the model's authors would see.
      const windows = await read(ids, signal, ids.length <= capacity ? capacity : SHORT_WINDOW);
      return windows.flatMap(({ rows }) => rows.map(multiLabel ? sigmoid : softmax));
    },
  };
}

async function loadTokenClassifier(assignment: Assignment, config: ModelConfig): Promise<Runner<LabelledWord[]>> {
  requireArchitecture(assignment, config, /(?<!SequenceClassification|MaskedLM|Model|QuestionAnswering|CausalLM)$/);
  const { labels, tokenizer, leading, read } = await loadClassifier(assignment, config, 3);
  const hasUnknown = (ids: number[]): boolean => ids.includes(tokenizer.unk_token_id ?? -1);
  const label = async (words: Word[], signal: AbortSignal): Promise<LabelledWord[]> => {
    const rows = rowsByToken(
      await read(
        words.flatMap(({ ids }) => ids),
        signal,
        SHORT_WINDOW,
      ),
      leading,
    );
    let position = 0;
    return words.map(({ start, end, ids }) => {
      // A model is trained to label a word by its first token.
      const probabilities = softmax(rows[position] as Float32Array);
      position += ids.length;
      return { start, end, probabilities, isUnknown: hasUnknown(ids) };
    });
  };
  return {
    labelling: { labels, multiLabel: false },
    async run(text, signal) {
      const words = wordsOf(text, tokenizer);
      const unknown = words.filter(({ ids }) => hasUnknown(ids));
      requireReadable(
        assignment,
        text,
        unknown.map(({ start, end }) => text.slice(start, end)),
        LETTERS,
      );
      return (
        await pLimit(SENTENCES_AT_ONCE).map(sentencesOf(text, words), (sentence) => label(sentence, signal))
      ).flat();
    },
  };
}

/** A text classifier's logits have two dimensions, and a token classifier's three. */
async function loadClassifier(assignment: Assignment, config: ModelConfig, dimensions: number) {
  // A model with two labels that were never named is saved without them.
  const { id2label = { 0: "LABEL_0", 1: "LABEL_1" } } = config;
  const labels = Object.keys(id2label).map((_, index) => id2label[index] ?? `LABEL_${index}`);
  const encoder = await loadEncoder(assignment, config.max_position_embeddings, ({ logits }) => {
    if (logits?.dims.length === dimensions && logits.dims.at(-1) === labels.length) return logits;
    throw wrongTask(assignment, "its output is not a score for each label of its config.json");
  });
  return { ...encoder, labels };
}

/** Each token's row, from the window in which it has the most context: two windows meet in the middle of their overlap. */
function rowsByToken(windows: Window[], leading: number): Float32Array[] {
  return windows.flatMap(({ start, end, rows }, index) => {
    const from = Math.floor((start + (windows[index - 1]?.end ?? start)) / 2);
    const to = Math.floor((end + (windows[index + 1]?.start ?? end)) / 2);
    return rows.slice(leading + from - start, leading + to - start);
  });
}

/** How the tokens' vectors become one: as the model's files say, or else by their mean. */
function poolingOf(assignment: Assignment): (rows: Float32Array[]) => ArrayLike<number> {
  if (!assignment.folder.files.includes(POOLING_FILE)) return mean;
  const settings = readJsonFile(assignment, POOLING_FILE);
  const mode = String(
    settings.pooling_mode ?? Object.keys(settings).filter((key) => key.startsWith("pooling_mode_") && settings[key]),
  );
  if (/^(pooling_mode_)?mean(_tokens)?$/.test(mode)) return mean;
  if (/^(pooling_mode_)?cls(_token)?$/.test(mode)) return (rows) => rows[0] as Float32Array;
  if (/^(pooling_mode_)?lasttoken$/.test(mode)) return (rows) => rows.at(-1) as Float32Array;
  const hint = "Use a model that takes the mean, the first token or the last.";
  throw new ProofmarkError("local_model_unusable", `${assignment.model} pools its tokens by ${mode}`, { hint });
}

/**
 * Throws if most of the characters that `meaningful` matches are in words that the model does not know. It would see
 * all such texts as the same, and find nothing in any of them.
 */
function requireReadable({ model }: Assignment, text: string, unknown: string[], meaningful: RegExp): void {
  const count = (part: string): number => part.match(meaningful)?.length ?? 0;
  if (count(unknown.join("")) <= count(text) / 2) return;
  throw new ProofmarkError("text_unreadable", `${model} has no tokens for most of the text`);
}

function requireArchitecture(assignment: Assignment, { architectures }: ModelConfig, fitting: RegExp): void {
  const other = architectures?.find((name) => !fitting.test(name));
  if (other) throw wrongTask(assignment, `it is a ${other}`);
}

function wrongTask({ model, task }: Assignment, why: string): ProofmarkError {
  return new ProofmarkError("local_model_unusable", `${model} is not a model for ${task}: ${why}`, {
    hint: "Name one that is.",
  });
}

function readJsonFile({ folder }: Assignment, file: string): Record<string, unknown> {
  return JSON.parse(readFileSync(join(folder.path, file), "utf8"));
}

function mean(vectors: ArrayLike<number>[], weights = vectors.map(() => 1)): number[] {
  const total = weights.reduce((sum, weight) => sum + weight);
  return Array.from(
    vectors[0] ?? [],
    (_, at) =>
      vectors.reduce((sum, vector, index) => sum + (vector[at] as number) * (weights[index] as number), 0) / total,
  );
}

function softmax(logits: Float32Array): number[] {
  const highest = Math.max(...logits);
  const powers = Array.from(logits, (logit) => Math.exp(logit - highest));
  const total = powers.reduce((sum, power) => sum + power);
  return powers.map((power) => power / total);
}

function sigmoid(logits: Float32Array): number[] {
  return Array.from(logits, (logit) => 1 / (1 + Math.exp(-logit)));
}
