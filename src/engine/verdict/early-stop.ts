import type { Case } from "../../core/model/case.ts";
import type { CaseResult } from "../../core/model/result.ts";
import { seededRandom, shuffle } from "../../stats/random.ts";
import { SequentialMean } from "../../stats/sequential.ts";
import type { Plan } from "../plan/plan.ts";
import { Aggregates } from "./aggregates.ts";
import { coversFailure, type Gates } from "./gates.ts";

/** The chance that stopping changes the verdict, shared among all thresholds and candidates. */
export const EARLY_STOP_RISK = 0.01;

/** The metrics that are means over cases, so that a sample of cases can estimate them. */
const MEANS = ["overall_score", "pass_rate", "pass_at_k", "pass_hat_k"];

/** For each candidate, the thresholds that the sample has settled, and whether each is met. */
export type SettledThresholds = ReadonlyMap<string, ReadonlyMap<string, boolean>>;

/** What the cases so far show about one candidate. */
interface CandidateEstimate {
  /** One for each threshold. */
  means: Map<string, SequentialMean>;
  errored: boolean;
}

/**
 * Hands out cases in a random order until their results settle the verdict. Results count in that order, not as they
 * arrive: slow cases are often the hard ones, and counting them last would make the subject look better than it is.
 */
export class EarlyStop {
  private readonly estimates = new Map<string, CandidateEstimate>();
  /** The cases handed out and not yet counted, each with the number of results that it will have. */
  private readonly waiting = new Map<string, { due: number; results: CaseResult[] }>();
  private skipped = false;
  private mustSeeAll = false;

  private constructor(
    private readonly plan: Plan,
    private readonly ids: string[],
    /** The thresholds that can be settled, and the metrics behind them. */
    private readonly gates: Gates,
    private readonly minimums: Map<string, number>,
  ) {
    const risk = EARLY_STOP_RISK / (minimums.size * plan.gated.length);
    for (const { name } of plan.gated) {
      const means = new Map([...minimums].map(([gate, min]) => [gate, new SequentialMean(ids.length, min, risk)]));
      this.estimates.set(name, { means, errored: false });
    }
  }

  /** `undefined` when the plan has no threshold that a sample could settle. */
  static async create(plan: Plan): Promise<EarlyStop | undefined> {
    const metrics = plan.gates.metrics.filter(
      ({ kind, min, max }) => MEANS.includes(kind) && min !== undefined && max === undefined,
    );
    const minimums = new Map([
      ...plan.gates.thresholds,
      ...metrics.map(({ name, min }) => [name, min as number] as const),
    ]);
    if (minimums.size === 0) return undefined;
    return new EarlyStop(
      plan,
      await shuffledIds(plan.cases, plan.evaluation.name),
      { ...plan.gates, metrics },
      minimums,
    );
  }

  /** Yields one case at a time while the verdict is open, and then only the cases that could still prevent a pass. */
  async *cases(): AsyncGenerator<Case[]> {
    const unseen = new Set(this.ids);
    for await (const rows of rowsInOrder(this.plan.cases, this.ids)) {
      if (this.outlook() !== "open") break;
      const { id } = rows[0] as Case;
      unseen.delete(id);
      // A run that first calls the subject and then scores it asks for its cases twice.
      if (!this.waiting.has(id)) this.waiting.set(id, { due: rows.flatMap(this.plan.caseRunsOf).length, results: [] });
      yield rows;
    }
    if (unseen.size === 0) return;
    const needed = this.outlook() === "fails" ? new Set() : await this.neededToPass(unseen);
    this.skipped = needed.size < unseen.size;
    this.mustSeeAll = !this.skipped;
    if (needed.size === 0) return;
    for await (const batch of this.plan.cases()) yield batch.filter(({ id }) => needed.has(id));
  }

  add(result: CaseResult): void {
    const estimate = this.estimates.get(result.candidate);
    if (estimate && result.error) estimate.errored = true;
    this.waiting.get(result.id)?.results.push({ ...result, transcript: null });
    for (const [id, { due, results }] of this.waiting) {
      if (results.length < due) return;
      this.waiting.delete(id);
      this.count(results);
    }
  }

  /** `undefined` when every case ran after all. */
  settled(): SettledThresholds | undefined {
    if (!this.skipped) return undefined;
    const decided = ({ means }: CandidateEstimate): Map<string, boolean> =>
      new Map([...means].flatMap(([gate, { side }]) => (side ? [[gate, side === "above"]] : [])));
    return new Map([...this.estimates].map(([name, estimate]) => [name, decided(estimate)]));
  }

  /** Why a run could not stop early. */
  whyNot(): string {
    const estimates = [...this.estimates.values()];
    if (estimates.some(({ errored }) => errored)) return "cases errored";
    return this.mustSeeAll
      ? "it passes only once another gate, or a check that no threshold covers, has seen every case"
      : "the scores were too near their thresholds for so few cases";
  }

  private count(results: CaseResult[]): void {
    for (const [candidate, { means }] of this.estimates) {
      const aggregates = new Aggregates(this.gates, { repeats: true, sovereignty: "unknown" });
      const own = results.filter((result) => result.candidate === candidate);
      for (const result of own) aggregates.add(result);
      for (const { name, measure } of aggregates.finish()) {
        // An error counts as 1, so that it cannot cause an early failure. A case that the gate leaves out counts as
        // exactly the threshold, which moves the estimate to neither side.
        const unknown = own.some(({ error }) => error) ? 1 : (this.minimums.get(name) as number);
        means.get(name)?.add(measure?.range?.[1] ?? unknown);
      }
    }
  }

  /**
   * With `fails`, every candidate misses a threshold. With `holds`, all the candidates that miss none are known to meet
   * theirs.
   */
  private outlook(): "fails" | "holds" | "open" {
    const sides = ({ means }: CandidateEstimate): SequentialMean["side"][] =>
      [...means.values()].map(({ side }) => side);
    const left = [...this.estimates.values()].filter((estimate) => !sides(estimate).includes("below"));
    if (left.length === 0) return "fails";
    return left.every((estimate) => !estimate.errored && sides(estimate).every((side) => side === "above"))
      ? "holds"
      : "open";
  }

  /** The cases that could fail the run although the thresholds hold: through another gate, or by themselves. */
  private async neededToPass(unseen: Set<string>): Promise<Set<string>> {
    const { metrics, regressions } = this.plan.gates;
    if (regressions.length > 0 || metrics.some(({ name, isGate }) => isGate && !this.minimums.has(name))) return unseen;
    const needed = new Set<string>();
    for await (const batch of this.plan.cases()) {
      for (const row of batch) if (unseen.has(row.id) && (await this.canFailAlone(row))) needed.add(row.id);
    }
    return needed;
  }

  private async canFailAlone(row: Case): Promise<boolean> {
    if (row.mustPass || (this.plan.recorded && (!row.output?.completed || row.output.error !== null))) return true;
    return (await this.plan.checklist.checksFor(row)).some(
      ({ name, check: { spec, source } }) => spec.fail_hard || !coversFailure(this.gates, { name, source }, row.tags),
    );
  }
}

/** Most runs settle within the first round, so only this many cases are in memory. */
const FIRST_ROUND = 1024;

type Cases = () => AsyncIterable<Case[]>;

/** The ids of the cases in an order that depends on the seed alone, not on the order of the rows. */
async function shuffledIds(cases: Cases, seed: string): Promise<string[]> {
  const ids = new Set<string>();
  for await (const batch of cases()) for (const { id } of batch) ids.add(id);
  const { crc32 } = process.getBuiltinModule("node:zlib");
  return shuffle([...ids].sort(), seededRandom(crc32(seed)));
}

/**
 * The rows of each case, in the order of `ids`. It reads the dataset once a round, and each round is twice the last.
 */
async function* rowsInOrder(cases: Cases, ids: string[]): AsyncGenerator<Case[]> {
  for (let start = 0, size = FIRST_ROUND; start < ids.length; start += size, size *= 2) {
    const round = new Map(ids.slice(start, start + size).map((id): [string, Case[]] => [id, []]));
    for await (const batch of cases()) for (const row of batch) round.get(row.id)?.push(row);
    yield* round.values();
  }
}
