import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { diskFiles, openFile, readText } from "../core/config/files.ts";
import { defaultConfig } from "../core/config/load-config.ts";
import type { Draft } from "../service/runs/request.ts";
import { resolveSubject } from "../subjects/resolve/resolve.ts";
import type { SpecOf } from "../subjects/spec.ts";

/** Reads an unpublished skill or prompt. A prompt's file is read in the same way as when a Definition names it. */
export async function readDraft(path: string): Promise<Draft> {
  if (basename(path) === "SKILL.md") return readSkill(dirname(path));
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return readSkill(path);
  const files = diskFiles(dirname(path));
  openFile(files, basename(path));
  const scope = { files, config: defaultConfig(files), trusted: false };
  const { spec } = await resolveSubject({ kind: "prompt", file: basename(path) }, { name: "draft" }, scope);
  const { messages, template, model, params, tools } = spec as SpecOf<"prompt">;
  return { messages, template, model, params, tools };
}

async function readSkill(folder: string): Promise<Draft> {
  const disk = diskFiles(folder);
  // Only SKILL.md must be text: a resource may be binary.
  await readText(disk, "SKILL.md");
  const files: Record<string, string> = {};
  for (const path of disk.glob("**")) files[path] = await openFile(disk, path).text();
  return { files };
}
