import { ProofmarkError } from "../../core/errors.ts";
import { iso } from "../../core/model/alert.ts";
import type { Case } from "../../core/model/case.ts";
import { hashOf } from "../../core/util/hash.ts";
import { quote } from "../../core/util/text.ts";
import type { Dataset } from "../../datasets/dataset.ts";
import { type CaseCheck, checkHashesOf, type Plan } from "../../engine/index.ts";
import type { TrafficSample } from "../../monitor/ingest/sample.ts";
import { withUnmaskedResult } from "../../monitor/ingest/unmasked.ts";
import { millisecondsOf, monitorSettingsOf } from "../../monitor/settings.ts";
import type { Period } from "../../monitor/state.ts";
import type { StoredDefinition } from "../../storage/sql/tables/definitions.ts";
import { inChunks, samplesAt } from "../../storage/sql/tables/samples.ts";
import type { DefinitionLoader } from "../evaluations/load.ts";
import { LIMITS, requireAtMost } from "../limits.ts";
import type { ServiceRun } from "../runs/request.ts";
import type { ThreadContext } from "../threads/context.ts";

const DEFAULT_WINDOW = "24h";
const NO_TEXT = "the trace holds no messages; switch on your instrumentation's capture of content";

/** The cases of a run on a `traffic` subject: the samples of its window that had come when it was asked for. */
export async function trafficDataset(
  { db, main }: Pick<ThreadContext, "db" | "main">,
  definitions: DefinitionLoader,
  definition: StoredDefinition,
  run: ServiceRun,
): Promise<Dataset | undefined> {
  const { name, outline } = definition;
  const { window } = run.request;
  if (outline.subject.kind !== "traffic") {
    if (window === undefined) return undefined;
    throw new ProofmarkError("invalid_request", "Only a traffic subject has a window", { hint: "Leave it out." });
  }
  if (window === undefined && !(await definitions.load(definition)).awaitsTraffic) {
    return undefined;
  }
  const period = periodOf(run);
  const feed = { evaluation: name, source: String(monitorSettingsOf(name, outline)?.traffic) };
  const positions = await main.findSamples(feed, { ...period, receivedBy: run.created_at, limit: LIMITS.rows + 1 });
  requireAtMost("the samples of a window", positions.length, LIMITS.rows, "Name a shorter window.");
  if (positions.length === 0) {
    const reason = `${quote(name)} has sampled no traffic from ${iso(period.from)} to ${iso(Math.min(period.to, run.created_at))}`;
    throw new ProofmarkError("no_cases", reason, { hint: "Name a longer window, or send traffic first." });
  }
  return {
    hash: async () => hashOf(positions),
    async *cases() {
      for (const chunk of inChunks(positions)) {
        yield [...(await samplesAt<TrafficSample>(db, name, chunk)).values()].map(toCase);
      }
    },
  };
}

/**
 * A window that ends now has no upper bound, since an app's clock may run ahead of ours. A sample that was
 * received before the window began is left out, whatever time it claims.
 */
function periodOf({ request: { window = DEFAULT_WINDOW }, created_at }: ServiceRun): Period & { receivedFrom: number } {
  if (typeof window !== "string" && window.to !== undefined) {
    return { from: Date.parse(window.from), to: Date.parse(window.to), receivedFrom: 0 };
  }
  const from =
    typeof window === "string" ? Math.max(0, Math.floor(created_at - millisecondsOf(window))) : Date.parse(window.from);
  return { from, to: Number.MAX_SAFE_INTEGER, receivedFrom: from };
}

/**
 * An error that a user got in production cannot be retried, so it is a failure on merit. A trace with no text gives
 * the checks nothing to read, so it is errored.
 */
function toCase(sample: TrafficSample): Case & Pick<TrafficSample, "unmasked"> {
  const { id, input, expected, context, vars, tags, model, trial, output, textless, unmasked } = sample;
  const outcome = output.error !== null ? { retryable: false as const } : textless ? { error: NO_TEXT } : {};
  return { id, input, expected, context, vars, tags, model, trial, unmasked, output: { ...output, ...outcome } };
}

/** In a run on traffic, each check gives the result that it had before the traffic was masked. */
export function withUnmaskedResults(plan: Plan): Plan {
  if (plan.evaluation.subject.kind !== "traffic") return plan;
  const { evaluatorHashes: hashes = {} } = checkHashesOf(plan);
  const checksFor = async (testCase: Case): Promise<CaseCheck[]> =>
    (await plan.checklist.checksFor(testCase)).map(
      (caseCheck) => withUnmaskedResult(caseCheck, testCase, hashes) ?? failingAsMasked(caseCheck),
    );
  return { ...plan, checklist: Object.assign(Object.create(plan.checklist), { checksFor }) };
}

function failingAsMasked(caseCheck: CaseCheck): CaseCheck {
  const score = (): never => {
    throw new ProofmarkError("traffic_masked", "The sample was masked before this check could see it");
  };
  return { ...caseCheck, check: { ...caseCheck.check, score } };
}
