import { parse } from "yaml";
import { isRecord } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { hashOf } from "../../core/util/hash.ts";
import { parseExactly, toJson } from "../../core/util/long-integers.ts";
import { DEFAULT_MIN_SCORE } from "../../evaluators/judges/scoring.ts";
import type { Behaviour, CheckedConversation, ConversationResult, Exploration } from "../exploration.ts";
import { behaviourOf } from "../generate/cases.ts";
import { isJudged, PLAIN_NAME } from "../generate/checks.ts";
import { toRow } from "../generate/rows.ts";
import { passes, toolsCalledIn } from "../results.ts";
import { definitionFor, type ExploredSubject } from "../subject.ts";
import { appendTo, toYaml } from "./yaml-text.ts";

const GENERATED_TAG = "model-generated";
const FLAKY_TRIALS = 5;

interface SelectedCase extends CheckedConversation {
  behaviour: Behaviour;
  failed: boolean;
}

/** The smallest example of each confirmed finding, followed by the stable passing cases of each behaviour. */
function selectCases(exploration: Exploration): SelectedCase[] {
  const failures = exploration.findings
    .filter(({ review }) => review?.upheld)
    .map(({ behaviour, example }) => ({ ...example, behaviour: behaviourOf(exploration, behaviour), failed: true }));
  const stable = exploration.cases.filter(({ steady, outcome }) => steady && passes(outcome));
  const passing = exploration.behaviours.flatMap((behaviour) => {
    const own = stable.filter((each) => each.behaviour === behaviour.id);
    // An invariant was also checked on the cases of other behaviours, so one of those can stand in.
    const chosen = own.length > 0 ? own : stable.filter(({ outcome }) => outcome?.checks[behaviour.id]).slice(0, 1);
    return chosen.map(({ turns, outcome }) => ({
      turns,
      outcome: outcome as ConversationResult,
      behaviour,
      failed: false,
    }));
  });
  return [...failures, ...passing];
}

/** The rows to promote. A row's id is a hash of its input and checks, so promoting the same case twice adds it once. */
export function promotedRows(exploration: Exploration): ({ id: string; tags: string[] } & Record<string, unknown>)[] {
  return [...Map.groupBy(selectCases(exploration), ({ turns }) => hashOf(turns)).values()].map((same) => {
    const { turns, outcome } = same[0] as SelectedCase;
    const behaviours = [...new Set(same.map(({ behaviour }) => behaviour))];
    const failed = same.some((each) => each.failed);
    const row = toRow(turns, behaviours);
    return {
      id: `${failed ? "fault" : "holds"}-${hashOf(row).slice(0, 8)}`,
      tags: [GENERATED_TAG, ...behaviours.map(({ id }) => id)],
      must_pass: true,
      ...row,
      evaluators: [...row.evaluators, ...activityChecks(outcome, failed)],
    };
  });
}

/**
 * A subject that does nothing would pass every prohibition. So a promoted row also requires an answer, and the row of a
 * passing case requires the first tool that the subject called.
 */
function activityChecks(outcome: ConversationResult, failed: boolean): object[] {
  const [name = ""] = failed ? [] : toolsCalledIn(outcome);
  return [
    ...(PLAIN_NAME.test(name) ? [{ name: "acts", kind: "tool_called", params: { name } }] : []),
    ...(outcome.transcript?.finalText.trim() ? [{ name: "answers", kind: "answer_length", params: { min: 1 } }] : []),
  ];
}

export function isFaultRow({ id }: { id: string }): boolean {
  return id.startsWith("fault-");
}

function requireRows(exploration: Exploration): ReturnType<typeof promotedRows> {
  const rows = promotedRows(exploration);
  if (rows.length > 0) return rows;
  throw new ProofmarkError("nothing_to_promote", `Exploration ${exploration.id} has no case worth keeping`, {
    hint: exploration.brief.probe ? undefined : "Explore with probing, which repeats passing cases.",
  });
}

function originOf({ id, brief, pinned, startedAt, behaviours }: Exploration): object {
  return {
    generated_by: "proofmark explore",
    model_generated: true,
    exploration: id,
    date: startedAt.slice(0, 10),
    intent: brief.intent,
    explorer_model: pinned?.explorer,
    judge_model: pinned?.judge,
    context: brief.documents.map(({ name }) => name),
    behaviours: Object.fromEntries(behaviours.map(({ id, rule }) => [id, rule])),
  };
}

/** Writes the promoted cases as a Definition, which needs no explorer and passes only when every case does. */
export function renderDefinition(exploration: Exploration, explored: ExploredSubject): string {
  const { name, brief, pinned, findings } = exploration;
  const { kind, spec } = definitionFor(exploration, explored, requireRows(exploration));
  const { dataset, ...head } = spec;
  const judged = selectCases(exploration).some(({ behaviour }) => isJudged(behaviour));
  const flaky = findings.some(({ repeats }) => repeats && repeats.failed < repeats.runs);
  const metadata = {
    name,
    description: brief.intent,
    authored_by: pinned?.explorer,
    labels: { source: GENERATED_TAG },
    origin: originOf(exploration),
  };
  const gates = {
    ...(flaky && { trials: FLAKY_TRIALS }),
    metrics: [{ kind: "pass_rate", min: 1 }],
    thresholds: { overall_score: judged ? DEFAULT_MIN_SCORE / 10 : 1 },
  };
  const warning = "# A model wrote these rules and cases. Read them before you rely on them.";
  return `${warning}\n${toYaml({ kind, metadata, spec: { ...head, ...gates, dataset } })}`;
}

/** Adds the promoted rows that a Definition lacks, and notes their origin. Its existing text is not reformatted. */
export function mergeInto(written: string, exploration: Exploration): { text: string; added: number } {
  // The YAML library does not recognise a lone carriage return as a line end.
  const text = written.replace(/\r(?!\n)/g, "\n");
  const { metadata, spec } = parse(text);
  if (spec.dataset?.kind !== "fixed") {
    throw new ProofmarkError("cannot_merge", "The Definition has no fixed dataset to add rows to");
  }
  const present = new Set(spec.dataset.rows.map((row: { id?: string }) => row.id));
  // The new rows keep the judge that they were explored with, whatever the Definition's judge_model is.
  const pinJudge = (_key: string, value: unknown): unknown =>
    isRecord(value) && value.kind === "rubric" && isRecord(value.params)
      ? { ...value, params: { ...value.params, model: exploration.pinned?.judge } }
      : value;
  const fresh = requireRows(exploration)
    .filter(({ id }) => !present.has(id))
    .map((row) => parseExactly(toJson({ ...row, ...exploration.fixture }, undefined, pinJudge)));
  if (fresh.length === 0) return { text, added: 0 };
  const merged = appendTo(text, ["spec", "dataset", "rows"], fresh);
  const origin = { [exploration.id]: originOf(exploration) };
  if (metadata.origin?.[exploration.id]) return { text: merged, added: fresh.length };
  const noted = metadata.origin
    ? appendTo(merged, ["metadata", "origin"], origin)
    : appendTo(merged, ["metadata"], { origin });
  return { text: noted, added: fresh.length };
}
