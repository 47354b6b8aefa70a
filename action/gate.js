// Runs the gate, and resumes it after an outage. Its exit code is the action's.
import { spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { annotate, load, save, setOutputs, variable } from "./runner.js";

/** The classifications, in the order of their exit codes. */
const CLASSIFICATIONS = ["pass", "regression", "config_error", "harness_error", "inconclusive"];
const OUTAGE = CLASSIFICATIONS.indexOf("harness_error");

/** @typedef {{ code: number | null, failure?: Error, annotations: string[] }} Attempt */

const folder = variable("ACTION_FOLDER");
const plan = load(folder, "plan");
// This folder starts empty, so a resume cannot take over the verdict of some earlier run.
const runs = join(folder, "runs");
const reportFile = join(folder, "report.md");

// A cancelled run also exits with the code of an outage.
const cancel = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => cancel.abort());

let last = await attempt();
for (let retry = 1; retry <= plan.retries && last.code === OUTAGE && !cancel.signal.aborted; retry++) {
  annotate("notice", `The gate met an outage. Retry ${retry} of ${plan.retries} starts in ${plan.retryWaitSeconds} s.`);
  await sleep(plan.retryWaitSeconds * 1000, undefined, { signal: cancel.signal }).catch(() => {});
  if (!cancel.signal.aborted) last = await attempt();
}

const outcome = outcomeOf(last);
for (const line of last.annotations) console.log(line);
if (outcome.problem) annotate("error", outcome.problem);
save(folder, "outcome", outcome);
setOutputs({
  classification: outcome.classification,
  runs,
  "save-cache": plan.cacheToSave !== undefined && existsSync(plan.cacheToSave),
});
process.exitCode = CLASSIFICATIONS.indexOf(outcome.classification);

/**
 * Only the last attempt may leave a report, a summary or annotations. The others' errors may since have been mended.
 * @returns {Promise<Attempt>}
 */
function attempt() {
  rmSync(reportFile, { force: true });
  writeFileSync(variable("GITHUB_STEP_SUMMARY"), "");
  const hasRuns = existsSync(runs) && readdirSync(runs).some((name) => !name.startsWith("."));
  const [program = "", ...words] = plan.command;
  const flags = [...(hasRuns ? ["--resume"] : []), "--out", runs, "--markdown", reportFile];
  const child = spawn(program, [...words, "run", ...flags, ...plan.args], {
    cwd: plan.directory,
    env: { ...process.env, PATH: plan.searchPath },
    stdio: ["ignore", "pipe", "pipe"],
  });
  cancel.signal.addEventListener("abort", () => child.kill("SIGINT"));
  /** @type {string[]} */
  const annotations = [];
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) =>
      /^::error /.test(line) ? annotations.push(line) : console.log(line),
    );
  }
  return new Promise((resolve) => {
    child.on("error", (failure) => resolve({ code: null, failure, annotations }));
    child.on("close", (code) => resolve({ code, annotations }));
  });
}

/**
 * An exit code is a verdict only beside a report: `--help` exits with 0, and a package manager's error with 1.
 * @param {Attempt} attempt
 * @returns {import("./runner.js").Outcome}
 */
function outcomeOf({ code, failure }) {
  const command = plan.command.join(" ");
  if (failure) {
    const problem = `${command} did not start (${failure.message}). Install Proofmark first, or set the input command.`;
    return { classification: "config_error", problem };
  }
  const classification = CLASSIFICATIONS[code ?? -1];
  if (classification && existsSync(reportFile)) return { classification, report: readFileSync(reportFile, "utf8") };
  const ending = code === null ? "was killed" : `exited with ${code}`;
  return {
    classification: classification && code !== OUTAGE ? "config_error" : "harness_error",
    problem: `${command} ${ending} and gave no verdict. The log says why.`,
  };
}
