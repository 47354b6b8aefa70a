import { posix } from "node:path";
import { ProofmarkError } from "../../core/errors.ts";
import type { Baseline } from "../../core/model/baseline.ts";
import { quote } from "../../core/util/text.ts";
import { baselineFileName, parseBaseline } from "../../engine/baseline/baseline.ts";
import type { PlanOptions } from "../../engine/index.ts";
import type { Db } from "../../storage/sql/schema.ts";
import type { StoredDefinition } from "../../storage/sql/tables/definitions.ts";
import { getFile } from "../../storage/sql/tables/files.ts";

async function readStoredBaseline(db: Db, evaluation: string, hash: string): Promise<Baseline> {
  return parseBaseline(await (await getFile(db, evaluation, hash)).text(), baselineFileName(evaluation));
}

/** A baseline file that was uploaded with the Definition is used as in a local run, in place of an accepted run. */
export function hasBaselineFile({ name, manifest }: StoredDefinition): boolean {
  return manifest.files.some(([path]) => posix.normalize(path) === baselineFileName(name));
}

/** `hash` names the baseline that was accepted through the API, if one was. */
export function baselineReader(db: Db, definition: StoredDefinition, hash?: string): PlanOptions["readBaseline"] {
  if (hasBaselineFile(definition)) return undefined;
  const { name } = definition;
  return () => {
    if (hash !== undefined) return readStoredBaseline(db, name, hash);
    const hint = `Upload it with its baseline file; or run it with "without_baseline": true, and PUT that run's id to /v1/evaluations/${encodeURIComponent(name)}/baseline.`;
    throw new ProofmarkError("baseline_missing", `${quote(name)} has no baseline to compare with`, { hint });
  };
}
