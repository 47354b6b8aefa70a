import type { CaseResult } from "../../core/model/result.ts";
import { addSpend, noSpend, type Spend } from "../../core/model/spend.ts";
import type { Usage } from "../../core/model/transcript.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { loadTokenCounter } from "../../core/util/tokens.ts";
import { caseSeenBy } from "./checklist.ts";
import type { Plan } from "./plan.ts";

/** The expected calls and cost of one model in one role, for one candidate. */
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

/** Used until an earlier run shows how long the replies are. */
const ASSUMED_OUTPUT_TOKENS = { subject: 250, judge: 100 };
const TOKENS_PER_REQUEST = 8;
/** Only this much of the text is tokenized. That is enough to learn its tokens per character. */
const SAMPLE_CHARACTERS = 200_000;

interface PlannedCalls extends Pick<EstimateLine, "candidate" | "role" | "model" | "calls"> {
  characters: number;
  sample: string;
  /** How many of the calls will also send an answer that the subject has yet to write. */
  unseenAnswers: number;
}

/** What earlier runs spent, by role and candidate. */
type SpendHistory = Map<string, Spend & { cachedInputTokens: number; results: number }>;

/** Estimates the calls, tokens and cost of a run, without calling a model. `earlier` yields the results of earlier runs, newest run first. */
export async function estimate(plan: Plan, earlier: Iterable<Iterable<CaseResult>>): Promise<EstimateLine[]> {
  const planned = await countPlannedCalls(plan);
  const history = readHistory(earlier, planned);
  const lines: EstimateLine[] = [];
  for (const group of planned) {
    const { candidate, role, model } = group;
    // Candidates that answer alike share cached verdicts, so a judge may have been paid for only one of them.
    const anyJudge = role === "judge" ? [...history].find(([key]) => key.startsWith("judge "))?.[1] : undefined;
    const measured = history.get(`${role} ${candidate}`) ?? anyJudge;
    const total = plan.candidates.find(({ name }) => name === candidate)?.total ?? 0;
    // Tool loops and conversations take more calls than a preview can know of.
    const calls =
      measured && role === "subject" && measured.calls > measured.results
        ? Math.max(group.calls, Math.round((measured.calls / measured.results) * total))
        : group.calls;
    const perCall: Usage = measured
      ? {
          inputTokens: (measured.inputTokens ?? 0) / measured.calls,
          outputTokens: (measured.outputTokens ?? 0) / measured.calls,
          cachedInputTokens: measured.cachedInputTokens / measured.calls,
        }
      : await assumedUsage(group);
    const price = model === null ? undefined : await plan.gateway.costEur(model, perCall);
    const eur = price ?? (measured && measured.eur !== null ? measured.eur / measured.calls : undefined);
    lines.push({
      candidate,
      role,
      model,
      calls,
      inputTokens: Math.round(perCall.inputTokens * calls),
      outputTokens: Math.round(perCall.outputTokens * calls),
      eur: eur === undefined ? null : eur * calls,
      basis: measured ? "measured" : "assumed",
    });
  }
  return lines;
}

async function countPlannedCalls(plan: Plan): Promise<PlannedCalls[]> {
  const planned = new Map<string, PlannedCalls>();
  const add = (
    caller: Pick<PlannedCalls, "candidate" | "role" | "model">,
    calls: number,
    text: string,
    unseenAnswers = 0,
  ): void => {
    if (calls === 0) return;
    const key = Object.values(caller).join("\0");
    const group = getOrCreate(planned, key, () => ({
      ...caller,
      calls: 0,
      characters: 0,
      sample: "",
      unseenAnswers: 0,
    }));
    group.calls += calls;
    group.characters += text.length;
    group.unseenAnswers += unseenAnswers;
    if (group.sample.length < SAMPLE_CHARACTERS) group.sample += text.slice(0, SAMPLE_CHARACTERS);
  };
  for await (const batch of plan.cases()) {
    for (const { testCase, ...run } of batch.flatMap(plan.caseRunsOf)) {
      const { name: candidate, subject, model = null } = run.candidate;
      const asked = subject?.preview(testCase);
      if (asked) add({ candidate, role: "subject", model }, asked.calls, asked.text);
      const answer = plan.recorded ? testCase.output?.finalText : undefined;
      for (const caseCheck of await plan.checklist.checksFor(testCase)) {
        const judged = caseCheck.check.preview?.(caseSeenBy(caseCheck, testCase));
        if (!judged || (caseCheck.check.needs.includes("baseline") && candidate === plan.evaluation.baseline)) continue;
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
  return [...planned.values()];
}

/** For each candidate and role, takes the newest run that paid for such calls. Cached calls report no tokens. */
function readHistory(runs: Iterable<Iterable<CaseResult>>, planned: PlannedCalls[]): SpendHistory {
  const history: SpendHistory = new Map();
  for (const results of runs) {
    if (planned.every(({ role, candidate }) => history.has(`${role} ${candidate}`))) break;
    const found: SpendHistory = new Map();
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

async function assumedUsage({ role, calls, characters, sample, unseenAnswers }: PlannedCalls): Promise<Usage> {
  const countTokens = await loadTokenCounter();
  const tokens =
    (characters * countTokens(sample)) / (sample.length || 1) + unseenAnswers * ASSUMED_OUTPUT_TOKENS.subject;
  return { inputTokens: tokens / calls + TOKENS_PER_REQUEST, outputTokens: ASSUMED_OUTPUT_TOKENS[role] };
}
