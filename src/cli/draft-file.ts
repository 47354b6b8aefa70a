import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { configSchema } from "../core/config/config.ts";
import { diskFiles, openFile, readText } from "../core/config/files.ts";
import { createGateway } from "../gateway/index.ts";
import type { Draft } from "../service/runs/request.ts";
import { resolveSubject } from "../subjects/resolve/resolve.ts";
import type { SpecOf } from "../subjects/spec.ts";

/** A skill's folder, or a prompt's file read as a Definition's `ref` would read it. */
export async function readDraft(path: string): Promise<Draft> {
  if (basename(path) === "SKILL.md") return readSkill(dirname(path));
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return readSkill(path);
  const files = diskFiles(dirname(path));
  openFile(files, basename(path));
  const config = { ...configSchema.parse({}), files };
  const setup = { files, config, trusted: false, gateway: createGateway({ config, concurrency: 1, env: {} }) };
  const { spec } = await resolveSubject({ kind: "prompt", file: basename(path) }, { name: "draft" }, setup);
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
