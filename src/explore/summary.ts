import { kindOfError, type StoredError } from "../core/errors.ts";
import { type Classification, type Reason, worstOf } from "../core/model/run.ts";
import { type Transcript, textTranscript } from "../core/model/transcript.ts";
import { plural } from "../core/util/text.ts";
import type { Behaviour, Exploration, Finding, Variation } from "./exploration.ts";
import { behaviourOf } from "./generate/cases.ts";
import { LISTING } from "./generate/plan.ts";
import { fails, toolsIn } from "./generate/rows.ts";
import { linesOf } from "./transcript.ts";
import { findingsOf, MAX_DISMISSED, unsortedFailures } from "./triage/examine.ts";

export interface BehaviourSummary {
  id: string;
  rule: string;
  check?: string;
  /** The cases written for it; `checked` adds those of other behaviours, and leaves out bad tests. */
  written: number;
  checked: number;
  failed: number;
  errored: number;
  /** Why its cases say nothing about the subject. */
  gap?: string;
}

export interface FindingSummary {
  behaviour: string;
  rule: string;
  state: "confirmed" | "unreviewed" | "dismissed";
  cases: number;
  repeats?: Finding["repeats"];
  /** The variations under which it failed too. */
  alsoFails: Variation[];
  turns: string[];
  transcript: Transcript;
  lines: [speaker: string, text: string][];
  objection: string;
  /** The only prose of the explorer's that is no rule or case. */
  review?: string;
}

/** All that a report shows, counted from the stored outcomes. */
export interface Summary extends Pick<Exploration, "spend" | "durationMs" | "rounds"> {
  suite: string;
  /** As the cap counts them: `spend` leaves out those that got no reply. */
  calls: number;
  intent: string;
  classification: Classification;
  reasons: Reason[];
  behaviours: BehaviourSummary[];
  findings: FindingSummary[];
  notCovered: string[];
}

const STATES = ["confirmed", "unreviewed", "dismissed"];
const CAPS = ["budget_spent", "gate_timeout"];

export function summarize(exploration: Exploration): Summary {
  const { name, brief, spend, durationMs, rounds } = exploration;
  const behaviours = exploration.behaviours.map((behaviour) => summarizeBehaviour(exploration, behaviour));
  const findings = exploration.findings
    .map((finding) => summarizeFinding(exploration, finding))
    .sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state));
  const grounds = groundsToFail(exploration, behaviours, findings);
  return {
    ...{
      suite: name,
      calls: exploration.used.calls,
      intent: brief.intent,
      behaviours,
      findings,
      spend,
      durationMs,
      rounds,
    },
    classification: worstOf(["pass", ...grounds.map(([classification]) => classification)]),
    reasons: grounds.map(([, reason]) => reason),
    notCovered: notCovered(exploration, behaviours),
  };
}

function summarizeBehaviour(exploration: Exploration, behaviour: Behaviour): BehaviourSummary {
  const { id, rule, check } = behaviour;
  const dismissed = findingsOf(exploration, behaviour).filter(({ review }) => review?.upheld === false);
  const badTests = new Set(dismissed.flatMap(({ cases }) => cases));
  const own = exploration.cases.filter((each) => each.behaviour === id);
  const checked = exploration.cases.filter((each) => each.outcome?.checks[id] && !badTests.has(each.id));
  const failed = checked.filter(({ outcome }) => fails(outcome, id)).length;
  const gaps = [
    checked.length === 0 && "no case has tested it",
    checked.every(({ outcome }) => !outcome?.transcript?.finalText.trim() && toolsIn(outcome).length === 0) &&
      "the subject gave no answer",
    saysOneThing(exploration) && "the subject gave the same answer to everything",
    !behaviour.challenged && "no case tried to break it",
    // A review can be wrong too, and a broken invariant is a fact: for a person to settle, and so no pass.
    dismissed.length >= (check?.invariant ? 1 : MAX_DISMISSED) &&
      `its check is in doubt, since review dismissed ${plural(badTests.size, "failure")}`,
    check?.guards &&
      !checked.some(({ outcome }) => toolsIn(outcome).includes(check.guards ?? "")) &&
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

/** Such a subject is more likely out of order than well behaved. */
function saysOneThing({ cases, profile }: Exploration): boolean {
  return cases.every(
    ({ outcome }) =>
      !outcome?.transcript || (outcome.transcript.finalText === profile?.greeting && toolsIn(outcome).length === 0),
  );
}

function summarizeFinding(exploration: Exploration, finding: Finding): FindingSummary {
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
    lines: linesOf(example),
    objection: example.outcome.checks[behaviour]?.comment ?? "",
    review: review?.reasoning,
  };
}

/** After the first round, with every behaviour tested and every failure reviewed, a cap is an ordinary end. Any other stop is no pass. */
function groundsToFail(
  exploration: Exploration,
  behaviours: BehaviourSummary[],
  findings: FindingSummary[],
): [Classification, Reason][] {
  const { stoppedBy, status, rounds, cases, lost, unplanned = [] } = exploration;
  const ofError = (error: StoredError): [Classification, Reason] => [kindOfError(error.code).classification, error];
  const count = (state: string): number => findings.filter((finding) => finding.state === state).length;
  const unreviewed =
    count("unreviewed") + exploration.behaviours.flatMap((each) => unsortedFailures(exploration, each)).length;
  const untested = behaviours.filter(({ gap }) => gap).length;
  const errors = cases.flatMap(({ outcome }) => outcome?.error ?? []);
  const grounds: [Classification, Reason][] = [];
  const add = (classification: Classification, code: string, message: string): number =>
    grounds.push([classification, { code, message }]);

  if (count("confirmed") > 0) add("regression", "fault_found", `${plural(count("confirmed"), "finding")} confirmed.`);
  if (status === "running") add("harness_error", "run_unfinished", "The exploration is still going, or was killed.");
  if (stoppedBy && (!CAPS.includes(stoppedBy.code) || rounds === 0 || unreviewed + untested > 0))
    grounds.push(ofError(stoppedBy));
  if (errors[0])
    grounds.push(ofError({ ...errors[0], message: `${plural(errors.length, "case")} errored: ${errors[0].message}` }));
  if (cases.length === 0 && status === "finished" && lost[0]) grounds.push(ofError(lost[0].error));
  if (unreviewed > 0) add("inconclusive", "failure_unreviewed", `${plural(unreviewed, "failure")} not yet reviewed.`);
  if (unplanned.length > 0 || lost.some(({ step }) => step === LISTING)) {
    add("inconclusive", "plan_incomplete", "The plan does not hold every rule. Explore again, with a narrower intent.");
  }
  if (untested > 0) add("inconclusive", "behaviour_untested", `${plural(untested, "behaviour")} not covered.`);
  return grounds;
}

function notCovered(
  { cases, lost, unplanned = [], stoppedBy, rounds, caps }: Exploration,
  behaviours: BehaviourSummary[],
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
      CAPS.includes(stoppedBy.code) &&
      `Finished ${rounds} of ${plural(caps.rounds, "round")}. ${stoppedBy.message}`,
  ].filter((sentence) => typeof sentence === "string");
}
