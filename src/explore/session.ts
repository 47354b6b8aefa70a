import { toEvaluation } from "../authoring/definition.ts";
import { kindOfError, ProofmarkError, storeError, toProofmarkError } from "../core/errors.ts";
import type { CaseResult } from "../core/model/result.ts";
import { addSpend, type Call, type Spend } from "../core/model/spend.ts";
import { memoryJournal } from "../engine/execute/journal.ts";
import { planRun } from "../engine/plan/plan.ts";
import { openRun, runPlan } from "../engine/run.ts";
import { Allowance } from "./allowance.ts";
import type { Behaviour, Exploration, Outcome, Role } from "./exploration.ts";
import { toOutcome, toRow } from "./generate/rows.ts";
import type { Setup } from "./set-up.ts";
import { definitionFor } from "./target.ts";

const REPEATS = 2;
const FEW_CASES = 150;
const SAVE_EVERY_MS = 200;

/** What the command line and the service each supply. */
export interface Host {
  signal: AbortSignal;
  concurrency: number;
  /** Where the judge's replies are cached; nowhere when absent. */
  cacheDir?: string;
  save(): void | Promise<void>;
  /** Told what the exploration is doing, whenever there is progress. */
  announce?(activity: string): void;
}

/** One conversation to run. The first behaviour is the one that it is for. */
export interface Attempt {
  turns: string[];
  behaviours: [Behaviour, ...Behaviour[]];
}

/** One sitting of an exploration. Every call goes through it, and so is capped and accounted for. */
export class Session {
  private readonly allowance: Allowance;
  private activity = "";
  private savedAt = -Infinity;

  constructor(
    readonly exploration: Exploration,
    readonly setup: Setup,
    private readonly host: Host,
  ) {
    this.allowance = new Allowance(exploration);
  }

  announce(activity = this.activity): void {
    this.activity = activity;
    this.host.announce?.(activity);
  }

  /** A save writes everything, so a large exploration leaves a pause between saves that grows with it. */
  async save(leastPauseMs = 0): Promise<void> {
    const { length } = this.exploration.cases;
    this.announce();
    if (performance.now() - this.savedAt < Math.max(leastPauseMs, length > FEW_CASES ? length : 0)) return;
    this.savedAt = performance.now();
    await this.host.save();
  }

  /** Does a piece of work once, over all sittings. A bad reply costs that step; what would end a run ends the sitting. */
  async step(name: string, work: () => Promise<void>): Promise<void> {
    const { exploration } = this;
    if (exploration.steps.includes(name)) return;
    const loss = await work().then(
      () => [],
      (error) => {
        if (!(error instanceof ProofmarkError) || this.endsSitting(error)) throw error;
        return [{ step: name, error: storeError(error) }];
      },
    );
    exploration.lost = [...exploration.lost.filter(({ step }) => step !== name), ...loss];
    exploration.steps.push(name);
    await this.save();
  }

  /** Works on as many items at once as calls may run. A failure waits for the work under way, which is paid for. */
  async each<Item>(items: Item[], work: (item: Item) => Promise<void>): Promise<void> {
    const waiting = [...items];
    const errors: unknown[] = [];
    const worker = async (): Promise<void> => {
      while (waiting.length > 0 && errors.length === 0)
        await work(waiting.shift() as Item).catch((error) => errors.push(error));
    };
    await Promise.all(Array.from({ length: this.host.concurrency }, worker));
    if (errors.length > 0) throw errors[0];
  }

  /** Runs a conversation again, one time after another, to tell a steady result from a flaky one. */
  async repeat(attempt: Attempt): Promise<Outcome[]> {
    const outcomes: Outcome[] = [];
    while (outcomes.length < REPEATS) outcomes.push(...(await this.run([attempt])));
    return outcomes;
  }

  /** For the explorer's own calls. */
  call(): Call {
    return {
      signal: this.host.signal,
      admit: () => {
        this.requirePrices();
        this.allowance.admit();
      },
      record: (spend) => {
        this.allowance.record(spend);
        this.account("explorer", spend);
      },
    };
  }

  /** Runs conversations on the engine. `keep` gets each outcome at once, so that a stop loses none that was paid for. */
  async run(attempts: Attempt[], keep?: (outcome: Outcome, index: number) => void): Promise<Outcome[]> {
    if (attempts.length === 0) return [];
    this.requirePrices();
    const { signal, concurrency, cacheDir } = this.host;
    const { target } = this.setup;
    const rows = attempts.map(({ turns, behaviours }, id) => ({ id, ...toRow(turns, behaviours) }));
    const evaluation = toEvaluation(definitionFor(this.exploration, target, rows), target.scope);
    const plan = await planRun(evaluation, { concurrency, cacheDir, signal });
    const outcomes: Outcome[] = [];
    let stop: ProofmarkError | undefined;
    // A case can get a second result, whose spend includes that of the first.
    const spent = new Map<string, CaseResult["spend"]>();
    const onResult = (result: CaseResult): void => {
      const earlier = spent.get(result.id);
      spent.set(result.id, structuredClone(result.spend));
      for (const role of ["subject", "judge"] as const)
        this.account(role, beyond(result.spend?.[role], earlier?.[role]));
      const error = result.error && ProofmarkError.restore(result.error);
      if (error && this.endsSitting(error)) {
        stop ??= error;
        return;
      }
      const index = Number(result.id);
      outcomes[index] = toOutcome(result, (attempts[index] as Attempt).behaviours[0]);
      keep?.(outcomes[index], index);
      this.save(SAVE_EVERY_MS).catch((error) => {
        stop ??= toProofmarkError(error);
      });
    };
    await runPlan(plan, await openRun(plan), { journal: memoryJournal(), signal, budget: this.allowance, onResult });
    if (stop) throw stop;
    return outcomes;
  }

  private endsSitting({ code }: ProofmarkError): boolean {
    return this.host.signal.aborted || kindOfError(code).stopsRun === true;
  }

  private account(role: Role, spend: Spend | undefined): void {
    if (spend) addSpend(this.exploration.spend[role], spend);
  }

  /** A budget that the user has set cannot be kept at an unknown price. A bot that reports no usage costs us nothing. */
  private requirePrices(): void {
    const { caps, spend } = this.exploration;
    const billed = [
      spend.explorer,
      spend.judge,
      ...(this.setup.subject.metered || spend.subject.inputTokens ? [spend.subject] : []),
    ];
    if (caps.eur === undefined || billed.every(({ eur }) => eur !== null)) return;
    throw new ProofmarkError("price_unknown", "A call had no known cost, so the budget cannot be kept");
  }
}

function beyond(total: Spend | undefined, earlier: Spend | undefined): Spend | undefined {
  if (!total || !earlier) return total;
  return {
    calls: total.calls - earlier.calls,
    cachedCalls: total.cachedCalls - earlier.cachedCalls,
    inputTokens: total.inputTokens - earlier.inputTokens,
    outputTokens: total.outputTokens - earlier.outputTokens,
    eur: total.eur === null || earlier.eur === null ? null : total.eur - earlier.eur,
  };
}
