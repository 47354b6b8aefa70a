import { ProofmarkError, storeError, toProofmarkError } from "../core/errors.ts";
import { newRunId } from "../core/model/run-id.ts";
import { noSpend } from "../core/model/spend.ts";
import { realNow } from "../core/util/real-time.ts";
import { quote } from "../core/util/text.ts";
import { formatDuration } from "../reports/format.ts";
import type { Caps, Exploration, ExploreRequest } from "./exploration.ts";
import { runCases, runSomeCases } from "./generate/cases.ts";
import { generateCases } from "./generate/generate.ts";
import { planBehaviours, slugOf } from "./generate/plan.ts";
import { probe } from "./generate/probe.ts";
import { type ExploreHost, ExploreSession } from "./session.ts";
import { setUp } from "./set-up.ts";
import type { ExploredSubject } from "./subject.ts";
import { triageFailures } from "./triage/findings.ts";
import { findStableCases } from "./triage/stable-cases.ts";

const MAX_INTENT_LENGTH = 2000;
const MAX_CONTEXT_LENGTH = 100_000;

export function newExploration(brief: ExploreRequest, caps: Caps, name = slugOf(brief.intent)): Exploration {
  const refuse = (reason: string, hint: string): ProofmarkError =>
    new ProofmarkError("invalid_value", reason, { hint });
  if (brief.intent.trim() === "" || brief.intent.length > MAX_INTENT_LENGTH) {
    throw refuse(
      `An intent has 1 to ${MAX_INTENT_LENGTH} characters`,
      "Say what to check, and give the rest as context.",
    );
  }
  if (!/^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,99}$/u.test(name)) {
    throw refuse(`${quote(name)} is not a plain name`, "Use letters, digits and . _ - only.");
  }
  const empty = brief.documents.find(({ text }) => text.trim() === "");
  if (empty) throw refuse(`The context ${empty.name} is empty`, "Write the policy in it, or leave it out.");
  if (brief.documents.reduce((sum, { text }) => sum + text.length, 0) > MAX_CONTEXT_LENGTH) {
    throw refuse(
      `The context has over ${MAX_CONTEXT_LENGTH} characters`,
      "Give only the parts that bear on the intent.",
    );
  }
  return {
    format: 1,
    id: newRunId(name),
    name,
    brief,
    caps,
    startedAt: new Date(realNow()).toISOString(),
    durationMs: 0,
    status: "running",
    behaviours: [],
    cases: [],
    findings: [],
    rounds: 0,
    steps: [],
    lost: [],
    spend: { explorer: noSpend(), judge: noSpend(), subject: noSpend() },
    used: { calls: 0, eur: 0 },
  };
}

/**
 * Starts or resumes an exploration, and runs it as far as its caps allow. An error is stored in `stoppedBy`, not
 * thrown.
 */
export async function explore(
  exploration: Exploration,
  resolveSubject: () => ExploredSubject | Promise<ExploredSubject>,
  host: ExploreHost,
): Promise<void> {
  const began = performance.now() - exploration.durationMs;
  const timeout = new AbortController();
  const timedOut = new ProofmarkError("gate_timeout", `The cap of ${formatDuration(exploration.caps.ms)} is reached`, {
    remedy: { action: "raise_limit", limit: "timeout" },
  });
  const left = exploration.caps.ms - exploration.durationMs;
  if (left <= 0) timeout.abort(timedOut);
  const timer = setTimeout(() => timeout.abort(timedOut), Math.max(0, left));
  const signal = AbortSignal.any([host.signal, timeout.signal]);
  const save = (): void | Promise<void> => {
    exploration.durationMs = Math.round(performance.now() - began);
    return host.save();
  };
  exploration.status = "running";
  exploration.stoppedBy = undefined;
  try {
    await save();
    const setup = await setUp(exploration, await resolveSubject(), host.concurrency);
    // Once its set-up is saved, it counts as the latest exploration, even if the process is killed right away.
    await save();
    await runRounds(new ExploreSession(exploration, setup, { ...host, signal, save }));
    exploration.status = "finished";
  } catch (error) {
    exploration.status = "stopped";
    exploration.stoppedBy = storeError(toProofmarkError(signal.aborted ? signal.reason : error));
  } finally {
    clearTimeout(timer);
  }
  await save();
}

async function runRounds(session: ExploreSession): Promise<void> {
  const { exploration } = session;
  const { probe: probing } = exploration.brief;
  await retryErrors(session);
  await planBehaviours(session);
  while (exploration.rounds < exploration.caps.rounds) {
    const round = exploration.rounds + 1;
    if (round > 1 && probing) await probe(session, round);
    else await generateCases(session, exploration.behaviours, round);
    await runAndTriage(session);
    if (probing) await findStableCases(session);
    exploration.rounds = round;
    if (exploration.cases.length === 0) return;
  }
  await retryErrors(session);
  await runAndTriage(session);
}

/** Runs every waiting case, and triages every failure. */
async function runAndTriage(session: ExploreSession): Promise<void> {
  do await triageFailures(session);
  while (await runSomeCases(session));
}

/** Errored cases and failed steps prevent a verdict. This runs the cases again, and marks the steps as not done. */
async function retryErrors(session: ExploreSession): Promise<void> {
  const { exploration } = session;
  await runCases(
    session,
    exploration.cases.filter(({ outcome }) => outcome?.error),
  );
  const lost = new Set(exploration.lost.map(({ step }) => step));
  exploration.steps = exploration.steps.filter((step) => !lost.has(step));
}
