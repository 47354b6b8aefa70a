import { resolve } from "node:path";
import { type Calibration, type CalibrationOptions, calibrate } from "../calibration/calibrate.ts";
import { diskFiles } from "../core/config/files.ts";
import { type StoredError, storeError, toProofmarkError } from "../core/errors.ts";
import { createDataset } from "../datasets/index.ts";
import type { SuiteSource } from "./run-suite.ts";
import { CACHE_DIR } from "./suite-options.ts";

/** The flags of `proofmark calibrate`, as plain data that can be sent to a child process. */
export interface CalibrationRequest
  extends Pick<CalibrationOptions, "labelColumn" | "labelPass" | "evaluator" | "judgeModels" | "minKappa"> {
  /** The path of the labelled rows, from the working folder. */
  labels?: string;
  concurrency?: number;
  /** False asks the judges afresh. */
  cache?: boolean;
}

export type CalibrationResult = { calibration: Calibration } | { error: StoredError };

export async function calibrateSuite(
  source: SuiteSource,
  { labels: path, cache, ...request }: CalibrationRequest,
  context: Pick<CalibrationOptions, "signal" | "onPlan" | "onResult">,
): Promise<CalibrationResult> {
  try {
    const evaluation = await source.load();
    const inWorkingFolder = { ...evaluation.scope, files: diskFiles(".") };
    const labels = path === undefined ? undefined : createDataset({ kind: "file", path }, inWorkingFolder);
    const caching = { cacheDir: resolve(CACHE_DIR), bypassCache: cache === false };
    return {
      calibration: await calibrate(evaluation, { ...request, ...context, ...caching, labels }),
    };
  } catch (error) {
    return { error: storeError(toProofmarkError(error)) };
  }
}
