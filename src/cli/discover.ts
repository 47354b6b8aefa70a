import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { isEvalFile } from "../authoring/typescript/file-names.ts";
import { ProofmarkError } from "../core/errors.ts";
import { compareText } from "../core/util/text.ts";

/** Editors and macOS leave files such as `.#a.eval.yaml` and `._a.eval.yaml` beside the real one. */
const COMPANION_FILE = /^\.[#_]/;
const HEAD_BYTES = 4096;

/** The named files, and the suite files under the named folders. A missing path is kept, so that it is reported. */
export function discover(paths: string[]): string[] {
  const found = (paths.length > 0 ? paths : ["."]).flatMap((path) => {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
    const inside = [...walk(path)];
    if (inside.length === 0) throw new ProofmarkError("no_suites", `There is no Definition or eval file in ${path}`);
    return inside;
  });
  return [...new Map(found.map((path) => [resolve(path), path])).values()];
}

/** Follows symbolic links, entering each real folder once. */
function* walk(folder: string, entered = new Set<string>()): Generator<string> {
  if (entered.has(realpathSync(folder))) return;
  entered.add(realpathSync(folder));
  for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name))) {
    const { name } = entry;
    const path = join(folder, name);
    const target = entry.isSymbolicLink() ? (existsSync(path) ? statSync(path) : undefined) : entry;
    if (target?.isDirectory()) {
      if (!name.startsWith(".") && name !== "node_modules") yield* walk(path, entered);
    } else if (!COMPANION_FILE.test(name) && isSuite(path, target?.isFile() === true)) yield path;
  }
}

/** This is lenient on purpose: a Definition with a typo or broken syntax must be reported, and not skipped. */
function isSuite(path: string, isReadable: boolean): boolean {
  if (isEvalFile(path.replace(/\.eval\./gi, ".eval.")) || /\.eval\.ya?ml$/i.test(path)) return true;
  const hasEvalName = /\.eval\.json[c5]?$/i.test(path);
  if (!isReadable) return hasEvalName;
  if (/\.json[c5]?$/i.test(path)) return isJsonDefinition(path, hasEvalName);
  if (/\.ya?ml$/i.test(path)) return looksLikeDefinition(decode(readFileSync(path)));
  // Other tools keep large logs under this extension.
  return /\.eval$/i.test(path) && looksLikeDefinition(readHead(path));
}

function looksLikeDefinition(text: string): boolean {
  // This matches `kind: evaluation` outside a comment. In JSON on one line, a # starts no comment, and in YAML the
  // value may be on the next line.
  if (/^(\{.*|[^#\n]*)\bkind["']?\s*:(\s|#.*\n|[&!]\S*\s|[>|]-?\s)*["']?evaluation\b/im.test(text)) return true;
  return (
    !/^apiVersion:/m.test(text) &&
    /^\W?(spec|metadata)["']?\s*:/m.test(text) &&
    /(^|[{,])\s*["']?(subject|evaluators)["']?\s*:/m.test(text)
  );
}

/** Most JSON files are data, and some are huge, so one is read whole only if it starts like a Definition. */
function isJsonDefinition(path: string, hasEvalName: boolean): boolean {
  const head = readHead(path);
  const startsLikeDefinition = /^\s*((\/\/|#).*\s+)*\{\s*["']?(kind|metadata|spec|\$schema)["']?\s*:/.test(head);
  if (!startsLikeDefinition && (!hasEvalName || /^\s*\[/.test(head))) return false;
  const text = decode(readFileSync(path));
  try {
    const { kind, spec, apiVersion } = JSON.parse(text) ?? {};
    const hasSpec = apiVersion === undefined && (spec?.subject ?? spec?.evaluators) !== undefined;
    return hasSpec || String(kind).toLowerCase() === "evaluation";
  } catch {
    return hasEvalName || looksLikeDefinition(text);
  }
}

function readHead(path: string): string {
  const descriptor = openSync(path, "r");
  try {
    const head = Buffer.alloc(HEAD_BYTES);
    return decode(head.subarray(0, readSync(descriptor, head)));
  } finally {
    closeSync(descriptor);
  }
}

/** Dropping NULs and the byte-order mark lets a file saved as UTF-16 be found, and then refused with a reason. */
function decode(bytes: Buffer): string {
  return bytes
    .toString()
    .replaceAll("\0", "")
    .replace(/^[\ufeff\ufffd]+/, "");
}
