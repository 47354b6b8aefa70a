import pLimit from "p-limit";
import { toEvaluation } from "../authoring/definition.ts";
import { kindOfError, ProofmarkError, storeError, toProofmarkError } from "../core/errors.ts";
import type { CaseResult } from "../core/model/result.ts";
import { addSpend, budgetedEur, type CallContext, type Spend } from "../core/model/spend.ts";
import { isOutage, type Transcript } from "../core/model/transcript.ts";
import { hasUserCode } from "../core/user-code/case-context.ts";
import { clip } from "../core/util/text.ts";
import { Budget, callSubject, discardStaleVerdicts, execute, memoryJournal, planRun } from "../engine/index.ts";
import { DEFAULT_EUR } from "./caps.ts";
import type { Behaviour, ConversationResult, Exploration } from "./exploration.ts";
import { toRow } from "./generate/rows.ts";
import { toConversationResult } from "./results.ts";
import type { SessionSetup } from "./set-up.ts";
import { definitionFor } from "./subject.ts";

type Role = keyof Exploration["spend"];

const REPEATS = 2;
const LARGE_EXPLORATION_CASES = 150;
const SAVE_EVERY_MS = 200;

/** What an exploration needs from the program that runs it, which is the command line or the service. */
export interface ExploreHost {
  signal: AbortSignal;
  concurrency: number;
  /** Where the judge's replies are cached. Without it, they are not cached. */
  cacheDir?: string;
  save(): void | Promise<void>;
  /** Called with the current activity, such as "writing cases", whenever there is progress. */
  announce?(activity: string): void;
}

/**
 * The user's messages to send, and the behaviours to check. The first behaviour is the one that they were written for.
 */
export interface PlannedConversation {
  turns: string[];
  behaviours: [Behaviour, ...Behaviour[]];
}

/**
 * Runs an exploration from one start or resume until it stops. Every call goes through it, and is capped and counted.
 */
export class ExploreSession {
  private readonly budget: Budget;
  private activity = "";
  private savedAt = -Infinity;

  constructor(
    readonly exploration: Exploration,
    readonly setup: SessionSetup,
    private readonly host: ExploreHost,
  ) {
    const { calls, eur = DEFAULT_EUR } = exploration.caps;
    // The budget is shared by the explorer, the judge and the subject. Unknown prices are left to `requirePrices`.
    this.budget = new Budget({ calls, eur, allowUnpriced: true }, exploration.used);
  }

  announce(activity = this.activity): void {
    this.activity = activity;
    this.host.announce?.(activity);
  }

  /**
   * Saves, unless the last save was too recent. A save writes everything, so a large exploration waits a millisecond
   * per case.
   */
  async save(minPauseMs = 0): Promise<void> {
    const { length } = this.exploration.cases;
    this.announce();
    if (performance.now() - this.savedAt < Math.max(minPauseMs, length > LARGE_EXPLORATION_CASES ? length : 0)) return;
    this.savedAt = performance.now();
    await this.host.save();
  }

  /**
   * Does a piece of work, unless this or an earlier session has done it. An unusable reply is recorded in `lost`, and
   * the exploration goes on. An error that would stop a run, such as a spent budget, is thrown.
   */
  async step(name: string, work: () => Promise<void>): Promise<void> {
    const { exploration } = this;
    if (exploration.steps.includes(name)) return;
    const failure = await work().then(
      () => [],
      (error) => {
        if (!(error instanceof ProofmarkError) || this.stopsExploration(error)) throw error;
        return [{ step: name, error: storeError(error) }];
      },
    );
    exploration.lost = [...exploration.lost.filter(({ step }) => step !== name), ...failure];
    exploration.steps.push(name);
    await this.save();
  }

  /**
   * Works on several items at once. After an error it starts no more, but lets those finish that are already paid for.
   */
  async each<Item>(items: Item[], work: (item: Item) => Promise<void>): Promise<void> {
    const errors: unknown[] = [];
    await pLimit(this.host.concurrency).map(items, async (item) => {
      if (errors.length === 0) await work(item).catch((error) => errors.push(error));
    });
    if (errors.length > 0) throw errors[0];
  }

  /** Runs a conversation twice more, one run after the other, to tell a stable result from a flaky one. */
  async repeat(conversation: PlannedConversation): Promise<ConversationResult[]> {
    const outcomes: ConversationResult[] = [];
    while (outcomes.length < REPEATS) outcomes.push(...(await this.run([conversation])));
    return outcomes;
  }

  /** Caps and counts a call that is not part of a run. */
  call(role: Role): CallContext {
    return {
      signal: this.host.signal,
      admit: () => {
        this.requirePrices();
        this.budget.admit();
      },
      record: (spend) => {
        this.budget.record(spend);
        this.addSpendOf(role, spend);
      },
    };
  }

  /** Sends one message to the subject and returns its answer, which is not checked. */
  async askSubject(input: string): Promise<Transcript> {
    const { subject, gateway } = this.setup;
    const testCase = { id: "0", input, vars: {}, tags: [], ...this.exploration.fixture };
    subject.validateCase(testCase);
    const call = this.call("subject");
    const transcript = await withLateErrors(
      () => callSubject(subject, testCase, { trial: 1, call, simulator: call }, gateway),
      call.signal,
    );
    if (!isOutage(transcript)) return transcript;
    throw new ProofmarkError("transcript_error", `The subject reported: ${clip(String(transcript.error), 2000)}`);
  }

  /**
   * Runs conversations on the engine. `onEachResult` gets each result at once, so that a stop loses none that was paid
   * for.
   */
  async run(
    conversations: PlannedConversation[],
    onEachResult?: (outcome: ConversationResult, index: number) => void,
  ): Promise<ConversationResult[]> {
    if (conversations.length === 0) return [];
    this.requirePrices();
    const { signal, concurrency, cacheDir } = this.host;
    const { explored } = this.setup;
    const rows = conversations.map(({ turns, behaviours }, id) => ({ id, ...toRow(turns, behaviours) }));
    const evaluation = toEvaluation(definitionFor(this.exploration, explored, rows), explored.scope);
    const plan = await planRun(evaluation, { concurrency, cacheDir, signal });
    const outcomes: ConversationResult[] = [];
    let stop: ProofmarkError | undefined;
    // A case can get a second result, whose spend includes that of the first.
    const spent = new Map<string, CaseResult["spend"]>();
    const onResult = (result: CaseResult, alreadySeen: boolean): void => {
      if (alreadySeen) return;
      const earlier = spent.get(result.id);
      spent.set(result.id, structuredClone(result.spend));
      for (const role of ["subject", "judge"] as const) {
        this.addSpendOf(role, spendSince(result.spend?.[role], earlier?.[role]));
      }
      const error = result.error && ProofmarkError.restore(result.error);
      if (error && this.stopsExploration(error)) {
        stop ??= error;
        return;
      }
      const index = Number(result.id);
      outcomes[index] = toConversationResult(result, (conversations[index] as PlannedConversation).behaviours[0]);
      onEachResult?.(outcomes[index], index);
      this.save(SAVE_EVERY_MS).catch((error) => {
        stop ??= toProofmarkError(error);
      });
    };
    const journal = memoryJournal();
    // If the judge turns out to have changed, the cases that got a cached verdict are judged again.
    do await execute(plan, { journal, signal, budget: this.budget, onResult });
    while (await discardStaleVerdicts(plan, journal));
    await plan.closeWorkers();
    if (stop) throw stop;
    return outcomes;
  }

  private stopsExploration({ code }: ProofmarkError): boolean {
    return this.host.signal.aborted || kindOfError(code).stopsRun === true;
  }

  private addSpendOf(role: Role, spend: Spend | undefined): void {
    if (spend) addSpend(this.exploration.spend[role], spend);
  }

  /**
   * A budget that the user has set cannot be kept once a price is unknown. A bot that reports no usage counts as free.
   */
  private requirePrices(): void {
    const { caps, spend } = this.exploration;
    const billed = [
      spend.explorer,
      spend.judge,
      ...(this.setup.subject.metered || spend.subject.inputTokens ? [spend.subject] : []),
    ];
    if (caps.eur === undefined || billed.every((each) => budgetedEur(each) !== null)) return;
    throw new ProofmarkError("price_unknown", "A call had no known cost, so the budget cannot be kept");
  }
}

/** As in a run, an error in work that the user's agent left running fails the call, instead of crashing the process. */
async function withLateErrors<Result>(work: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
  if (!hasUserCode()) return work();
  using watch = new (await import("../engine/execute/late-errors.ts")).LateErrorWatch();
  const errors: ProofmarkError[] = [];
  const result = await watch.follow(work, (error) => errors.push(error));
  await watch.settle(signal);
  if (errors[0]) throw errors[0];
  return result;
}

/** The part of `total` that `earlier` does not include. */
function spendSince(total: Spend | undefined, earlier: Spend | undefined): Spend | undefined {
  if (!total || !earlier) return total;
  const added = (key: "inputTokens" | "outputTokens" | "eur"): number | null =>
    total[key] === null || earlier[key] === null ? null : total[key] - earlier[key];
  return {
    calls: total.calls - earlier.calls,
    cachedCalls: total.cachedCalls - earlier.cachedCalls,
    inputTokens: added("inputTokens"),
    outputTokens: added("outputTokens"),
    eur: added("eur"),
  };
}
