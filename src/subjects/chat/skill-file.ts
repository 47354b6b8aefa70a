import { z } from "zod";
import { validate } from "../../core/config/validate.ts";
import { parseYaml } from "../../core/config/yaml.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { splitFrontMatter } from "./front-matter.ts";

const NAME_RULE = "Use lower-case letters and digits, with single hyphens between them";

/** Agents add keys of their own, so unknown ones are let through. */
const frontMatterSchema = z.looseObject({
  name: z
    .string()
    .max(64)
    .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, NAME_RULE),
  description: z.string().trim().min(1).max(1024),
  license: z.string().nullish(),
  compatibility: z.string().min(1).max(500).nullish(),
  metadata: z.record(z.string(), z.unknown()).nullish(),
});

export interface SkillFile {
  name: string;
  description: string;
  body: string;
}

/** A top-level key, and a value in no quotes or block with the indented lines that continue it. */
const PLAIN_ENTRY = /^([\w-]+:[ \t]+)([^\s"'|>{#&].*(?:\n[ \t]+\S.*)*)/gm;
/** Not YAML, and yet common in real skills: `description: Use when: ...` and `argument-hint: [file] [line]`. */
const NEEDS_QUOTES = /:(\s|$)|^\[.*\][ \t]*\S/;

export function parseSkillFile(text: string, file: string): SkillFile {
  const { yaml, body } = splitFrontMatter(text);
  const at = { file, line: 1 };
  if (yaml === undefined) {
    const hint = "Start it with name and description between two lines of ---.";
    throw new ProofmarkError("invalid_skill", "The skill has no front matter", { at, hint });
  }
  const quoted = yaml.replace(PLAIN_ENTRY, (entry, key: string, value: string) =>
    NEEDS_QUOTES.test(value.replace(/\s#.*/g, "")) ? `${key}'${value.trimEnd().replaceAll("'", "''")}'` : entry,
  );
  const { name, description } = validate(frontMatterSchema, parseYaml(quoted, file) ?? {}, { label: "the skill", at });
  return { name, description, body };
}
