// The part of `@huggingface/transformers` that we use. Its own types are not imported, since it may be absent.
import { createRequire } from "node:module";

/** An array of numbers with several dimensions, stored flat. */
export interface Tensor {
  dims: number[];
  data: Float32Array;
}

/** Turns text into the ids of a model's tokens. */
export interface Tokenizer {
  encode(text: string, options?: { add_special_tokens: boolean }): number[];
  tokenize(text: string): string[];
  model_max_length: number;
  pad_token_id?: number;
  unk_token_id?: number;
}

/** An ONNX graph, from named inputs to named outputs. */
export type Graph = (inputs: Record<string, Tensor>) => Promise<Record<string, Tensor | undefined>>;

/** The package's exports. */
export interface Transformers {
  AutoTokenizer: { from_pretrained(folder: string, options: object): Promise<Tokenizer> };
  AutoModel: { from_pretrained(folder: string, options: object): Promise<Graph> };
  Tensor: new (type: "int64", data: BigInt64Array, dims: number[]) => Tensor;
}

/** Loads the package from its main file. */
export function loadTransformers(file: string): Transformers {
  return createRequire(file)(file);
}
