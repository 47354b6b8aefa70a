import type { Case } from "../../core/model/case.ts";
import type { Extent } from "../../core/model/run.ts";
import type { Evaluation } from "../../engine/evaluation.ts";
import { Roster } from "../../engine/plan/candidates.ts";
import type { Plan } from "../../engine/plan/plan.ts";

/** Past this many ids, a few more are kept for each combination of tags, since that is how shards are cut. */
const MAX_IDS = 1000;
const MAX_IDS_PER_TAGS = 5;
const MAX_TAG_COMBINATIONS = 200;

/** Measures the whole suite while a narrowed run is planned, so that `report` can tell what its shards leave out. */
export class ExtentCounter {
  private readonly owners: Roster;
  private readonly leftOut = new Set<string>();
  private readonly keptByTags = new Map<string, number>();
  /** A live subject runs a case once, however many recordings of it the rows hold. */
  private readonly recordedIds = new Set<string>();
  private cases = 0;

  constructor(
    private readonly evaluation: Evaluation,
    private readonly recorded: boolean,
  ) {
    this.owners = new Roster(evaluation.candidates.map(({ name, model }) => ({ name, model })));
  }

  add(testCase: Case, selected: boolean): void {
    if (this.recorded) {
      const owner = this.owners.ownerOf(testCase);
      if (!owner) return;
      owner.total++;
    } else if (testCase.output) this.recordedIds.add(testCase.id);
    else this.cases++;
    if (!selected) this.noteLeftOut(testCase);
  }

  finish({ entrants, trials }: Plan): Extent {
    const { candidates } = this.evaluation;
    const each = (this.cases + this.recordedIds.size) * trials;
    const results = this.recorded
      ? this.owners.entrants.map(({ name, total }) => [name, total])
      : (candidates.length > 0 ? candidates : entrants).map(({ name }) => [name, each]);
    return { results: Object.fromEntries(results), leftOut: [...this.leftOut] };
  }

  private noteLeftOut({ id, tags }: Case): void {
    if (this.leftOut.size >= MAX_IDS) {
      const key = tags.join();
      const kept = this.keptByTags.get(key) ?? 0;
      if (kept >= MAX_IDS_PER_TAGS || (kept === 0 && this.keptByTags.size >= MAX_TAG_COMBINATIONS)) return;
      this.keptByTags.set(key, kept + 1);
    }
    this.leftOut.add(id);
  }
}
