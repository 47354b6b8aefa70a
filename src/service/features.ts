import { baselines } from "./baselines/index.ts";
import { evaluations } from "./evaluations/index.ts";
import { explorations } from "./explorations/index.ts";
import type { Feature } from "./feature.ts";
import { monitoring } from "./monitoring/index.ts";
import { operations } from "./operations.ts";
import { runs } from "./runs/index.ts";

export const FEATURES: Feature[] = [operations, evaluations, runs, baselines, monitoring, explorations];
