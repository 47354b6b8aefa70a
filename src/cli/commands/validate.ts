import { plural } from "../../core/util/text.ts";
import { sanitize } from "../../reports/sanitize.ts";
import { paint } from "../../reports/terminal.ts";
import type { Inspection } from "../../suites/inspect-suite.ts";
import type { SuiteOptions } from "../../suites/suite-options.ts";
import type { Register } from "../command.ts";
import { withSuiteFlags } from "../suite-flags.ts";
import { inspectSuites } from "../tasks/for-each-suite.ts";

export const register: Register = (command, exit) => {
  withSuiteFlags(command).action(async (paths: string[], options: SuiteOptions) => {
    exit(await inspectSuites(paths, { kind: "validate", options }, show));
  });
};

function show({ file, suite, candidates, results }: Inspection): void {
  const size = `${plural(candidates.length, "candidate")}, ${plural(results, "case")} to run`;
  console.log(
    paint.green("✓"),
    sanitize(`${file}: ${suite} is valid, with ${results > 0 ? size : "its cases in the service's traffic"}`),
  );
}
