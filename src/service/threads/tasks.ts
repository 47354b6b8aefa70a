import type { Upload } from "../../storage/sql/tables/definitions.ts";
import { checkUpload } from "../evaluations/check-upload.ts";
import { DefinitionLoader, parseUpload } from "../evaluations/load.ts";
import { ExplorationRunner } from "../explorations/runner.ts";
import { TrafficMasker } from "../monitoring/traffic-masker.ts";
import { TrafficScorer } from "../monitoring/traffic-scorer.ts";
import { BatchRunner } from "../runs/batch-runner.ts";
import type { ThreadContext } from "./context.ts";

/**
 * Everything that the service does with an uploaded Definition, and so everything that a thread can be asked to do.
 * A task takes one input and a signal. Its input and its result are copied between threads, so both are plain data.
 */
export function createTasks(context: ThreadContext) {
  const definitions = new DefinitionLoader(context);
  const runs = new BatchRunner(context, definitions);
  const explorations = new ExplorationRunner(context, definitions);
  const scorer = new TrafficScorer(definitions);
  const masker = new TrafficMasker(context.db, definitions, scorer);
  return {
    checkUpload: async ({ name, upload }: { name: string; upload: Upload }) =>
      checkUpload(context, await parseUpload(name, upload)),
    runBatch: runs.runBatch.bind(runs),
    setUpExploration: explorations.setUp.bind(explorations),
    explore: explorations.explore.bind(explorations),
    promoteExploration: explorations.promote.bind(explorations),
    maskRows: masker.maskRows.bind(masker),
    maskSpans: masker.maskSpans.bind(masker),
    describeChecks: scorer.describeChecks.bind(scorer),
    assembleTraces: scorer.assembleTraces.bind(scorer),
    scoreSamples: scorer.scoreSamples.bind(scorer),
  };
}

type Tasks = ReturnType<typeof createTasks>;

export type TaskName = keyof Tasks;
export type TaskInput<Name extends TaskName> = Parameters<Tasks[Name]>[0];
export type TaskResult<Name extends TaskName> = Awaited<ReturnType<Tasks[Name]>>;
