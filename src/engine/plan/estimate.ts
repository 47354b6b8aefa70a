import type { CaseResult } from "../../core/model/result.ts";
import { addSpend, noSpend, type Spend } from "../../core/model/spend.ts";
import type { Usage } from "../../core/model/transcript.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { loadTokenCounter } from "../../core/util/tokens.ts";
import { caseForStep } from "./checklist.ts";
import type { Plan } from "./plan.ts";

export interface EstimateLine {
  candidate: string;
  role: "subject" | "judge";
  model: string | null;
  calls: number;
  inputTokens: number;
  outputTokens: number;
  /** `null` when the price is unknown. */
  eur: number | null;
  /** `measured`: the tokens per call are those of an earlier run. */
  basis: "measured" | "assumed";
}

/** Until a run has shown how long the replies are. */
const ASSUMED_OUTPUT_TOKENS = { subject: 250, judge: 100 };
const TOKENS_PER_REQUEST = 8;
/** Enough text to learn its tokens per character; tokenizing it all would only take longer. */
const SAMPLE_CHARACTERS = 200_000;

interface Demand extends Pick<EstimateLine, "candidate" | "role" | "model" | "calls"> {
  characters: number;
  sample: string;
  /** Calls that will also carry an answer not yet written. */
  unseenAnswers: number;
}

type History = Map<string, Spend & { cachedInputTokens: number; results: number }>;

/** What a run would take, with no call. `earlier` yields the results of earlier runs, newest run first. */
export async function estimate(plan: Plan, earlier: Iterable<Iterable<CaseResult>>): Promise<EstimateLine[]> {
  const demands = await demandsOf(plan);
  const history = historyOf(earlier, demands);
  const lines: EstimateLine[] = [];
  for (const demand of demands) {
    const { candidate, role, model } = demand;
    // Candidates that answer alike share cached verdicts, so a judge may have been paid for only one of them.
    const anyJudge = role === "judge" ? [...history].find(([key]) => key.startsWith("judge "))?.[1] : undefined;
    const seen = history.get(`${role} ${candidate}`) ?? anyJudge;
    const total = plan.entrants.find(({ name }) => name === candidate)?.total ?? 0;
    // Tool loops and conversations take more calls than a preview can know of.
    const calls =
      seen && role === "subject" && seen.calls > seen.results
        ? Math.max(demand.calls, Math.round((seen.calls / seen.results) * total))
        : demand.calls;
    const perCall: Usage = seen
      ? {
          inputTokens: seen.inputTokens / seen.calls,
          outputTokens: seen.outputTokens / seen.calls,
          cachedInputTokens: seen.cachedInputTokens / seen.calls,
        }
      : await assumedUsage(demand);
    const price = model === null ? undefined : await plan.gateway.costEur(model, perCall);
    const eur = price ?? (seen && seen.eur !== null ? seen.eur / seen.calls : undefined);
    lines.push({
      candidate,
      role,
      model,
      calls,
      inputTokens: Math.round(perCall.inputTokens * calls),
      outputTokens: Math.round(perCall.outputTokens * calls),
      eur: eur === undefined ? null : eur * calls,
      basis: seen ? "measured" : "assumed",
    });
  }
  return lines;
}

async function demandsOf(plan: Plan): Promise<Demand[]> {
  const demands = new Map<string, Demand>();
  const add = (
    who: Pick<Demand, "candidate" | "role" | "model">,
    calls: number,
    text: string,
    unseenAnswers = 0,
  ): void => {
    if (calls === 0) return;
    const key = Object.values(who).join("\0");
    const demand = getOrCreate(demands, key, () => ({
      ...who,
      calls: 0,
      characters: 0,
      sample: "",
      unseenAnswers: 0,
    }));
    demand.calls += calls;
    demand.characters += text.length;
    demand.unseenAnswers += unseenAnswers;
    if (demand.sample.length < SAMPLE_CHARACTERS) demand.sample += text.slice(0, SAMPLE_CHARACTERS);
  };
  for await (const batch of plan.cases()) {
    for (const { testCase, entrant } of batch.flatMap(plan.jobsOf)) {
      const { name: candidate, subject } = entrant;
      const asked = subject?.preview(testCase);
      if (asked) add({ candidate, role: "subject", model: entrant.model ?? null }, asked.calls, asked.text);
      const answer = plan.recorded ? testCase.output?.finalText : undefined;
      for (const step of await plan.checklist.stepsFor(testCase)) {
        const judged = step.check.preview?.(caseForStep(testCase, step));
        if (!judged || (step.check.needs.includes("baseline") && candidate === plan.evaluation.baseline)) continue;
        const text = judged.text + (answer ?? "").repeat(judged.calls);
        add(
          { candidate, role: "judge", model: judged.model },
          judged.calls,
          text,
          answer === undefined ? judged.calls : 0,
        );
      }
    }
  }
  return [...demands.values()];
}

/** For each candidate and role, the newest run that paid for such calls: one served from the cache shows nothing. */
function historyOf(runs: Iterable<Iterable<CaseResult>>, demands: Demand[]): History {
  const history: History = new Map();
  for (const results of runs) {
    if (demands.every(({ role, candidate }) => history.has(`${role} ${candidate}`))) break;
    const found: History = new Map();
    for (const { candidate, spend, transcript, status } of results) {
      for (const role of ["subject", "judge"] as const) {
        if (!spend?.[role]?.inputTokens || status === "errored") continue;
        const sum = getOrCreate(found, `${role} ${candidate}`, () => ({
          ...noSpend(),
          cachedInputTokens: 0,
          results: 0,
        }));
        addSpend(sum, spend[role]);
        sum.results++;
        if (role === "subject") sum.cachedInputTokens += transcript?.usage?.cachedInputTokens ?? 0;
      }
    }
    for (const [key, sum] of found) getOrCreate(history, key, () => sum);
  }
  return history;
}

async function assumedUsage({ role, calls, characters, sample, unseenAnswers }: Demand): Promise<Usage> {
  const countTokens = await loadTokenCounter();
  const tokens =
    (characters * countTokens(sample)) / (sample.length || 1) + unseenAnswers * ASSUMED_OUTPUT_TOKENS.subject;
  return { inputTokens: tokens / calls + TOKENS_PER_REQUEST, outputTokens: ASSUMED_OUTPUT_TOKENS[role] };
}
