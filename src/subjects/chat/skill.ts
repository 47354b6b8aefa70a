import { posix } from "node:path";
import { uploadedFiles } from "../../core/config/files.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { asText, type GivenMessage } from "../../core/model/case.ts";
import { compareText, listSome } from "../../core/util/text.ts";
import type { ResolvedSubject } from "../resolve/resolve.ts";
import type { Responder } from "../subject.ts";
import { type BuiltInTool, chatResponder, plainMessages } from "./chat.ts";
import { loadSkill, type Skill } from "./skill-folder.ts";
import { LOAD_SKILL, type SkillTranscript } from "./skill-tools.ts";
import type { ToolOutcome } from "./tool-script.ts";

const READ_SKILL_FILE = "read_skill_file";

/** Loads a skill as agents do: its description first, its body when the model picks it, its files on demand. */
export async function skillResponder(resolved: ResolvedSubject<"skill">): Promise<Responder> {
  const { spec, rivalSetup, at } = resolved;
  const { skill: mode = true, ...params } = spec.params ?? {};
  if (typeof mode !== "boolean" && mode !== "loaded") {
    throw new ProofmarkError("invalid_candidate", "params.skill is true, false or loaded", { at, hint: "" });
  }
  const skill = await skillOf(resolved);
  const rivals = await Promise.all((spec.rivals ?? []).map((folder) => loadSkill(rivalSetup, folder, "", at)));
  if (new Set([skill, ...rivals].map(({ name }) => name)).size <= rivals.length) {
    throw new ProofmarkError("duplicate_name", "Two of the skills share a name", { at });
  }
  // Skills are sorted by name, so that the one under test gains nothing from its position.
  const offered = (mode === true ? [skill, ...rivals] : rivals).toSorted((a, b) => compareText(a.name, b.name));
  const readable = (mode ? [...new Set([...offered, skill])] : offered).filter(hasResources);
  const parts = [
    spec.system,
    offered.length > 0 && skillListPrompt(offered),
    mode === "loaded" && instructionsOf(skill),
  ];
  const system = parts.filter(Boolean).join("\n\n");
  const responder = await chatResponder(
    { ...resolved, spec: { ...spec, params } },
    {
      instructions: [spec.system, skill.description, skill.body].filter(Boolean).join("\n\n"),
      compose: (testCase, input) => plainMessages(system, testCase, input),
      builtInTools: [offered.length > 0 ? loadTool(offered) : [], readable.length > 0 ? readTool(readable) : []].flat(),
    },
  );
  return {
    ...responder,
    content: responder.content ? [skill, rivals, responder.content] : [skill, rivals],
    open(testCase, attempt) {
      const session = responder.open(testCase, attempt);
      const answer = async (messages: GivenMessage[]): Promise<SkillTranscript> => ({
        ...(await session(messages)),
        skill: skill.name,
        skillOffered: mode !== false,
        rivalSkills: rivals.map(({ name }) => name),
      });
      return Object.assign(answer, { close: session.close });
    },
  };
}

function skillOf({ spec, setup, folder, at }: ResolvedSubject<"skill">): Promise<Skill> {
  if (folder !== undefined) return loadSkill(setup, folder, spec.version, at);
  if (spec.files) {
    const blobs = Object.entries(spec.files).map(([path, text]) => [path, new Blob([text])] as const);
    return loadSkill({ files: uploadedFiles(new Map(blobs)) }, ".", undefined, at);
  }
  throw new ProofmarkError("invalid_value", "The skill has no folder", { at, hint: "Give it a ref, or its files." });
}

function skillListPrompt(skills: Skill[]): string {
  return [
    `You have skills: instructions for particular tasks. When a request matches a skill's description, call ${LOAD_SKILL} with its name before you answer, and follow what it says. Otherwise answer without one.`,
    "",
    ...skills.map(({ name, description }) => `- ${name}: ${description}`),
  ].join("\n");
}

function hasResources({ resources }: Skill): boolean {
  return Object.keys(resources).length > 0;
}

function instructionsOf(skill: Skill): string {
  if (!hasResources(skill)) return skill.body;
  return `${skill.body}\n\nFiles of ${skill.name}, for ${READ_SKILL_FILE}: ${listSome(Object.keys(skill.resources), 100)}`;
}

function loadTool(skills: Skill[]): BuiltInTool {
  return {
    name: LOAD_SKILL,
    description: "Loads a skill's instructions.",
    ...skillToolOf(skills, {}, (skill) => ({ result: instructionsOf(skill) })),
  };
}

function readTool(skills: Skill[]): BuiltInTool {
  const path = { type: "string", description: "The file's path within the skill." };
  return {
    name: READ_SKILL_FILE,
    description: "Reads a file that a loaded skill refers to.",
    ...skillToolOf(skills, { path }, ({ resources }, args) => {
      const file = posix.normalize(asText(args.path));
      if (!Object.hasOwn(resources, file)) return { error: "The skill has no such file." };
      const result = resources[file];
      return typeof result === "string" ? { result } : { error: "The file is binary or too large to read." };
    }),
  };
}

/** The parameters and behaviour of a tool whose `name` argument picks one of the skills. */
function skillToolOf(
  skills: Skill[],
  more: Record<string, object>,
  answer: (skill: Skill, args: Record<string, unknown>) => ToolOutcome,
): Pick<BuiltInTool, "parameters" | "execute"> {
  const names = skills.map(({ name }) => name);
  const properties = { name: { type: "string", enum: names, description: "The skill's name." }, ...more };
  return {
    parameters: { type: "object", properties, required: Object.keys(properties) },
    execute(args) {
      const skill = skills.find(({ name }) => name === args.name);
      return skill ? answer(skill, args) : { error: `The name must be one of: ${names.join(", ")}.` };
    },
  };
}
