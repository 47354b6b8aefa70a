import { basename, dirname } from "node:path";
import { readDocument } from "../authoring/definition.ts";
import { resolveDefinition } from "../authoring/resolve-definition.ts";
import { diskFiles, type FileContent, openFile, uploadedFiles } from "../core/config/files.ts";
import { defaultConfig } from "../core/config/load-config.ts";
import type { Upload } from "../storage/sql/tables/definitions.ts";

/** A Definition file with the files that running it could read, and no others, ready to upload to the service. */
export async function bundle(path: string): Promise<Upload & { name: string }> {
  const disk = diskFiles(dirname(path));
  const label = disk.label(basename(path));
  const source = await toBlob(openFile(disk, basename(path)));
  // The service has a proofmark.yaml of its own, so the local one must not decide what a ref names.
  const scope = { files: disk, config: defaultConfig(uploadedFiles(new Map())), trusted: false };
  const resolved = await resolveDefinition(await readDocument(path), scope, { at: { file: label } });
  const files = new Map<string, Blob>();
  for (const [name, content] of resolved.files) files.set(name, await toBlob(content));
  return { name: resolved.evaluation.name, label, source, files };
}

async function toBlob(content: FileContent): Promise<Blob> {
  return new Blob([await content.bytes()]);
}
