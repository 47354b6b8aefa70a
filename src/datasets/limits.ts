import { type Location, ProofmarkError } from "../core/errors.ts";

const MB = 1024 * 1024;

export const MAX_ROW_SIZE = 64 * MB;
export const MAX_ATTACHMENT_SIZE = 32 * MB;
/** These bound what is held in memory at once. YAML's is low because parsing it is slow. */
export const MAX_YAML_SIZE = 4 * MB;
export const MAX_JSON_OBJECT_SIZE = 256 * MB;
export const MAX_WORKBOOK_SIZE = 256 * MB;
export const MAX_ROW_GROUP_SIZE = 1024 * MB;
export const MAX_DEPTH = 100;

export function checkSize(what: string, size: number, limit: number, at: Location | undefined, hint?: string): void {
  if (size > limit) throw new ProofmarkError("dataset_too_large", `${what} is over ${limit / MB} MB`, { at, hint });
}

export function checkDepth(value: unknown, depth = 1): void {
  if (typeof value !== "object" || value === null) return;
  if (depth > MAX_DEPTH) throw new ProofmarkError("dataset_too_large", `The row nests over ${MAX_DEPTH} levels deep`);
  if (Array.isArray(value)) for (const item of value) checkDepth(item, depth + 1);
  else for (const key in value) checkDepth(value[key as keyof object], depth + 1);
}
