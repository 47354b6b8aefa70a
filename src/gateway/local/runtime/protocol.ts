import type { StoredError } from "../../../core/errors.ts";
import type { ModelFolder } from "../folder.ts";
import type { LocalModel, LocalTask } from "../model.ts";

/** What a model's process is started with. */
export interface Assignment {
  /** The model's name in messages. */
  model: string;
  task: LocalTask;
  folder: ModelFolder;
  /** The main file of `@huggingface/transformers`. */
  library: string;
}

/** What a model's configuration says about its results. */
export type Labelling = Pick<LocalModel<unknown>, "labels" | "multiLabel">;

/** Asks for a text's result, or cancels that. A request with no text is answered with the model's `Labelling`. */
export interface Request {
  id: number;
  text?: string;
  cancel?: true;
}

/** The answer to the request with this id. */
export interface Reply {
  id: number;
  result?: unknown;
  error?: StoredError;
}
