import { resolve } from "node:path";
import { type Calibration, type CalibrationOptions, calibrate } from "../calibration/calibrate.ts";
import { diskFiles } from "../core/config/files.ts";
import { type StoredError, storeError, toProofmarkError } from "../core/errors.ts";
import { createDataset } from "../datasets/index.ts";
import type { SuiteSource } from "./run-suite.ts";
import { CACHE_DIR } from "./suite-options.ts";

/** The flags of `proofmark calibrate`, as plain data that can cross into a test runner's process. */
export interface CalibrationRequest
  extends Pick<CalibrationOptions, "labelColumn" | "labelPass" | "evaluator" | "judgeModels" | "minKappa"> {
  /** A path from the working directory. */
  labels?: string;
  concurrency?: number;
  /** False asks the judges afresh. */
  cache?: boolean;
}

export type Calibrated = { calibration: Calibration } | { error: StoredError };

export async function calibrateSuite(
  source: SuiteSource,
  { labels: path, cache, ...request }: CalibrationRequest,
  observer: Pick<CalibrationOptions, "signal" | "onPlan" | "onResult">,
): Promise<Calibrated> {
  try {
    const evaluation = await source.load();
    const here = { ...evaluation.scope, files: diskFiles(".") };
    const labels = path === undefined ? undefined : createDataset({ kind: "file", path }, here);
    const caching = { cacheDir: resolve(CACHE_DIR), bypassCache: cache === false };
    return {
      calibration: await calibrate(evaluation, { ...request, ...observer, ...caching, labels }),
    };
  } catch (error) {
    return { error: storeError(toProofmarkError(error)) };
  }
}
