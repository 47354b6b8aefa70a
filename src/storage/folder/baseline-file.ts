import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { diskFiles, readText } from "../../core/config/files.ts";
import { ProofmarkError } from "../../core/errors.ts";
import type { Baseline } from "../../core/model/baseline.ts";
import type { RunRecord } from "../../core/model/run.ts";
import { git } from "../../core/util/git.ts";
import { baselineFileName, baselineText, parseBaseline } from "../../engine/baseline/baseline.ts";
import type { PlanOptions } from "../../engine/index.ts";
import { maskNames } from "../../engine/masking/names.ts";
import { replaceText } from "./write.ts";

/** Writes a run's baseline beside its Definition or eval file, and returns the path. */
export function writeBaseline({ id, file }: RunRecord, baseline: Baseline): string {
  if (file === undefined || !existsSync(file)) {
    throw new ProofmarkError("file_not_found", `Run ${id} is of ${file ?? "no file"}, which is not here`, {
      hint: "Accept it from the folder where it was run.",
    });
  }
  const path = join(dirname(file), baselineFileName(baseline.suite));
  replaceText(path, [maskNames(baselineText(baseline))]);
  return path;
}

export async function readBaselineFile(path: string): Promise<Baseline> {
  return parseBaseline(await readText(diskFiles("."), path), path);
}

/** Reads baselines as they are at a git ref, even if they have been changed in the working tree. */
export function baselineAt(ref: string): PlanOptions["readBaseline"] {
  return ({ name, scope: { files } }) => {
    const commit = git(files.directory, "rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`);
    if (!commit)
      throw new ProofmarkError("baseline_ref_unknown", "Reading a baseline from a ref needs git", {
        hint: "Install it.",
      });
    if (!commit.success) {
      throw new ProofmarkError("baseline_ref_unknown", `Git cannot find "${ref}". ${commit.stderr}`.trim());
    }
    const path = baselineFileName(name);
    const stored = git(files.directory, "cat-file", "blob", `${commit.stdout.toString().trim()}:./${path}`);
    if (stored?.success) return parseBaseline(new TextDecoder().decode(stored.stdout), `${ref}:${files.label(path)}`);
    throw new ProofmarkError("baseline_missing", `${ref} has no baseline ${files.label(path)} to compare with`, {
      hint: `Record one with \`proofmark baseline accept\` and merge it into ${ref}; until then, run without --baseline-ref.`,
    });
  };
}
