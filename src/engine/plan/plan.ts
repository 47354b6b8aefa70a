import { ProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import { plural } from "../../core/util/text.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import { createGateway } from "../../gateway/index.ts";
import { isRecorded } from "../../subjects/index.ts";
import { findReference, NO_REFERENCE, type Reference } from "../baseline/reference.ts";
import type { Evaluation } from "../evaluation.ts";
import type { Gates } from "../verdict/gates.ts";
import { createRoster, type Entrant } from "./candidates.ts";
import { Checklist } from "./checklist.ts";
import { findEdited } from "./edited-cases.ts";
import { KnownTools } from "./known-tools.ts";
import type { PlanOptions } from "./options.ts";
import { type Census, takeCensus } from "./scan.ts";
import { narrowsCases, Selection } from "./selection.ts";
import { Survey } from "./survey.ts";

const DEFAULT_CONCURRENCY = 16;

/** One case, for one candidate, once. */
export interface Job {
  testCase: Case;
  entrant: Entrant;
  trial: number;
}

/** An Evaluation whose every row has been checked, with all that is known before the first call. */
export interface Plan {
  evaluation: Evaluation;
  options: PlanOptions;
  gateway: Gateway;
  checklist: Checklist;
  survey: Survey;
  gates: Gates;
  /** What the regression gates compare with. */
  reference: Reference;
  /** Those that run: the gated ones, and a baseline that they need. */
  entrants: Entrant[];
  /** Those that the verdict is about. */
  gated: Entrant[];
  /** The transcripts come from the rows. */
  recorded: boolean;
  trials: number;
  /** Some case has several trials. */
  repeats: boolean;
  judgeModel?: string;
  concurrency: number;
  notes: string[];
  /** The rows that run, in batches, afresh at each call. */
  cases(): AsyncIterable<Case[]>;
  jobsOf(testCase: Case): Job[];
}

/** Finds every config error that can be found without a model. Calls nothing. */
export async function planRun(evaluation: Evaluation, options: PlanOptions = {}): Promise<Plan> {
  const { scope, dataset, metrics, baseline } = evaluation;
  const recorded = isRecorded(evaluation.subject) || options.recorded === true;
  const trials = options.trials ?? evaluation.trials;
  const concurrency = options.concurrency ?? evaluation.concurrency ?? DEFAULT_CONCURRENCY;
  const judgeModel = options.judgeModel ?? evaluation.judgeModel ?? scope.config.judge_model;
  const { cacheDir, bypassCache } = options;
  const gateway = options.gateway ?? createGateway({ config: scope.config, concurrency, cacheDir, bypassCache });
  const tools = new KnownTools();
  const answerFiles = [evaluation.file, ...(dataset.files ?? [])];
  const setup = { ...scope, gateway, judgeModel, answerFiles, knownTools: tools.names };
  const roster = await createRoster(evaluation, options, setup, recorded);
  if (!recorded) for (const { subject } of roster.entrants) tools.addOffered(subject?.describe?.().tools);
  const checklist = await Checklist.create(
    evaluation.evaluators,
    setup,
    metrics.map((metric) => metric.name),
  );
  const survey = new Survey(checklist, metrics, tools, recorded);
  const selection = new Selection(
    options,
    await findEdited(evaluation, options, { checklist, roster, recorded, judgeModel }),
  );
  const compares = survey.gates.regressions.length > 0;
  const takers = {
    roster,
    checklist,
    survey,
    selection,
    recorded,
    trials,
    onRow: options.onRow,
    pairedWith: compares ? baseline : undefined,
  };
  const census = await takeCensus(dataset.cases(), takers, options.signal);

  if (census.rows === 0) throw new ProofmarkError("no_cases", `The dataset of ${evaluation.name} has no rows`);
  survey.requireColumns();
  selection.requireMatches();
  const needsBaseline = survey.needs.has("baseline");
  if (needsBaseline && baseline === undefined) {
    const hint = "Name a candidate in baseline.";
    throw new ProofmarkError("unknown_candidate", "A check compares with the baseline, and there is none", { hint });
  }
  if (baseline !== undefined) roster.require(baseline, "The baseline");
  const { gated, entrants } = roster.narrow(
    options.narrowed?.candidates,
    needsBaseline || compares ? baseline : undefined,
  );
  survey.requireData(recorded ? undefined : trials, narrowsCases(options.narrowed));
  if (survey.needs.has("cost") || options.budgetEur !== undefined) await requirePrices(entrants, gateway);

  const plan: Plan = {
    evaluation,
    options,
    gateway,
    checklist,
    survey,
    entrants,
    gated,
    recorded,
    trials,
    judgeModel,
    concurrency,
    gates: survey.gates,
    reference: NO_REFERENCE,
    repeats: recorded ? census.hasTrials : trials > 1,
    notes: notesOn(evaluation, options, census),
    async *cases() {
      const seen = census.repeated > 0 ? new Set<string>() : undefined;
      const isFirst = ({ id }: Case): boolean => !seen || (!seen.has(id) && Boolean(seen.add(id)));
      for await (const batch of dataset.cases()) yield batch.filter((row) => isFirst(row) && selection.includes(row));
    },
    jobsOf(testCase) {
      if (!recorded) {
        return entrants.flatMap((entrant) =>
          Array.from({ length: trials }, (_, index) => ({ testCase, entrant, trial: index + 1 })),
        );
      }
      const entrant = roster.ownerOf(testCase);
      return entrant && entrants.includes(entrant)
        ? [{ testCase: tools.settle(testCase), entrant, trial: testCase.trial ?? 1 }]
        : [];
    },
  };
  return compares ? { ...plan, reference: await findReference(plan, census.pairedIds) } : plan;
}

/** Says where the transcripts come from, when that is not what the evaluation alone suggests. */
function notesOn({ subject, trials }: Evaluation, options: PlanOptions, { withOutput, foreign }: Census): string[] {
  const recorded = isRecorded(subject) || options.recorded;
  const ignored = `The subject was called, and ${plural(withOutput, "recorded output")} ignored`;
  return [
    options.rescore && `Rescored the transcripts of run ${options.rescore.record.id}; the subject was not called.`,
    !options.rescore && !recorded && withOutput > 0 && `${ignored}; --recorded scores those instead.`,
    !options.rescore && recorded && !isRecorded(subject) && "Scored recorded outputs; the subject was not called.",
    foreign > 0 && `Left out ${plural(foreign, "row")} of models that are not candidates.`,
    recorded && (options.trials ?? trials) > 1 && "Recorded outputs are scored once each; their rows give the trials.",
  ].filter((note) => typeof note === "string");
}

/** A gateway may report a cost with its reply, so only a subject that bypasses it can be refused this early. */
async function requirePrices(entrants: Entrant[], gateway: Gateway): Promise<void> {
  for (const { name, model, subject } of entrants) {
    if (!subject || subject.metered) continue;
    const price = model === undefined ? undefined : await gateway.costEur(model, { inputTokens: 1, outputTokens: 1 });
    if (price === undefined) {
      throw new ProofmarkError("price_unknown", `The candidate "${name}" has no model with a known price`);
    }
  }
}
