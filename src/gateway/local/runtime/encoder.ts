import { basename, dirname } from "node:path";
import { ProofmarkError } from "../../../core/errors.ts";
import { Batcher } from "./batcher.ts";
import type { Assignment } from "./protocol.ts";
import { loadTransformers, type Tensor, type Tokenizer } from "./transformers.ts";

/** Some models take more, but time and memory grow with the square of the length. */
const MAX_WINDOW = 512;
/** A long text queues this many windows at a time, so that it holds up no other text and can be cancelled. */
const WINDOWS_AT_ONCE = 8;
const PROBES = ["a", "No, thank you!", "Maria paid 42 euros in Oslo."];

/** A stretch of a text's tokens, and what the model gave for it. */
export interface Window {
  /** The positions of its first token, and of the one after its last, among the text's. */
  start: number;
  end: number;
  /** One row for the whole window, or one for each token, with the special tokens around the text's. */
  rows: Float32Array[];
}

/** A model and its tokenizer. */
export interface Encoder {
  tokenizer: Tokenizer;
  /** How many special tokens come before the text's in each window. */
  leading: number;
  /** How many of a text's tokens the model takes at once. */
  capacity: number;
  /** Runs the model on windows of at most `size` tokens, which together hold every token. */
  read(ids: number[], signal: AbortSignal, size?: number): Promise<Window[]>;
}

/** `pick` chooses among the graph's outputs, and throws if it has none that suits the task. */
export async function loadEncoder(
  { model, folder, library }: Assignment,
  positions: number | undefined,
  pick: (outputs: Record<string, Tensor | undefined>) => Tensor,
): Promise<Encoder> {
  const { AutoModel, AutoTokenizer, Tensor } = loadTransformers(library);
  const tokenizer = await AutoTokenizer.from_pretrained(folder.path, { local_files_only: true });
  const graph = await AutoModel.from_pretrained(folder.path, {
    local_files_only: true,
    subfolder: dirname(folder.weights),
    model_file_name: basename(folder.weights, ".onnx"),
    // The library adds a suffix to the file's name for any other type. The file itself says what its numbers are.
    dtype: "fp32",
    device: "cpu",
  });
  const limit = Math.min(MAX_WINDOW, tokenizer.model_max_length, positions ?? MAX_WINDOW);
  const [before, after] = specialTokens(tokenizer);
  const capacity = limit - before.length - after.length;

  const batcher = new Batcher(async (windows, length) => {
    const tensorOf = (valueAt: (id: number | undefined) => number): Tensor => {
      const values = windows.flatMap((ids) => Array.from({ length }, (_, index) => valueAt(ids[index])));
      return new Tensor("int64", BigInt64Array.from(values, BigInt), [windows.length, length]);
    };
    const input_ids = tensorOf((id) => id ?? tokenizer.pad_token_id ?? 0);
    const attention_mask = tensorOf((id) => Number(id !== undefined));
    const output = pick(await graph({ input_ids, attention_mask }));
    return windows.map((ids, index) => rowsOf(output, index, ids.length));
  }, limit);
  await batcher.tryBatching(PROBES.map((text) => tokenizer.encode(text).slice(0, limit)));

  return {
    tokenizer,
    leading: before.length,
    capacity,
    async read(ids, signal, size = capacity) {
      const spans = windowSpans(ids.length, Math.min(size, capacity));
      const windows: Window[] = [];
      while (spans.length > 0) {
        signal.throwIfAborted();
        const running = spans.splice(0, WINDOWS_AT_ONCE).map(async ({ start, end }) => {
          const rows = await batcher.run([...before, ...ids.slice(start, end), ...after]);
          if (rows.every((row) => row.every(Number.isFinite))) return { start, end, rows };
          throw new ProofmarkError("local_model_failed", `${model} gave a result that is not a number`);
        });
        windows.push(...(await Promise.all(running)));
      }
      return windows;
    },
  };
}

/** Half of a window is also in the next, so that whatever lies across an edge is seen whole. */
function windowSpans(count: number, size: number): Pick<Window, "start" | "end">[] {
  const step = Math.max(1, Math.floor(size / 2));
  const length = Math.max(1, Math.ceil((count - size) / step) + 1);
  return Array.from({ length }, (_, index) => ({ start: index * step, end: Math.min(count, index * step + size) }));
}

/** The tokens that the tokenizer puts before and after a text, such as `[CLS]` and `[SEP]`. */
function specialTokens(tokenizer: Tokenizer): [number[], number[]] {
  const bare = tokenizer.encode("a", { add_special_tokens: false });
  const whole = tokenizer.encode("a");
  const start = whole.indexOf(bare[0] as number);
  return [whole.slice(0, start), whole.slice(start + bare.length)];
}

/** One window's part of a batch's output, without the rows of its padding. */
function rowsOf({ dims, data }: Tensor, window: number, tokens: number): Float32Array[] {
  const width = dims.at(-1) as number;
  const offset = (window * data.length) / (dims[0] as number);
  return Array.from({ length: dims.length === 2 ? 1 : tokens }, (_, row) =>
    data.slice(offset + row * width, offset + (row + 1) * width),
  );
}
