import { InvalidArgumentError } from "commander";
import { ProofmarkError } from "../../core/errors.ts";
import { EXIT_CODES, worstOf } from "../../core/model/run.ts";
import { redact } from "../../core/util/redact.ts";
import { renderCalibration } from "../../reports/calibration.ts";
import type { CalibrationRequest, CalibrationResult } from "../../suites/calibrate-suite.ts";
import { collect, type Register, wholeNumber } from "../command.ts";
import { collectResults } from "../tasks/for-each-suite.ts";

interface Flags extends Omit<CalibrationRequest, "judgeModels"> {
  judgeModel?: string[];
  suite?: string;
  json?: boolean;
}

export const register: Register = (command, exit) => {
  command
    .argument("<file>", "the Definition or eval file that holds the judge")
    .option("--labels <file>", "recorded outputs with your labels (default: the evaluation's rows)")
    .option("--label-column <name>", "the column of labels: pass or fail, or out of 10", "label")
    .option("--label-pass <n>", "the least label out of 10 that is a pass (default: min_score)", wholeNumber(10))
    .option("--evaluator <name>", "the evaluator to measure (default: the only judge)")
    .option("--suite <name>", "the suite that is meant, in an eval file with several")
    .option("--judge-model <model>", "a model to try as the judge (repeatable)", collect)
    .option("--min-kappa <kappa>", "fail when a judge's kappa is lower", parseKappa)
    .option("--concurrency <n>", "how many rows are judged at once (default: 16)", wholeNumber(1024))
    .option("--no-cache", "ask judges afresh")
    .option("--json", "print one JSON document, and nothing else, on standard output")
    .action(async (path: string, flags: Flags) => exit(await run(path, flags)));
};

async function run(path: string, { judgeModel, suite, json, ...flags }: Flags): Promise<number> {
  const request = { ...flags, judgeModels: judgeModel };
  const events = await collectResults(path, { kind: "calibrate", request, suite });
  const results: CalibrationResult[] = events.filter((event) => event.type === "calibrated");
  if (results.length === 0) throw new ProofmarkError("no_suites", `${path} has no suite "${suite}"`, { hint: "" });
  const classifications = results.map((result) => {
    if ("error" in result) throw ProofmarkError.restore(result.error);
    const { calibration } = result;
    if (json) process.stdout.write(`${redact(JSON.stringify(calibration, (_, value) => value ?? null))}\n`);
    else process.stdout.write(renderCalibration(calibration));
    if (json && calibration.classification !== "pass") process.stderr.write(renderCalibration(calibration));
    return calibration.classification;
  });
  return EXIT_CODES[worstOf(classifications)];
}

function parseKappa(text: string): number {
  if (/^(\d\.?\d*|\.\d+)$/.test(text) && Number(text) <= 1) return Number(text);
  throw new InvalidArgumentError("Use a number from 0 to 1, such as 0.6.");
}
