// The first release hashed a check's own text, and not the constants and helpers that it uses. Its baselines therefore
// cannot show an edit to those. The repository's history can.
import type { Case } from "../../core/model/case.ts";
import { SourceAtCommit } from "../../core/source/history.ts";
import { git } from "../../core/util/git.ts";
import type { Check } from "../../evaluators/check.ts";
import type { Evaluation } from "../evaluation.ts";
import { codeUsedBy, loadSourceReader } from "../plan/check-hash.ts";
import { baselineFileName } from "./baseline.ts";

/** `testCase` is given if the check is written in that case. */
export type UsesEditedCode = (check: Check, testCase?: Case) => boolean;

/** Compares the code that a check uses with the commit that added the baseline of this run, if there is one. */
export async function editedCodeFinder({ name, scope: { files } }: Evaluation, run: string): Promise<UsesEditedCode> {
  await loadSourceReader();
  let accepted: { source?: SourceAtCommit } | undefined;
  return (check, testCase) =>
    codeUsedBy(check, testCase).some((node) => {
      accepted ??= { source: sourceWhenAdded(files.directory, baselineFileName(name), run) };
      return accepted.source?.had(node) === false;
    });
}

function sourceWhenAdded(folder: string | undefined, file: string, run: string): SourceAtCommit | undefined {
  if (folder === undefined) return undefined;
  const log = git(folder, "log", "--all", "--reverse", "--format=%H", `-S${run}`, "--", file);
  const commit = /^[\da-f]+$/m.exec(log?.stdout.toString() ?? "")?.[0];
  return commit === undefined ? undefined : new SourceAtCommit(commit);
}
