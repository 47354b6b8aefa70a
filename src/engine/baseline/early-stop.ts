import type { Case } from "../../core/model/case.ts";
import type { CaseResult } from "../../core/model/result.ts";
import { SequentialMean } from "../../stats/sequential.ts";
import type { Plan } from "../plan/plan.ts";
import { Aggregates } from "../verdict/aggregates.ts";
import { coversFailure, type Gates } from "../verdict/gates.ts";
import { rowsInOrder, shuffledIds } from "./random-order.ts";

/** The chance that stopping changes the verdict, shared among all thresholds and candidates. */
export const EARLY_STOP_RISK = 0.01;

/** The metrics that are means over cases, so that a sample of cases speaks for them. */
const MEANS = ["overall_score", "pass_rate", "pass_at_k", "pass_hat_k"];

/** By candidate, then by gate: the thresholds that a sample has settled, and whether they are met. */
export type Settled = ReadonlyMap<string, ReadonlyMap<string, boolean>>;

interface Watch {
  means: Map<string, SequentialMean>;
  errored: boolean;
}

/**
 * Hands out cases in a random order until their results settle the verdict. Results count in that order, not as they
 * arrive: slow cases are often the hard ones, and leaving them for later would flatter the subject.
 */
export class EarlyStop {
  private readonly watches = new Map<string, Watch>();
  /** The cases handed out and not yet counted, each with the number of results that it will have. */
  private readonly waiting = new Map<string, { due: number; results: CaseResult[] }>();
  private skipped = false;
  private mustSeeAll = false;

  private constructor(
    private readonly plan: Plan,
    private readonly ids: string[],
    /** The thresholds that can be settled, and the metrics behind them. */
    private readonly gates: Gates,
    private readonly minima: Map<string, number>,
  ) {
    const risk = EARLY_STOP_RISK / (minima.size * plan.gated.length);
    for (const { name } of plan.gated) {
      const means = new Map([...minima].map(([gate, min]) => [gate, new SequentialMean(ids.length, min, risk)]));
      this.watches.set(name, { means, errored: false });
    }
  }

  /** `undefined` when the plan has no threshold that a sample could settle. */
  static async create(plan: Plan): Promise<EarlyStop | undefined> {
    const metrics = plan.gates.metrics.filter(
      ({ kind, min, max }) => MEANS.includes(kind) && min !== undefined && max === undefined,
    );
    const minima = new Map([
      ...plan.gates.thresholds,
      ...metrics.map(({ name, min }) => [name, min as number] as const),
    ]);
    if (minima.size === 0) return undefined;
    return new EarlyStop(plan, await shuffledIds(plan.cases, plan.evaluation.name), { ...plan.gates, metrics }, minima);
  }

  /** One case at a time while the verdict is open; then only those that a pass still depends on. */
  async *cases(): AsyncGenerator<Case[]> {
    const unseen = new Set(this.ids);
    for await (const rows of rowsInOrder(this.plan.cases, this.ids)) {
      if (this.outlook() !== "open") break;
      const { id } = rows[0] as Case;
      unseen.delete(id);
      // A run in two phases asks for its cases twice.
      if (!this.waiting.has(id)) this.waiting.set(id, { due: rows.flatMap(this.plan.jobsOf).length, results: [] });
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
    const watch = this.watches.get(result.candidate);
    if (watch && result.error) watch.errored = true;
    this.waiting.get(result.id)?.results.push({ ...result, transcript: null });
    for (const [id, { due, results }] of this.waiting) {
      if (results.length < due) return;
      this.waiting.delete(id);
      this.count(results);
    }
  }

  /** `undefined` when every case ran after all. */
  settled(): Settled | undefined {
    if (!this.skipped) return undefined;
    const decided = ({ means }: Watch): Map<string, boolean> =>
      new Map([...means].flatMap(([gate, { side }]) => (side ? [[gate, side === "above"]] : [])));
    return new Map([...this.watches].map(([name, watch]) => [name, decided(watch)]));
  }

  /** For a run that went to its end. */
  whyNot(): string {
    const watches = [...this.watches.values()];
    if (watches.some(({ errored }) => errored)) return "cases errored";
    return this.mustSeeAll
      ? "it passes only once another gate, or a check that no threshold covers, has seen every case"
      : "the scores were too near their thresholds for so few cases";
  }

  private count(results: CaseResult[]): void {
    for (const [candidate, { means }] of this.watches) {
      const aggregates = new Aggregates(this.gates, { repeats: true, sovereignty: "unknown" });
      const own = results.filter((result) => result.candidate === candidate);
      for (const result of own) aggregates.add(result);
      for (const { name, measure } of aggregates.finish()) {
        // An error counts as 1, as it does for a verdict; a case that the gate leaves out leans neither way.
        const unknown = own.some(({ error }) => error) ? 1 : (this.minima.get(name) as number);
        means.get(name)?.add(measure?.range?.[1] ?? unknown);
      }
    }
  }

  /** `holds`: every candidate that is not failing meets its thresholds. */
  private outlook(): "fails" | "holds" | "open" {
    const sides = ({ means }: Watch): SequentialMean["side"][] => [...means.values()].map(({ side }) => side);
    const left = [...this.watches.values()].filter((watch) => !sides(watch).includes("below"));
    if (left.length === 0) return "fails";
    return left.every((watch) => !watch.errored && sides(watch).every((side) => side === "above")) ? "holds" : "open";
  }

  /** The cases that could fail the run although the thresholds hold: through another gate, or by themselves. */
  private async neededToPass(unseen: Set<string>): Promise<Set<string>> {
    const { metrics, regressions } = this.plan.gates;
    if (regressions.length > 0 || metrics.some(({ name, gates }) => gates && !this.minima.has(name))) return unseen;
    const needed = new Set<string>();
    for await (const batch of this.plan.cases()) {
      for (const row of batch) if (unseen.has(row.id) && (await this.canFailAlone(row))) needed.add(row.id);
    }
    return needed;
  }

  private async canFailAlone(row: Case): Promise<boolean> {
    if (row.mustPass || (this.plan.recorded && (!row.output?.completed || row.output.error !== null))) return true;
    return (await this.plan.checklist.stepsFor(row)).some(
      ({ name, check: { spec, source } }) => spec.fail_hard || !coversFailure(this.gates, { name, source }, row.tags),
    );
  }
}
