import { ProofmarkError } from "../../core/errors.ts";
import type { Upload } from "../../storage/sql/tables/definitions.ts";
import { LIMITS, requireAtMost } from "../limits.ts";

const DEFINITION_PART = "definition";

/** The body is the Definition itself, or a form with a `definition` part and each file under its path. */
export async function readRequest(bytes: Uint8Array<ArrayBuffer>, contentType = ""): Promise<Upload> {
  if (/urlencoded/i.test(contentType) && isFlattened(bytes)) {
    const hint = "curl's -d removes line breaks: send the file with --data-binary.";
    throw new ProofmarkError("invalid_yaml", "The Definition is all on one line", { hint });
  }
  if (!/^multipart\/form-data/i.test(contentType)) {
    return { label: DEFINITION_PART, source: new Blob([bytes]), files: new Map() };
  }
  const form = await new Response(bytes, { headers: { "content-type": contentType } }).formData().catch(() => {
    throw new ProofmarkError("invalid_request", "The body is not a valid multipart form");
  });
  const definition = form.get(DEFINITION_PART);
  if (definition === null) throw new ProofmarkError("invalid_request", `The form has no part "${DEFINITION_PART}"`);
  const files = new Map<string, Blob>();
  for (const [path, content] of form) {
    if (files.has(path)) throw new ProofmarkError("invalid_request", `The form has the part "${path}" twice`);
    files.set(path, new Blob([content]));
    requireAtMost("the files of an upload", files.size - 1, LIMITS.files);
  }
  const source = files.get(DEFINITION_PART) as Blob;
  files.delete(DEFINITION_PART);
  return { label: (typeof definition !== "string" && definition.name) || DEFINITION_PART, source, files };
}

/** Only JSON, and YAML in braces, can be one line. */
function isFlattened(bytes: Uint8Array): boolean {
  return !bytes.includes("\n".charCodeAt(0)) && /^\s*[^\s{]/.test(new TextDecoder().decode(bytes.subarray(0, 100)));
}

export function toForm({ label, source, files }: Upload): FormData {
  const form = new FormData();
  form.append(DEFINITION_PART, source, label);
  for (const [path, blob] of files) form.append(path === DEFINITION_PART ? `./${path}` : path, blob, "file");
  return form;
}
