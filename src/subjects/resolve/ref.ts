import { posix } from "node:path";
import { z } from "zod";
import { readText } from "../../core/config/files.ts";
import { operatorScope, type Scope } from "../../core/config/scope.ts";
import { isRecord, validate } from "../../core/config/validate.ts";
import { copyLocation, locate, parseYaml } from "../../core/config/yaml.ts";
import { type Location, ProofmarkError } from "../../core/errors.ts";
import { suggest } from "../../core/util/suggest.ts";
import { quote } from "../../core/util/text.ts";
import { splitFrontMatter } from "../chat/front-matter.ts";
import { type LiveSpec, parseSubject } from "../spec.ts";
import type { SubjectVersion } from "./version.ts";

/** What a ref stands for. */
export interface RefTarget {
  spec: LiveSpec;
  scope: Scope;
  at?: Location;
  /** The ref names nothing local, so it is taken as a name on the gateway, and is now the spec's model. */
  alias?: true;
  /** A skill's folder. */
  folder?: string;
}

export interface RefLookup {
  kind: LiveSpec["kind"];
  scope: Scope;
  version: SubjectVersion;
  at?: Location;
  /** The entries and files that were already followed. They are not looked up again, so refs cannot loop. */
  visited: Set<string>;
}

const DATA_FILE = /\.(ya?ml|json)$/i;
const MODULE_FILE = /\.([cm]?[jt]sx?|py)$/i;
const PATH_LIKE = /^\.{0,2}\/|\\|\.(ya?ml|json|txt|md|liquid|prompt|j2|jinja2?|tmpl|tpl)$/i;

/** Finds what a ref names: an entry of proofmark.yaml, else a file, else (for a model or prompt) a gateway model. */
export async function lookUpRef(written: string, onlyFile: boolean, lookup: RefLookup): Promise<RefTarget> {
  const { kind, scope, at, visited } = lookup;
  const ref = lookup.version.fill(written);
  const entries = scope.config.subjects;
  if (!onlyFile && Object.hasOwn(entries, ref) && isFirstVisit(visited, `entry ${ref}`)) {
    return toTarget(entries[ref], kind, operatorScope(scope), locate(entries, ref));
  }
  // Local servers name a model after the path of its weights.
  const mayBeFile = onlyFile || kind !== "model" || DATA_FILE.test(ref);
  if (kind === "skill") {
    const folder = posix.basename(ref) === "SKILL.md" ? posix.dirname(ref) : ref;
    if (scope.files.open(posix.join(folder, "SKILL.md"))) return { spec: { kind }, scope, at, folder };
  } else if (mayBeFile && scope.files.open(ref) && isFirstVisit(visited, `file ${scope.files.label(ref)}`)) {
    return readFile(ref, lookup);
  }
  const isLocal = onlyFile || (mayBeFile && PATH_LIKE.test(ref)) || hasOtherVersions(written, scope);
  if (!isLocal && (kind === "model" || kind === "prompt")) {
    return { spec: { kind, model: ref }, scope, at, alias: true };
  }
  throw notFound(written, ref, lookup);
}

function isFirstVisit(visited: Set<string>, name: string): boolean {
  return !visited.has(name) && Boolean(visited.add(name));
}

async function readFile(path: string, { kind, scope, at }: RefLookup): Promise<RefTarget> {
  const file = scope.files.label(path);
  if (kind === "agent" && MODULE_FILE.test(path)) return { spec: { kind, module: path }, scope, at };
  const text = await readText(scope.files, path, at);
  if (text.trim() === "") throw new ProofmarkError("invalid_value", "The file is empty", { at: { file }, hint: "" });
  if (DATA_FILE.test(path)) return toTarget(parseYaml(text, file, scope.files), kind, scope, { file });
  if (kind === "prompt") {
    const { yaml = "", body } = splitFrontMatter(text);
    const settings = validate(z.looseObject({}), parseYaml(yaml, file, scope.files) ?? {}, {
      label: "the front matter",
      at: { file },
    });
    return toTarget({ ...settings, template: body }, kind, scope, { file });
  }
  const hint = "Name a YAML or JSON file, or describe the subject in place.";
  throw new ProofmarkError("unknown_subject", `${file} does not describe a ${kind} subject`, { at, hint });
}

/** Parses the subject in an entry or file. It may leave out its kind, and a prompt may be just a list of messages. */
function toTarget(written: unknown, kind: LiveSpec["kind"], scope: Scope, fallback?: Location): RefTarget {
  const at = locate(written) ?? fallback;
  const entry = Array.isArray(written) && kind === "prompt" ? { messages: written } : written;
  const spec = parseSubject(isRecord(entry) ? copyLocation(entry, { ...entry, kind: entry.kind ?? kind }) : entry, at);
  if (spec.kind === kind) return { spec: spec as LiveSpec, scope, at };
  const reason = `This subject's kind is ${spec.kind}, and the evaluation asks for kind ${kind}`;
  throw new ProofmarkError("unknown_subject", reason, { at, hint: "Make the two kinds agree." });
}

/** If other versions of the ref are entries or files, a missing version is an error, and not a name on the gateway. */
function hasOtherVersions(written: string, { config, files }: Scope): boolean {
  const [head = "", tail] = written.split("{version}");
  if (tail === undefined || head + tail === "") return false;
  const folder = /^[\w./-]*\//.exec(head)?.[0];
  const isVersion = (name: string): boolean => name.startsWith(head) && name.endsWith(tail);
  return Object.keys(config.subjects).some(isVersion) || (folder !== undefined && files.glob(`${folder}**`).length > 0);
}

function notFound(written: string, ref: string, { kind, scope, version, at }: RefLookup): ProofmarkError {
  const file = scope.files.label(kind === "skill" && !ref.endsWith("SKILL.md") ? posix.join(ref, "SKILL.md") : ref);
  const missing = `there is no file ${file}, and no subject ${quote(ref)} in proofmark.yaml`;
  if (ref !== written) {
    return new ProofmarkError("invalid_version", `Version "${version.name}" does not exist: ${missing}`, { at });
  }
  const names = Object.keys(scope.config.subjects);
  const hint = names.length > 0 && !PATH_LIKE.test(ref) ? suggest(ref, names) : undefined;
  return new ProofmarkError("unknown_subject", `The ${kind} was not found: ${missing}`, { at, hint });
}
