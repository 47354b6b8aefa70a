import { posix } from "node:path";
import { z } from "zod";
import { readText } from "../../core/config/files.ts";
import { operatorScope, type Scope } from "../../core/config/scope.ts";
import { isRecord, validate } from "../../core/config/validate.ts";
import { locate, parseYaml } from "../../core/config/yaml.ts";
import { type Location, ProofmarkError } from "../../core/errors.ts";
import { suggest } from "../../core/util/nearest.ts";
import { quote } from "../../core/util/text.ts";
import { splitFrontMatter } from "../chat/front-matter.ts";
import { type LiveSpec, parseSubject } from "../spec.ts";
import type { Version } from "./version.ts";

/** What a ref stands for. */
export interface Target {
  spec: LiveSpec;
  scope: Scope;
  at?: Location;
  /** The ref went to the gateway, and is now the spec's model. */
  alias?: true;
  /** A skill's folder. */
  folder?: string;
}

export interface Lookup {
  kind: LiveSpec["kind"];
  scope: Scope;
  version: Version;
  at?: Location;
  /** The entries and files that led here; a name among them is not looked up again. */
  visited: Set<string>;
}

const DATA_FILE = /\.(ya?ml|json)$/i;
const MODULE_FILE = /\.[cm]?[jt]sx?$/i;
const PATH_LIKE = /^\.{0,2}\/|\\|\.(ya?ml|json|txt|md|liquid|prompt|j2|jinja2?|tmpl|tpl)$/i;

/** An entry of proofmark.yaml, else a file, else (for a model or prompt) a name on the gateway. */
export async function lookUp(written: string, onlyFile: boolean, lookup: Lookup): Promise<Target> {
  const { kind, scope, at, visited } = lookup;
  const ref = lookup.version.fill(written);
  const entries = scope.config.subjects;
  if (!onlyFile && Object.hasOwn(entries, ref) && visitOnce(visited, `entry ${ref}`)) {
    return described(entries[ref], kind, operatorScope(scope), locate(entries, ref));
  }
  // Local servers name a model after the path of its weights.
  const mayBeFile = onlyFile || kind !== "model" || DATA_FILE.test(ref);
  if (kind === "skill") {
    const folder = posix.basename(ref) === "SKILL.md" ? posix.dirname(ref) : ref;
    if (scope.files.open(posix.join(folder, "SKILL.md"))) return { spec: { kind }, scope, at, folder };
  } else if (mayBeFile && scope.files.open(ref) && visitOnce(visited, `file ${scope.files.label(ref)}`)) {
    return readFile(ref, lookup);
  }
  const isLocal = onlyFile || (mayBeFile && PATH_LIKE.test(ref)) || hasOtherVersions(written, scope);
  if (!isLocal && (kind === "model" || kind === "prompt")) {
    return { spec: { kind, model: ref }, scope, at, alias: true };
  }
  throw notFound(written, ref, lookup);
}

function visitOnce(visited: Set<string>, name: string): boolean {
  return !visited.has(name) && Boolean(visited.add(name));
}

async function readFile(path: string, { kind, scope, at }: Lookup): Promise<Target> {
  const file = scope.files.label(path);
  if (kind === "agent" && MODULE_FILE.test(path)) return { spec: { kind, module: path }, scope, at };
  const text = await readText(scope.files, path, at);
  if (text.trim() === "") throw new ProofmarkError("invalid_value", "The file is empty", { at: { file }, hint: "" });
  if (DATA_FILE.test(path)) return described(parseYaml(text, file), kind, scope, { file });
  if (kind === "prompt") {
    const { yaml = "", body } = splitFrontMatter(text);
    const settings = validate(z.looseObject({}), parseYaml(yaml, file) ?? {}, {
      label: "the front matter",
      at: { file },
    });
    return described({ ...settings, template: body }, kind, scope, { file });
  }
  const hint = "Name a YAML or JSON file, or describe the subject in place.";
  throw new ProofmarkError("unknown_subject", `${file} does not describe a ${kind} subject`, { at, hint });
}

/** An entry or file may leave out its kind, and a prompt's may be its messages alone. */
function described(written: unknown, kind: LiveSpec["kind"], scope: Scope, fallback?: Location): Target {
  const at = locate(written) ?? fallback;
  const entry = Array.isArray(written) && kind === "prompt" ? { messages: written } : written;
  if (isRecord(entry)) entry.kind ??= kind;
  const spec = parseSubject(entry, at);
  if (spec.kind === kind) return { spec: spec as LiveSpec, scope, at };
  const reason = `This subject's kind is ${spec.kind}, and the evaluation asks for kind ${kind}`;
  throw new ProofmarkError("unknown_subject", reason, { at, hint: "Make the two kinds agree." });
}

/** Where versions are entries, or files of a folder that exists, a missing one is not a name on the gateway. */
function hasOtherVersions(written: string, { config, files }: Scope): boolean {
  const [head = "", tail] = written.split("{version}");
  if (tail === undefined || head + tail === "") return false;
  const folder = /^[\w./-]*\//.exec(head)?.[0];
  const isVersion = (name: string): boolean => name.startsWith(head) && name.endsWith(tail);
  return Object.keys(config.subjects).some(isVersion) || (folder !== undefined && files.glob(`${folder}**`).length > 0);
}

function notFound(written: string, ref: string, { kind, scope, version, at }: Lookup): ProofmarkError {
  const file = scope.files.label(kind === "skill" && !ref.endsWith("SKILL.md") ? posix.join(ref, "SKILL.md") : ref);
  const missing = `there is no file ${file}, and no subject ${quote(ref)} in proofmark.yaml`;
  if (ref !== written) {
    return new ProofmarkError("invalid_version", `Version "${version.name}" does not exist: ${missing}`, { at });
  }
  const names = Object.keys(scope.config.subjects);
  const hint = names.length > 0 && !PATH_LIKE.test(ref) ? suggest(ref, names) : undefined;
  return new ProofmarkError("unknown_subject", `The ${kind} was not found: ${missing}`, { at, hint });
}
