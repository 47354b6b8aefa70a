import { createHash } from "node:crypto";
import type { FileContent } from "../core/config/files.ts";
import { notUtf8 } from "../core/config/files.ts";
import { messageOf, ProofmarkError } from "../core/errors.ts";

/** Each piece gives one batch of the rows that end in it, so a batch takes bounded memory however long its rows are. */
const PIECE_BYTES = 64 * 1024;

/** A UTF-8 file's text in pieces, without its byte-order mark. */
export async function* streamText(content: FileContent, file: string): AsyncIterable<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  try {
    for await (const chunk of content.stream()) {
      for (let start = 0; start < chunk.length; start += PIECE_BYTES) {
        yield decoder.decode(chunk.subarray(start, start + PIECE_BYTES), { stream: true });
      }
    }
    decoder.decode();
  } catch (error) {
    if (error instanceof TypeError) throw notUtf8(file);
    throw new ProofmarkError("invalid_dataset", messageOf(error), { at: { file }, hint: "" });
  }
}

/** The error for a file that a library could not read as `format`. One of our own only gains the file's name. */
export function unreadableFile(error: unknown, file: string, format: string): ProofmarkError {
  if (error instanceof ProofmarkError) return error.locatedAt({ file });
  const hint = "Save it again. If it is in Git LFS, check that it was fetched.";
  return new ProofmarkError("invalid_dataset", `The file cannot be read as ${format}: ${messageOf(error)}`, {
    at: { file },
    hint,
  });
}

export async function hashContent(content: FileContent): Promise<string> {
  const hasher = createHash("sha256");
  for await (const chunk of content.stream()) hasher.update(chunk);
  return hasher.digest("hex").slice(0, 16);
}
