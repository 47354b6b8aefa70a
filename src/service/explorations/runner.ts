import { uploadedFiles } from "../../core/config/files.ts";
import { ProofmarkError } from "../../core/errors.ts";
import type { Exploration, ExploreRequest } from "../../explore/exploration.ts";
import { explore } from "../../explore/explore.ts";
import { renderDefinition } from "../../explore/promote/promote.ts";
import { setUp } from "../../explore/set-up.ts";
import { type ExploredSubject, parseNamedSubject, subjectOfEvaluation } from "../../explore/subject.ts";
import { getDefinition } from "../../storage/sql/tables/definitions.ts";
import { type ExplorationRow, updateExploration } from "../../storage/sql/tables/explorations.ts";
import type { DefinitionLoader } from "../evaluations/load.ts";
import type { ThreadContext } from "../threads/context.ts";
import { explorationIn, toColumns } from "./row.ts";

const CONCURRENCY = 8;

/** The steps of an exploration that load its subject. They run in a thread. */
export class ExplorationRunner {
  constructor(
    private readonly context: ThreadContext,
    private readonly definitions: DefinitionLoader,
  ) {}

  /** Throws for whatever is wrong before the first call. Returns the exploration with its models and subject pinned. */
  async setUp(exploration: Exploration): Promise<Exploration> {
    await setUp(exploration, await this.findTarget(exploration.brief), CONCURRENCY);
    return exploration;
  }

  /** Explores until a cap is reached or it is cancelled, storing each step. `stopping` is the service's shutdown. */
  async explore(row: ExplorationRow, stopping: AbortSignal): Promise<void> {
    const { db, cacheDir } = this.context;
    const exploration = explorationIn(row);
    const cancelled = new AbortController();
    const store = async (): Promise<void> => {
      // A shutdown does not end the exploration: its job continues in another process.
      const state = stopping.aborted
        ? { ...exploration, status: "running" as const, stoppedBy: undefined }
        : exploration;
      if (await updateExploration(db, row, toColumns(state))) return;
      cancelled.abort(new ProofmarkError("interrupted", "The exploration was cancelled"));
    };
    // One write at a time, so that an earlier state never overwrites a later one.
    let saving = Promise.resolve();
    await explore(exploration, () => this.findTarget(exploration.brief), {
      signal: AbortSignal.any([stopping, cancelled.signal]),
      concurrency: CONCURRENCY,
      cacheDir,
      save: () => (saving = saving.then(store)),
    });
    stopping.throwIfAborted();
  }

  /** The exploration's best cases, as the YAML of a Definition. */
  async promote(row: ExplorationRow): Promise<string> {
    const exploration = explorationIn(row);
    return renderDefinition(exploration, await this.findTarget(exploration.brief));
  }

  /** The subject is as untrusted as any Definition from the API: a bot or agent must be one that the operator declared. */
  private async findTarget(request: ExploreRequest): Promise<ExploredSubject> {
    const { db, config } = this.context;
    const { source } = request;
    if ("from" in source)
      return subjectOfEvaluation(await this.definitions.load(await getDefinition(db, source.from)), request);
    return { scope: { files: uploadedFiles(new Map()), config, trusted: false }, subject: parseNamedSubject(source) };
  }
}
