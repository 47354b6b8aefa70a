import { LRUCache } from "lru-cache";
import { toEvaluation } from "../../authoring/definition.ts";
import { uploadedFiles } from "../../core/config/files.ts";
import { parseYaml } from "../../core/config/yaml.ts";
import type { Case } from "../../core/model/case.ts";
import { parseExactly } from "../../core/util/long-integers.ts";
import type { Dataset } from "../../datasets/dataset.ts";
import type { Evaluation } from "../../engine/index.ts";
import { readUpload, type StoredDefinition, type Upload } from "../../storage/sql/tables/definitions.ts";
import { LIMITS, requireAtMost } from "../limits.ts";
import type { ThreadContext } from "../threads/context.ts";

export interface ParsedUpload extends Upload {
  /** The evaluation's name on the service, which the URL of the upload gave it. */
  name: string;
  document: unknown;
  /** The Evaluation with its own cases, once a run has asked for it. All its runs share this one copy. */
  evaluation?: Evaluation;
}

/** JSON up to this size is parsed as YAML, which is much slower but gives errors their lines. */
const SMALL_BYTES = 32 << 10;

/** Identifies the content of a stored Definition, so that what is cached under this key is never stale. */
export function contentKey({ hash, name }: StoredDefinition): string {
  return `${hash} ${name}`;
}

/** Reads stored Definitions, and keeps the most recently used in memory. */
export class DefinitionLoader {
  private readonly cache = new LRUCache<string, ParsedUpload, StoredDefinition>({
    maxSize: LIMITS.uploadBytes,
    sizeCalculation: ({ source, files }) => files.values().reduce((sum, { size }) => sum + size, source.size),
    // A run that waits for a Definition must get it, even if the entry is evicted meanwhile.
    ignoreFetchAbort: true,
    fetchMethod: async (_key, _stale, { context: definition }) =>
      parseUpload(definition.name, await readUpload(this.context.db, definition)),
  });

  constructor(private readonly context: ThreadContext) {}

  /** `dataset` replaces the Definition's own cases. */
  async load(definition: StoredDefinition, dataset?: Dataset): Promise<Evaluation> {
    const parsed = await this.cache.forceFetch(contentKey(definition), { context: definition });
    if (dataset) return toUntrustedEvaluation(this.context, parsed, dataset);
    parsed.evaluation ??= toUntrustedEvaluation(this.context, parsed);
    return parsed.evaluation;
  }
}

export async function parseUpload(name: string, upload: Upload): Promise<ParsedUpload> {
  return { ...upload, name, document: await parseDocument(upload) };
}

async function parseDocument({ source, label }: Upload): Promise<unknown> {
  const text = await source.text();
  if (source.size <= SMALL_BYTES) return parseYaml(text, label);
  try {
    return parseExactly(text);
  } catch {
    const hint = "Send valid JSON, or keep the rows in a CSV or JSONL file.";
    requireAtMost("the bytes of a Definition in YAML", source.size, LIMITS.yamlDefinitionBytes, hint);
    return parseYaml(text, label);
  }
}

/** What came over the API is data: it can reach its own files and what the operator declared, and nothing else. */
export function toUntrustedEvaluation(
  { config }: Pick<ThreadContext, "config">,
  parsed: ParsedUpload,
  dataset?: Dataset,
): Evaluation {
  const scope = { files: uploadedFiles(parsed.files), config, trusted: false };
  const evaluation = toEvaluation(parsed.document, scope, { at: { file: parsed.label }, dataset });
  return { ...evaluation, name: parsed.name, dataset: inMemory(evaluation.dataset) };
}

/** Reads a dataset once, on first use, and refuses one that is past the service's limits. */
function inMemory(dataset: Dataset): Dataset {
  let reading: Promise<{ rows: Case[]; hash: string }> | undefined;
  const contents = (): ReturnType<typeof readWithinLimits> => (reading ??= readWithinLimits(dataset));
  return {
    async *cases() {
      yield (await contents()).rows;
    },
    hash: async () => (await contents()).hash,
    cells: dataset.cells,
  };
}

async function readWithinLimits(dataset: Dataset): Promise<{ rows: Case[]; hash: string }> {
  const rows: Case[] = [];
  for await (const batch of dataset.cases()) {
    requireAtMost("the rows of a dataset", rows.length + batch.length, LIMITS.rows);
    for (const row of batch) {
      const checks = [row, ...(row.turns ?? [])].reduce((sum, { evaluators = [] }) => sum + evaluators.length, 0);
      requireAtMost("the evaluators of a row", checks, LIMITS.entries);
      rows.push(row);
    }
  }
  return { rows, hash: await dataset.hash() };
}
