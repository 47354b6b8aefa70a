import { existsSync, readFileSync } from "node:fs";
import { relative } from "node:path";
import { readDocument, toEvaluation } from "../authoring/definition.ts";
import { scopeOfFile } from "../core/config/load-config.ts";
import { ProofmarkError } from "../core/errors.ts";
import type { Alert } from "../core/model/alert.ts";
import { type Classification, EXIT_CODES, worstOf } from "../core/model/run.ts";
import { interruptSignal } from "../core/util/interruption.ts";
import { readJson } from "../core/util/json.ts";
import { plural, quote } from "../core/util/text.ts";
import { NO_ROWS } from "../datasets/dataset.ts";
import { describeMonitor } from "../monitor/describe.ts";
import { toDatasetRow } from "../monitor/ingest/sample.ts";
import { renderStatus } from "../monitor/render.ts";
import { replay } from "../monitor/replay.ts";
import { resolveSettings } from "../monitor/settings.ts";
import { isMonitorState, type MonitorState } from "../monitor/state.ts";
import type { MonitorStatus } from "../monitor/status.ts";
import { createFolderOf, replaceText } from "../storage/folder/write.ts";
import { CACHE_DIR } from "../suites/suite-options.ts";
import { RowFile } from "./row-file.ts";

export interface ReplayFlags {
  state?: string;
  export?: string;
  limit: number;
  cache: boolean;
  json?: boolean;
}

/** `proofmark drift replay`. Returns the exit code. */
export async function replayFiles(path: string, traffic: string[], flags: ReplayFlags): Promise<number> {
  const document = await readDocument(path);
  const origin = { at: { file: relative(".", path) }, dataset: NO_ROWS };
  const evaluation = toEvaluation(document, await scopeOfFile(path), origin);
  const { name } = evaluation;
  // Any Definition can be replayed, to see what a monitor on it would do.
  const monitored = resolveSettings(name, evaluation);
  const settings = { ...monitored, traffic: monitored.traffic ?? name, schedule: undefined };

  const exported = flags.export === undefined ? undefined : new RowFile(flags.export, flags.limit);
  const { state, alerts, scored, repeats } = await replay(evaluation, settings, traffic, {
    state: flags.state === undefined ? undefined : readState(flags.state, name),
    cacheDir: flags.cache ? CACHE_DIR : undefined,
    signal: interruptSignal(),
    onFailing: exported && ((sample) => exported.add(toDatasetRow(sample))),
  });
  const status = describeMonitor(state, settings, Date.now());
  if (scored === 0) status.notes.push("These files held no sampled traffic.");
  if (repeats > 0) status.notes.push(`Left out ${plural(repeats, "row")} with the id of an earlier one.`);
  if (exported) status.notes.push(`Exported ${plural(exported.save(), "row")}.`);
  if (flags.state !== undefined) saveState(flags.state, state);
  console.log(flags.json ? JSON.stringify({ monitor: status, alerts }) : renderStatus(status, alerts));
  return EXIT_CODES[classify(status, alerts, scored)];
}

/** A replay with no traffic, or too little for a baseline, has ruled nothing out. */
function classify({ series }: MonitorStatus, alerts: Alert[], scored: number): Classification {
  const found = alerts.map(({ kind }) => (kind === "judge_failing" ? "harness_error" : "regression"));
  return worstOf([...found, scored > 0 && series.some(({ baseline }) => baseline) ? "pass" : "inconclusive"]);
}

function readState(path: string, evaluation: string): MonitorState | undefined {
  if (!existsSync(path)) return undefined;
  const state = readJson(readFileSync(path, "utf8"), true)?.value;
  if (isMonitorState(state) && state.evaluation === evaluation) return state;
  throw new ProofmarkError(
    "invalid_monitor_state",
    `This is not a state of ${quote(evaluation)} that this release can read`,
    { at: { file: path } },
  );
}

function saveState(path: string, state: MonitorState): void {
  createFolderOf(path);
  replaceText(path, [JSON.stringify(state)]);
}
