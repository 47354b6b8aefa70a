import { toEvaluation } from "../../authoring/definition.ts";
import { uploadedFiles } from "../../core/config/files.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import type { Dataset } from "../../datasets/dataset.ts";
import type { Evaluation } from "../../engine/evaluation.ts";
import { readUpload, type StoredDefinition, type Upload } from "../../storage/sql/tables/definitions.ts";
import { LIMITS } from "../limits.ts";
import type { Service } from "../service.ts";
import { held } from "./held-dataset.ts";
import { parseDefinition } from "./parse.ts";

export interface Parsed extends Upload {
  /** The evaluation's name on the service, which the URL of the upload gave it. */
  name: string;
  document: unknown;
}

const CACHE_BYTES = LIMITS.uploadBytes;

/** By content and name, so that an entry is never stale. The least recently used comes first. */
const cache = new Map<string, { parsed: Promise<Parsed>; bytes: number }>();

/** Simultaneous runs of a Definition share one copy of its cases. */
const datasets = new WeakMap<Parsed, Dataset>();

/** A stored Definition as parsed, with its files. */
export function readDefinition({ db }: Service, definition: StoredDefinition): Promise<Parsed> {
  const { name } = definition;
  const hash = `${definition.hash} ${name}`;
  const read = async (): Promise<Parsed> => {
    const upload = await readUpload(db, definition);
    entry.bytes = [upload.source, ...upload.files.values()].reduce((sum, { size }) => sum + size, 0);
    let total = cache.values().reduce((sum, { bytes }) => sum + bytes, 0);
    for (const [key, { bytes }] of cache) {
      if (total <= CACHE_BYTES || key === hash) break;
      cache.delete(key);
      total -= bytes;
    }
    return { ...upload, name, document: await parseDefinition(upload) };
  };
  const entry = cache.get(hash) ?? { parsed: read(), bytes: 0 };
  cache.delete(hash);
  cache.set(hash, entry);
  entry.parsed.catch(() => cache.delete(hash));
  return entry.parsed;
}

/** What came over the API is data: it reaches its own files and what the operator declared, and nothing else. */
export function toUntrusted({ config }: Service, parsed: Parsed, dataset?: Dataset): Evaluation {
  const scope = { files: uploadedFiles(parsed.files), config, trusted: false };
  const evaluation = toEvaluation(parsed.document, scope, { at: { file: parsed.label }, dataset });
  const cases = dataset ? held(dataset) : getOrCreate(datasets, parsed, () => held(evaluation.dataset));
  return { ...evaluation, name: parsed.name, dataset: cases };
}
