import { z } from "zod";
import { uniqueName } from "../../core/util/unique-name.ts";
import { ask, sentence } from "../ask.ts";
import type { Behaviour, Exploration } from "../exploration.ts";
import { referenceSentencesOf } from "../reference-text.ts";
import type { ExploreSession } from "../session.ts";
import { restatedSentence, sharedWords } from "../similarity.ts";
import { checksFor, judgeCheck } from "./checks.ts";

export const LIST_BEHAVIOURS_STEP = "list the behaviours";
const MAX_LISTED = 8;
const MAX_BEHAVIOURS = 16;
const MAX_RULE_LENGTH = 300;
const SOUNDS_LIKE_A_RULE = /\b(never|always|must|only|do not|before)\b/i;
const NONE = "None of these.";
/** Without this hint, a careful model refuses to match a rule in plain words with a statement about a tool. */
const ACTS_BY_TOOLS = "The assistant acts by calling tools, so a statement may put a rule in terms of them.\n\n";

/** Splits the intent into behaviours, and gives each a check. */
export async function planBehaviours(session: ExploreSession): Promise<void> {
  const { exploration } = session;
  session.announce("planning");
  if (!exploration.profile) await greet(session);
  if (exploration.behaviours.length === 0) {
    let rules = [exploration.brief.intent];
    await session.step(LIST_BEHAVIOURS_STEP, async () => {
      rules = await listRules(session);
    });
    const grounded = groundRules(rules, exploration);
    exploration.behaviours = toBehaviours(grounded.slice(0, MAX_BEHAVIOURS));
    exploration.unplanned = grounded.slice(MAX_BEHAVIOURS);
  }
  const unchecked = exploration.behaviours.filter(({ check }) => !check);
  await session.each(unchecked, (behaviour) => chooseCheck(session, behaviour));
}

/**
 * Sends the subject a greeting. This shows that it answers before any model is paid. It also gets the tools of a
 * subject that lists them only in its replies.
 */
async function greet(session: ExploreSession): Promise<void> {
  const { finalText, tools: reported = [] } = await session.askSubject("Hello. What can you help me with?");
  const { instructions, tools } = session.setup.subject.describe?.() ?? {};
  session.exploration.profile = { instructions, tools: tools ?? reported, greeting: finalText };
}

async function listRules(session: ExploreSession): Promise<string[]> {
  const { rules } = await ask(session, {
    name: "behaviours",
    task: `List the rules that the assistant must keep to meet this aim. Each rule is one short sentence that a \
conversation can keep or break. Take the rules from the documents where they give any, with their figures.`,
    schema: z.object({ rules: z.array(sentence).min(1).max(MAX_LISTED) }),
  });
  return rules;
}

/**
 * Replaces each of the explorer's rules with the sentence of the reference text that it restates, if there is one. Then
 * adds the rules of the reference text that concern the intent and that the explorer missed.
 */
function groundRules(rules: string[], exploration: Exploration): string[] {
  const sentences = referenceSentencesOf(exploration).filter((line) => line.length <= MAX_RULE_LENGTH);
  const missed = sentences.filter(
    (line) => SOUNDS_LIKE_A_RULE.test(line) && sharedWords(line, exploration.brief.intent),
  );
  return [...new Set([...rules.map((rule) => restatedSentence(rule, sentences) ?? rule), ...missed])];
}

function toBehaviours(rules: string[]): Behaviour[] {
  const taken = new Set<string>();
  return rules.map((rule) => ({ id: uniqueName(`rule-${slugOf(rule)}`, taken), rule }));
}

export function slugOf(text: string): string {
  const words = text
    .toLowerCase()
    .replace(/['’]/g, "")
    .match(/[\p{L}\p{N}]+/gu) ?? ["unnamed"];
  return words.slice(0, 6).join("-").slice(0, 48).toWellFormed();
}

/** Lets the explorer pick a pure check that says what the rule says. If there is none, a judge checks the rule. */
async function chooseCheck(session: ExploreSession, behaviour: Behaviour): Promise<void> {
  const tools = session.exploration.profile?.tools ?? [];
  const checks = checksFor(behaviour.rule, tools);
  const options = [...checks.map(({ says }) => says), NONE];
  await session.step(`choose a check for ${behaviour.id}`, async () => {
    if (checks.length === 0) return;
    const { statement } = await ask(session, {
      name: "check",
      withBriefing: false,
      task: `${tools.length > 0 ? ACTS_BY_TOOLS : ""}Statements:\n${options.map((option) => `- ${option}`).join("\n")}\n\n\
Which statement says what the rule ${JSON.stringify(behaviour.rule)} says?`,
      schema: z.object({ statement: z.enum(options) }),
    });
    behaviour.check = checks.find(({ says }) => says === statement);
  });
  behaviour.check ??= judgeCheck(behaviour.rule);
}
