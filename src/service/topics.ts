import type { Lane } from "../storage/sql/queue/queue.ts";

/** Published when a lane has new jobs. */
export const laneTopic = (lane: Lane): string => `lane ${lane}`;

/** Published when a run is stopped or finished. */
export const runTopic = (id: string): string => `run ${id}`;

/** Published when an evaluation is uploaded or deleted. */
export const DEFINITIONS_TOPIC = "definitions";

/** Published when there are new samples to score. */
export const TRAFFIC_TOPIC = "traffic";

/** Published when there are webhook calls to make. */
export const WEBHOOKS_TOPIC = "webhooks";
