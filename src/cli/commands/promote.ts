import { existsSync, writeFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { definitionSource, toEvaluation } from "../../authoring/definition.ts";
import { isEvalFile } from "../../authoring/typescript/file-names.ts";
import { diskFiles, readText } from "../../core/config/files.ts";
import { scopeOfFile } from "../../core/config/load-config.ts";
import { parseYaml } from "../../core/config/yaml.ts";
import { ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import { plural } from "../../core/util/text.ts";
import { planRun } from "../../engine/index.ts";
import type { Exploration } from "../../explore/exploration.ts";
import { findExploration } from "../../explore/folder.ts";
import { slugOf } from "../../explore/generate/plan.ts";
import { isFaultRow, mergeInto, promotedRows, renderDefinition } from "../../explore/promote/promote.ts";
import { type ExploredSubject, resolveLocalSubject, subjectOfEvaluation } from "../../explore/subject.ts";
import { sanitizeLine } from "../../reports/sanitize.ts";
import { DEFAULT_OUT } from "../../storage/folder/folder.ts";
import { createFolderOf, guardWrite, replaceText } from "../../storage/folder/write.ts";
import { isRecorded } from "../../subjects/index.ts";
import type { Register } from "../command.ts";

interface Flags {
  out: string;
  to?: string;
  into?: string;
  subject?: string;
}

export const register: Register = (command, exit) => {
  command
    .argument("[exploration]", "its id or folder (default: the latest)")
    .option("--to <file>", "the Definition to write (default: NAME.eval.yaml beside the subject)")
    .option("--into <file>", "add the cases to this Definition instead")
    .option("--subject <kind:ref>", "the subject to write, in place of the one that was explored")
    .option("--out <dir>", "where run folders go", DEFAULT_OUT)
    .action(async (reference: string | undefined, flags: Flags) => {
      if (flags.into !== undefined && (flags.to ?? flags.subject) !== undefined) {
        throw new ProofmarkError("invalid_flag", "--into takes neither --to nor --subject");
      }
      if (!/\.ya?ml$/i.test(flags.to ?? ".yaml") || isEvalFile(flags.into ?? "")) {
        throw new ProofmarkError("invalid_flag", "Cases are promoted to a YAML Definition", {
          hint: "Name a .yaml file.",
        });
      }
      const { exploration } = findExploration(flags.out, reference);
      const done = flags.into === undefined ? create(exploration, flags) : merge(exploration, flags.into);
      console.log(sanitizeLine(await done, 1000));
      const rows = promotedRows(exploration).filter((row) => !isFaultRow(row));
      for (const { id, rule } of exploration.behaviours) {
        if (!rows.some(({ tags }) => tags.includes(id)))
          console.log(sanitizeLine(`No steady passing case for: ${rule}`));
      }
      exit(0);
    });
};

async function create(exploration: Exploration, { to, subject }: Flags): Promise<string> {
  const explored = await subjectToPromote(exploration, subject);
  const path =
    to ?? relative(".", join(explored.scope.files.directory ?? ".", `${slugOf(exploration.name)}.eval.yaml`));
  if (existsSync(path)) {
    const hint = "Merge with --into, or name another file with --to.";
    throw new ProofmarkError("file_exists", `${path} exists`, { hint });
  }
  const text = renderDefinition(exploration, explored);
  await requireRunnable(text, path);
  createFolderOf(path);
  guardWrite(path, () => writeFileSync(path, text, { flag: "wx" }));
  return `Wrote ${plural(promotedRows(exploration).length, "case")} to ${path}. Read it, then: proofmark run ${path}`;
}

async function subjectToPromote({ brief }: Exploration, subject: string | undefined): Promise<ExploredSubject> {
  const source = subject === undefined ? brief.source : { subject };
  if ("subject" in source) return resolveLocalSubject(source, brief.subjectVersion);
  if (!isEvalFile(source.from)) return subjectOfEvaluation(await (await definitionSource(source.from)).load(), brief);
  const hint = "Name it with --subject KIND:REF, or merge --into a YAML Definition.";
  throw new ProofmarkError("invalid_flag", `A Definition cannot refer to the subject inside ${source.from}`, { hint });
}

async function merge(exploration: Exploration, path: string): Promise<string> {
  const { subject } = await (await definitionSource(path)).load();
  if (isRecorded(subject)) throw new ProofmarkError("cannot_merge", `${path} scores recorded outputs`);
  const { text, added } = mergeInto(await readText(diskFiles("."), path), exploration);
  if (added === 0) return `${path} has all the cases already.`;
  await requireRunnable(text, path, exploration.brief.subjectVersion);
  replaceText(path, [text]);
  const { source } = exploration.brief;
  const explored = "subject" in source ? source.subject : `the subject of ${source.from}`;
  const gated = [subject.kind, subject.ref].filter(Boolean).join(":");
  const other = explored === gated ? "" : ` They were written for ${explored}, and there they will test ${gated}.`;
  return `Added ${plural(added, "case")} to ${path}.${other}`;
}

/** Throws if `proofmark validate` would refuse the Definition, so that nothing broken is written. */
async function requireRunnable(text: string, path: string, subjectVersion?: string): Promise<void> {
  const scope = await scopeOfFile(path);
  try {
    const evaluation = toEvaluation(parseYaml(text, basename(path)), scope);
    await planRun(evaluation, { withoutBaseline: true }).catch((error) => {
      // The Definition may leave its version to the command line.
      if (error.code !== "invalid_version" || subjectVersion === undefined) throw error;
      return planRun(evaluation, { withoutBaseline: true, subjectVersion });
    });
  } catch (error) {
    throw toProofmarkError(error).about("Nothing was written, since the result would not run");
  }
}
