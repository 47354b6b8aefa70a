import type { CaseResult } from "../core/model/result.ts";
import { hasChangedJudge } from "../engine/index.ts";
import { FailurePicker, pickFailures } from "../reports/failures.ts";
import { MARKDOWN_FAILURES } from "../reports/markdown.ts";
import { CLI_WORDING } from "../reports/remedies.ts";
import { readResults, type StoredRun } from "../storage/folder/folder.ts";
import { runSuite, type SuiteContext, type SuiteSource } from "../suites/run-suite.ts";
import type { SuiteOptions } from "../suites/suite-options.ts";

/** Runs a suite, and picks the failed cases that its printed report shows. */
export async function runWithFailures(
  source: SuiteSource,
  options: SuiteOptions,
  context: SuiteContext = {},
): Promise<{ run: StoredRun; failures: CaseResult[] }> {
  const picker = new FailurePicker(MARKDOWN_FAILURES);
  const run = await runSuite(source, options, {
    wording: CLI_WORDING,
    ...context,
    onResult(result, earlier) {
      picker.add(result);
      context.onResult?.(result, earlier);
    },
  });
  // The picker cannot know which cases broke since the baseline, and after a change of judge it may hold results that
  // were replaced. Such runs are read back from disk.
  const { record } = run;
  const mustReread = hasChangedJudge(record.provenance) || record.candidates.some(({ comparison }) => comparison);
  const failures = mustReread ? pickFailures(record, () => readResults(run), MARKDOWN_FAILURES) : picker.failures;
  return { run, failures };
}
