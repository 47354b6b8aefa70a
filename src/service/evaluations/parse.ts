import { Worker } from "node:worker_threads";
import { adoptYaml, parseYaml } from "../../core/config/yaml.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { entryPath } from "../../core/package.ts";
import { parseExactly } from "../../core/util/long-integers.ts";
import type { Upload } from "../../storage/sql/tables/definitions.ts";
import { LIMITS, requireAtMost } from "../limits.ts";
import type { Parsing } from "./parse-thread.entry.ts";

/** The YAML parser reads this much in a few dozen milliseconds, and gives errors their lines, in JSON too. */
const SMALL_BYTES = 32 << 10;

/** One thread at a time, since each takes about a hundred times its text in memory. */
let previous: Promise<unknown> = Promise.resolve();

export async function parseDefinition({ source, label }: Upload): Promise<unknown> {
  const text = await source.text();
  if (source.size <= SMALL_BYTES) return parseYaml(text, label);
  try {
    return parseExactly(text);
  } catch {
    const hint = "Send valid JSON, or keep the rows in a CSV or JSONL file.";
    requireAtMost("the bytes of a Definition in YAML", source.size, LIMITS.yamlDefinitionBytes, hint);
  }
  const parsed = previous.then(() => parseOnThread(text, label));
  previous = parsed.then(ignore, ignore);
  return parsed;
}

async function parseOnThread(text: string, file: string): Promise<unknown> {
  const thread = new Worker(entryPath("parse-thread"), { workerData: { text, file } });
  try {
    const outcome = await new Promise<Parsing>((resolve, reject) => {
      thread.once("message", resolve).once("error", reject);
    });
    if ("code" in outcome) throw ProofmarkError.restore(outcome);
    return adoptYaml(outcome);
  } finally {
    thread.terminate();
  }
}

function ignore(): void {}
