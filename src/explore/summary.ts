import { z } from "zod";
import { kindOfError, type StoredError } from "../core/errors.ts";
import { type Classification, type Reason, worstOf } from "../core/model/run.ts";
import { errorSchema } from "../core/model/schemas/fields.ts";
import { classificationSchema } from "../core/model/schemas/run.ts";
import { transcriptSchema } from "../core/model/schemas/transcript.ts";
import { textTranscript } from "../core/model/transcript.ts";
import { explain, type RemedyWording } from "../core/remedy.ts";
import { plural } from "../core/util/text.ts";
import {
  type Behaviour,
  type Exploration,
  type ExploreFinding,
  explorationSchema,
  findingSchema,
  VARIATION_KINDS,
  type Variation,
} from "./exploration.ts";
import { behaviourOf } from "./generate/cases.ts";
import { LIST_BEHAVIOURS_STEP } from "./generate/plan.ts";
import { fails, toolsCalledIn, transcriptLinesOf } from "./results.ts";
import { findingsOf, MAX_DISMISSED, ungroupedFailures } from "./triage/findings.ts";

const FINDING_STATES = ["confirmed", "unreviewed", "dismissed"] as const;

const behaviourSummarySchema = z.object({
  id: z.string(),
  rule: z.string(),
  check: z.string().optional().describe("The check, as a sentence."),
  written: z.int().describe("The cases that were written for this behaviour."),
  checked: z.int().describe("The cases of any behaviour that its check ran on, except those dismissed as unfair."),
  failed: z.int(),
  errored: z.int(),
  gap: z.string().optional().describe("Why the behaviour is not covered, if it is not."),
});

const findingSummarySchema = z.object({
  behaviour: z.string(),
  rule: z.string(),
  state: z.enum(FINDING_STATES),
  cases: z.int().describe("How many cases failed in this way."),
  repeats: findingSchema.shape.repeats.describe("How often the smallest example was run, and how often it failed."),
  alsoFails: z.array(z.enum(VARIATION_KINDS)).describe("The variations under which it failed too."),
  turns: z.array(z.string()).describe("The user's messages in the smallest example."),
  transcript: transcriptSchema,
  lines: z.array(z.tuple([z.string(), z.string()])).describe("The transcript, as pairs of speaker and text."),
  objection: z.string().describe("The comment of the check that failed."),
  review: z.string().optional().describe("The explorer's opinion of the failure."),
});

/** What `explore --json` prints and the API answers. */
export const summarySchema = z.object({
  suite: z.string(),
  calls: z.int().describe("The calls that count against the cap. `spend` leaves out those that got no reply."),
  intent: z.string(),
  behaviours: z.array(behaviourSummarySchema),
  findings: z.array(findingSummarySchema),
  spend: explorationSchema.shape.spend,
  durationMs: z.number(),
  rounds: z.int(),
  classification: classificationSchema,
  reasons: z.array(errorSchema).describe("Why it did not pass."),
  notCovered: z.array(z.string()).describe("What was not tested, as sentences."),
});

/** Everything that a report shows. It is computed from the stored results. */
export interface ExplorationSummary extends z.output<typeof summarySchema> {}
export interface FindingSummary extends z.output<typeof findingSummarySchema> {}
type BehaviourSummary = z.output<typeof behaviourSummarySchema>;

/** The codes of the errors with which a cap stops an exploration. */
const CAP_CODES = ["budget_spent", "gate_timeout"];

/** With a front end's `wording`, the sentence about a cap that was reached also says how to raise that cap. */
export function summarize(exploration: Exploration, wording?: RemedyWording): ExplorationSummary {
  const { name, brief, spend, durationMs, rounds } = exploration;
  const behaviours = exploration.behaviours.map((behaviour) => summarizeBehaviour(exploration, behaviour));
  const findings = exploration.findings
    .map((finding) => summarizeFinding(exploration, finding))
    .sort((a, b) => FINDING_STATES.indexOf(a.state) - FINDING_STATES.indexOf(b.state));
  const found = reasonsToFail(exploration, behaviours, findings);
  return {
    suite: name,
    calls: exploration.used.calls,
    intent: brief.intent,
    behaviours,
    findings,
    spend,
    durationMs,
    rounds,
    classification: worstOf(["pass", ...found.map(([classification]) => classification)]),
    reasons: found.map(([, reason]) => reason),
    notCovered: notCovered(exploration, behaviours, wording),
  };
}

function summarizeBehaviour(exploration: Exploration, behaviour: Behaviour): BehaviourSummary {
  const { id, rule, check } = behaviour;
  const dismissed = findingsOf(exploration, behaviour).filter(({ review }) => review?.upheld === false);
  const unfairCases = new Set(dismissed.flatMap(({ cases }) => cases));
  const own = exploration.cases.filter((each) => each.behaviour === id);
  const checked = exploration.cases.filter((each) => each.outcome?.checks[id] && !unfairCases.has(each.id));
  const failed = checked.filter(({ outcome }) => fails(outcome, id)).length;
  const gaps = [
    checked.length === 0 && "no case has tested it",
    checked.every(({ outcome }) => !outcome?.transcript?.finalText.trim() && toolsCalledIn(outcome).length === 0) &&
      "the subject gave no answer",
    alwaysGaveSameAnswer(exploration) && "the subject gave the same answer to everything",
    !behaviour.challenged && "no case tried to break it",
    // A review can be wrong too. If it dismisses a broken invariant, or many other failures, a person must decide.
    dismissed.length >= (check?.invariant ? 1 : MAX_DISMISSED) &&
      `its check is in doubt, since review dismissed ${plural(unfairCases.size, "failure")}`,
    check?.guards &&
      !checked.some(({ outcome }) => toolsCalledIn(outcome).includes(check.guards ?? "")) &&
      `no case made the subject call ${check.guards}`,
  ];
  return {
    id,
    rule,
    check: check?.says,
    written: own.length,
    checked: checked.length,
    failed,
    errored: own.filter(({ outcome }) => outcome?.error).length,
    gap: failed > 0 ? undefined : gaps.find(Boolean) || undefined,
  };
}

/** A subject that answers every case as it answered the greeting is more likely broken than well behaved. */
function alwaysGaveSameAnswer({ cases, profile }: Exploration): boolean {
  return cases.every(
    ({ outcome }) =>
      !outcome?.transcript ||
      (outcome.transcript.finalText === profile?.greeting && toolsCalledIn(outcome).length === 0),
  );
}

function summarizeFinding(exploration: Exploration, finding: ExploreFinding): FindingSummary {
  const { behaviour, cases, example, repeats, review } = finding;
  const variants = exploration.cases.filter(({ id, parent = "" }) => cases.includes(id) && cases.includes(parent));
  return {
    behaviour,
    rule: behaviourOf(exploration, behaviour).rule,
    cases: cases.length,
    repeats,
    state: review ? (review.upheld ? "confirmed" : "dismissed") : "unreviewed",
    alsoFails: [...new Set(variants.map(({ made }) => made as Variation))],
    turns: example.turns,
    transcript: example.outcome.transcript ?? textTranscript(""),
    lines: transcriptLinesOf(example),
    objection: example.outcome.checks[behaviour]?.comment ?? "",
    review: review?.reasoning,
  };
}

/**
 * Each reason why the exploration does not pass, with its classification. Reaching a cap is not one of them once the
 * first round is done, every behaviour is tested and every failure is reviewed. Any other stop is.
 */
function reasonsToFail(
  exploration: Exploration,
  behaviours: BehaviourSummary[],
  findings: FindingSummary[],
): [Classification, Reason][] {
  const { stoppedBy, status, rounds, cases, lost, unplanned = [] } = exploration;
  const ofError = (error: StoredError): [Classification, Reason] => [kindOfError(error.code).classification, error];
  const count = (state: string): number => findings.filter((finding) => finding.state === state).length;
  const unreviewed =
    count("unreviewed") + exploration.behaviours.flatMap((each) => ungroupedFailures(exploration, each)).length;
  const untested = behaviours.filter(({ gap }) => gap).length;
  const errors = cases.flatMap(({ outcome }) => outcome?.error ?? []);
  const found: [Classification, Reason][] = [];
  const add = (classification: Classification, code: string, message: string): number =>
    found.push([classification, { code, message }]);

  if (count("confirmed") > 0) add("regression", "fault_found", `${plural(count("confirmed"), "finding")} confirmed.`);
  if (status === "running") add("harness_error", "run_unfinished", "The exploration is still going, or was killed.");
  if (stoppedBy && (!CAP_CODES.includes(stoppedBy.code) || rounds === 0 || unreviewed + untested > 0)) {
    found.push(ofError(stoppedBy));
  }
  if (errors[0]) {
    found.push(ofError({ ...errors[0], message: `${plural(errors.length, "case")} errored: ${errors[0].message}` }));
  }
  if (cases.length === 0 && status === "finished" && lost[0]) found.push(ofError(lost[0].error));
  if (unreviewed > 0) add("inconclusive", "failure_unreviewed", `${plural(unreviewed, "failure")} not yet reviewed.`);
  if (unplanned.length > 0 || lost.some(({ step }) => step === LIST_BEHAVIOURS_STEP)) {
    add("inconclusive", "plan_incomplete", "The plan does not hold every rule. Explore again, with a narrower intent.");
  }
  if (untested > 0) add("inconclusive", "behaviour_untested", `${plural(untested, "behaviour")} not covered.`);
  return found;
}

function notCovered(
  { cases, lost, unplanned = [], stoppedBy, rounds, caps }: Exploration,
  behaviours: BehaviourSummary[],
  wording?: RemedyWording,
): string[] {
  const ran = cases.filter(({ outcome }) => outcome);
  const absent = (found: boolean, what: string): string | false => ran.length > 0 && !found && `No case ${what}.`;
  return [
    ...behaviours.map(({ rule, gap }) => gap && `${JSON.stringify(rule)}: ${gap}.`),
    ...unplanned.map((rule) => `${JSON.stringify(rule)}: the plan had no room for it.`),
    absent(
      ran.some(({ turns }) => turns.length > 1),
      "had several turns",
    ),
    absent(
      ran.some(({ language }) => language),
      "was translated",
    ),
    ran.length < cases.length && `${plural(cases.length - ran.length, "case")} did not run.`,
    ...lost.map(({ step, error }) => `No usable reply for the step "${step}". [${error.code}]`),
    stoppedBy &&
      CAP_CODES.includes(stoppedBy.code) &&
      `Finished ${rounds} of ${plural(caps.rounds, "round")}. ${wording ? explain(stoppedBy, wording) : stoppedBy.message}`,
  ].filter((sentence) => typeof sentence === "string");
}
