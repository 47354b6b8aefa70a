import { ProofmarkError } from "../core/errors.ts";
import type { Gateway } from "../gateway/gateway.ts";
import { createGateway } from "../gateway/index.ts";
import { createSubject } from "../subjects/index.ts";
import type { Subject } from "../subjects/subject.ts";
import type { Exploration } from "./exploration.ts";
import type { ExploredSubject } from "./subject.ts";

export interface SessionSetup {
  explored: ExploredSubject;
  subject: Subject;
  /** The gateway through which the explorer model is called. */
  gateway: Gateway;
}

/** Chooses the models and creates the subject, so that any mistake in the set-up is found before the first call. */
export async function setUp(
  exploration: Exploration,
  explored: ExploredSubject,
  concurrency: number,
): Promise<SessionSetup> {
  const { brief, pinned } = exploration;
  const { scope, candidate } = explored;
  const judge =
    pinned?.judge ?? brief.judgeModel ?? explored.judgeModel ?? scope.config.judge_model ?? brief.explorerModel;
  if (judge === undefined) throw new ProofmarkError("judge_model_missing", "An exploration needs a judge model");
  const explorer = pinned?.explorer ?? brief.explorerModel ?? judge;
  const gateway = createGateway({ config: scope.config, concurrency });
  for (const model of [judge, explorer]) gateway.requireRoute(model);
  const variant = { name: "default", ...candidate, version: brief.subjectVersion ?? candidate?.version };
  const subject = await createSubject(explored.subject, variant, { ...scope, gateway, judgeModel: judge });
  if (pinned && pinned.subjectHash !== subject.hash) {
    const hint = "Undo the change, or start a new exploration.";
    throw new ProofmarkError("run_changed", `The subject has changed since exploration ${exploration.id}`, { hint });
  }
  exploration.fixture = await fixtureFor(subject, explored);
  exploration.pinned = { explorer, judge, subjectHash: subject.hash };
  return { explored, subject, gateway };
}

/**
 * If the subject's template needs more than the user's message, the rest is taken from the first row of its Definition.
 */
async function fixtureFor(subject: Subject, { dataset }: ExploredSubject): Promise<Exploration["fixture"]> {
  try {
    subject.validateCase({ id: "generated", input: "Hello", vars: {}, tags: [] });
    return undefined;
  } catch (error) {
    for await (const [first] of dataset?.cases() ?? []) if (first) return { vars: first.vars, context: first.context };
    throw error;
  }
}
