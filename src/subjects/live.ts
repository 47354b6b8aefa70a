import { ProofmarkError } from "../core/errors.ts";
import { type Case, noInputError } from "../core/model/case.ts";
import { hashOf } from "../core/util/hash.ts";
import { runConversation } from "./conversation.ts";
import { type ResolvedSubject, resolveSubject } from "./resolve/resolve.ts";
import { simulatorModel } from "./simulated-user.ts";
import type { LiveSpec } from "./spec.ts";
import type { Candidate, Responder, Subject, SubjectSetup } from "./subject.ts";

type Factory<Kind extends LiveSpec["kind"]> = (resolved: ResolvedSubject<Kind>) => Responder | Promise<Responder>;

const KINDS: { [Kind in LiveSpec["kind"]]: () => Promise<Factory<Kind>> } = {
  model: async () => (await import("./chat/chat.ts")).modelResponder,
  prompt: async () => (await import("./chat/prompt.ts")).promptResponder,
  skill: async () => (await import("./chat/skill.ts")).skillResponder,
  bot: async () => (await import("./external/responders.ts")).botResponder,
  agent: async () => (await import("./external/responders.ts")).agentResponder,
};

export async function liveSubject(spec: LiveSpec, candidate: Candidate, setup: SubjectSetup): Promise<Subject> {
  const resolved = await resolveSubject(spec, candidate, setup);
  const create = (await KINDS[spec.kind]()) as Factory<LiveSpec["kind"]>;
  const responder = await create(resolved);
  return {
    model: responder.model,
    metered: responder.metered,
    describe: responder.describe,
    hash: hashOf([resolved.spec, responder.content]),
    validateCase(testCase) {
      if (testCase.noInput && !responder.allowsRowsWithoutInput) throw noInputError(testCase);
      try {
        responder.firstTurnText(testCase);
      } catch (error) {
        throw withCaseLocation(error, testCase);
      }
      if (testCase.user) simulatorModel(testCase, setup);
    },
    preview: (testCase) => ({ calls: testCase.turns?.length ?? 1, text: responder.firstTurnText(testCase) }),
    run(testCase, attempt) {
      const session = responder.open(testCase, attempt);
      const transcript = runConversation(session, testCase, attempt, setup);
      return session.close ? transcript.finally(session.close) : transcript;
    },
  };
}

/** A missing variable may be the template's fault or the row's, so the message gives the location of both. */
function withCaseLocation(error: unknown, { id, at }: Case): unknown {
  if (!(error instanceof ProofmarkError) || error.code !== "unknown_variable") return error;
  return new ProofmarkError(error.code, `Case ${id}: ${error.message}`, { at, hint: "" });
}
