import { uploadedFiles } from "../../core/config/files.ts";
import { ProofmarkError, storeError } from "../../core/errors.ts";
import type { Exploration, ExploreRequest } from "../../explore/exploration.ts";
import { explore } from "../../explore/explore.ts";
import { parseExploration, serializeExploration } from "../../explore/folder.ts";
import { subjectNamed, type Target, targetOf } from "../../explore/target.ts";
import type { ClaimedJob } from "../../storage/sql/queue/queue.ts";
import { getDefinition } from "../../storage/sql/tables/definitions.ts";
import { type ExplorationRow, findExplorationRow, updateExploration } from "../../storage/sql/tables/explorations.ts";
import { readDefinition, toUntrusted } from "../evaluations/load.ts";
import type { JobKind, Service } from "../service.ts";

export const CONCURRENCY = 8;

/** Untrusted like any Definition from the API: a bot or agent must be one that the operator has declared. */
export async function locate(service: Service, brief: ExploreRequest): Promise<Target> {
  const { source } = brief;
  if ("subject" in source) {
    const scope = { files: uploadedFiles(new Map()), config: service.config, trusted: false };
    return { scope, subject: subjectNamed(source) };
  }
  return targetOf(
    toUntrusted(service, await readDefinition(service, await getDefinition(service.db, source.from))),
    brief,
  );
}

export function explorationIn({ id, record }: ExplorationRow): Exploration {
  return parseExploration(record, id);
}

export function columnsOf(exploration: Exploration): Pick<ExplorationRow, "status" | "record"> {
  return { status: exploration.status, record: serializeExploration(exploration) };
}

/** Ends the sitting under way; its worker finds out at its next step. */
export function stopExploration({ db }: Service, row: ExplorationRow, reason: ProofmarkError): Promise<boolean> {
  const stopped = { ...explorationIn(row), status: "stopped" as const, stoppedBy: storeError(reason) };
  return updateExploration(db, row, { ...columnsOf(stopped), sitting: row.sitting + 1 });
}

async function rowFor({ db }: Service, { key, data }: ClaimedJob): Promise<ExplorationRow | undefined> {
  const row = await findExplorationRow(db, key);
  return row?.status === "running" && row.sitting === data ? row : undefined;
}

export const exploreJob: JobKind = {
  async run(service, job) {
    const row = await rowFor(service, job);
    if (!row) return;
    const exploration = explorationIn(row);
    const superseded = new AbortController();
    const store = async (): Promise<void> => {
      // A shutdown is no stop: the job goes on elsewhere.
      const state = service.stopping.aborted
        ? { ...exploration, status: "running" as const, stoppedBy: undefined }
        : exploration;
      if (await updateExploration(service.db, row, columnsOf(state))) return;
      superseded.abort(new ProofmarkError("interrupted", "The exploration was cancelled"));
    };
    // One write at a time, so that an earlier state never lands on a later one.
    let saving = Promise.resolve();
    await explore(exploration, () => locate(service, exploration.brief), {
      signal: AbortSignal.any([service.stopping, superseded.signal]),
      concurrency: CONCURRENCY,
      cacheDir: service.settings.cacheDir,
      save: () => (saving = saving.then(store)),
    });
    service.stopping.throwIfAborted();
  },
  async giveUp(service, job, error) {
    const row = await rowFor(service, job);
    if (row) await stopExploration(service, row, error);
  },
};
