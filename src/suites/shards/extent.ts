import type { Case } from "../../core/model/case.ts";
import type { Extent } from "../../core/model/run.ts";
import { type Evaluation, type Plan, rowCandidateFinder } from "../../engine/index.ts";

/**
 * How many ids of left-out cases a run stores, for `report` to name. Beyond that, it stores a few more for each
 * combination of tags, since shards are usually cut by tag.
 */
const MAX_IDS = 1000;
const MAX_IDS_PER_TAGS = 5;
const MAX_TAG_COMBINATIONS = 200;

/**
 * Measures a suite's extent while a narrowed run is planned: how many results the whole suite has, and which cases
 * this run leaves out. From that, `report` can tell whether a set of shards covers the suite.
 */
export class ExtentCounter {
  private readonly candidateOf;
  /** For recorded outputs: the number of rows of each candidate. */
  private readonly rowCounts: Map<string, number>;
  private readonly leftOut = new Set<string>();
  private readonly keptByTags = new Map<string, number>();
  /** A live subject runs a case once, however many recordings of it the rows hold. */
  private readonly recordedIds = new Set<string>();
  private cases = 0;

  constructor(
    private readonly evaluation: Evaluation,
    private readonly recorded: boolean,
  ) {
    this.candidateOf = rowCandidateFinder(evaluation.candidates.map(({ name, model }) => ({ name, model })));
    this.rowCounts = new Map(evaluation.candidates.map(({ name }) => [name, 0]));
  }

  add(testCase: Case, selected: boolean): void {
    if (this.recorded) {
      const owner = this.candidateOf(testCase);
      if (!owner) return;
      this.rowCounts.set(owner.name, (this.rowCounts.get(owner.name) ?? 0) + 1);
    } else if (testCase.output) this.recordedIds.add(testCase.id);
    else this.cases++;
    if (!selected) this.noteLeftOut(testCase);
  }

  finish({ candidates: planned, trials }: Plan): Extent {
    const { candidates } = this.evaluation;
    const perCandidate = (this.cases + this.recordedIds.size) * trials;
    const results = this.recorded
      ? [...this.rowCounts]
      : (candidates.length > 0 ? candidates : planned).map(({ name }) => [name, perCandidate]);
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
