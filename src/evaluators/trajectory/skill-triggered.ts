import { z } from "zod";
import { isRecord } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import type { Transcript } from "../../core/model/transcript.ts";
import { suggest } from "../../core/util/suggest.ts";
import { listSome, quote } from "../../core/util/text.ts";
import { isBlank, toBoolean } from "../../datasets/values.ts";
import { LOAD_SKILL, type SkillTranscript } from "../../subjects/chat/skill-tools.ts";
import { defineEvaluator } from "../define.ts";

const COLUMN = "should_trigger";

/**
 * Checks that the model loaded the skill when it should, and not otherwise.
 * @example skillTriggered("refunds")
 */
export const skillTriggered = defineEvaluator({
  kind: "skill_triggered",
  summary: "The model loaded the skill when it should, and not otherwise. Loading a rival skill does not count.",
  params: z.strictObject({
    name: z.string().trim().min(1).optional().describe("The skill. Defaults to the one under test."),
    should_trigger: z.boolean().optional().describe("Defaults to the row's `should_trigger`, else to true."),
  }),
  positional: ["name"],
  create({ name, should_trigger }) {
    const shouldTrigger = (testCase: Case): boolean => should_trigger ?? fromRow(testCase);
    return {
      check: shouldTrigger,
      tools: () => [],
      grade({ transcript, testCase }) {
        const skill = skillToFind(name, transcript);
        const loaded = loadedSkills(transcript);
        const triggered = loaded.delete(skill);
        const value = triggered === shouldTrigger(testCase);
        const found = `${triggered ? "loaded" : "did not load"} ${quote(skill)}`;
        const wish = value ? "" : triggered ? ", and should not have" : ", and should have";
        const excuse = (transcript as SkillTranscript).skillOffered === false ? "; this candidate runs without it" : "";
        const otherCalls = listSome([...loaded].map((each) => quote(each)));
        return { value, comment: `${found}${wish}${excuse}${otherCalls && `; loaded ${otherCalls}`}` };
      },
    };
  },
});

/**
 * Refuses an unknown skill name. A misspelt skill is never loaded, so it would pass every row that should not trigger.
 */
function skillToFind(name: string | undefined, { skill, rivalSkills = [] }: SkillTranscript): string {
  const wanted = name ?? skill;
  if (wanted === undefined) {
    const hint = "Give it a name, since the subject is not a skill.";
    throw new ProofmarkError("invalid_value", "skill_triggered does not know which skill to look for", { hint });
  }
  if (skill === undefined || wanted === skill || rivalSkills.includes(wanted)) return wanted;
  const hint = suggest(wanted, [skill, ...rivalSkills]);
  throw new ProofmarkError("invalid_value", `The subject has no skill ${quote(wanted)}`, { hint });
}

function fromRow({ vars }: Case): boolean {
  const cell = Object.entries(vars).find(([column]) => column.toLowerCase() === COLUMN)?.[1];
  return isBlank(cell) || toBoolean(COLUMN, cell);
}

function loadedSkills({ toolCalls }: Transcript): Set<string> {
  const loads = toolCalls.filter((call) => call.name === LOAD_SKILL && call.error === undefined);
  return new Set(loads.flatMap((call) => (isRecord(call.arguments) ? String(call.arguments.name) : [])));
}
