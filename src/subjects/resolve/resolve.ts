import { requireTrust, type Scope } from "../../core/config/scope.ts";
import { locate } from "../../core/config/yaml.ts";
import { type Location, ProofmarkError } from "../../core/errors.ts";
import { fieldsOf } from "../../core/util/collections.ts";
import { quote } from "../../core/util/text.ts";
import { keepOverrides } from "../chat/mcp/replace-tools.ts";
import type { LiveSpec, SpecOf } from "../spec.ts";
import type { Candidate, SubjectSetup } from "../subject.ts";
import { lookUpRef, type RefTarget } from "./ref.ts";
import { hasVersionPlaceholder, SubjectVersion } from "./version.ts";

/** A subject as one candidate runs it: refs followed, overrides applied, the version filled in. */
export type ResolvedSubject<Kind extends LiveSpec["kind"] = LiveSpec["kind"]> = Resolution<SubjectSetup> & {
  spec: SpecOf<Kind>;
};

interface Resolution<Setup extends Scope> extends Pick<RefTarget, "spec" | "at" | "alias" | "folder"> {
  candidate: Candidate;
  /** Has the scope of the place that describes the subject, which may be proofmark.yaml. */
  setup: Setup;
  /** Has the scope of the place that lists a skill's rivals, the other skills that the model may pick. */
  rivalSetup: Setup;
  /** The scope of the place that lists the tools. An upload may list its own beside a ref to the operator's subject. */
  toolScope: Scope;
}

/** The keys that may stand beside a ref. Only `tools` can start a command or choose a URL, by `toolScope`. */
const SETTINGS = ["kind", "version", "model", "params", "system", "tools", "max_steps", "rivals", "timeout"];

/** The keys, besides `ref` and `file`, that may hold `{version}`. */
const VERSIONED_KEYS = ["model", "url", "module", "cmd", "cwd"];

/** Reads only files and proofmark.yaml, so a bare Scope will do. Whatever else `setup` holds is passed on. */
export async function resolveSubject<Setup extends Scope>(
  written: LiveSpec,
  candidate: Candidate,
  setup: Setup,
): Promise<Resolution<Setup>> {
  const { target, settings, version, rivalScope, toolScope, versionedRef } = await followRefs(
    written,
    candidate,
    setup,
  );
  if (versionedRef !== undefined) throw version.missingIn(versionedRef);
  const spec = withVersion(settings, version);
  version.requireUsed();
  const { scope, folder, alias, at } = target;
  return {
    spec,
    folder,
    alias,
    candidate,
    at,
    toolScope,
    setup: { ...setup, ...scope },
    rivalSetup: { ...setup, ...rivalScope },
  };
}

/** Says whether a candidate still needs a version. It throws for what would be wrong with every version. */
export async function needsVersion(written: LiveSpec, candidate: Candidate, scope: Scope): Promise<boolean> {
  const { target, settings, version, versionedRef } = await followRefs(written, candidate, scope);
  if (versionedRef !== undefined) return true;
  const isNeeded =
    version.name === undefined &&
    versionedFields(settings).some(([, text]) => [text].flat().some(hasVersionPlaceholder));
  if (isNeeded && (settings.kind === "bot" || settings.kind === "agent")) {
    requireTrust(target.scope, "url" in settings ? "choose a URL" : "run a module or command", target.at);
  }
  return isNeeded;
}

/** The first ref or file on the way to a subject that a run's version would fill in, whatever its default version is. */
export async function findVersionedRef(
  written: LiveSpec,
  candidate: Candidate,
  scope: Scope,
): Promise<string | undefined> {
  return (await followRefs(written, candidate, scope, { useDefaultVersion: false })).versionedRef;
}

interface FollowedRefs {
  /** The ref or file that could not be followed, because it holds `{version}` and there is no version. */
  versionedRef?: string;
  /** Where the last ref led. */
  target: RefTarget;
  /** The settings of every place on the way. Those nearer to the candidate win. */
  settings: LiveSpec;
  version: SubjectVersion;
  rivalScope: Scope;
  toolScope: Scope;
}

/** Follows `ref` and `file` until they reach a description of the subject, or need a version that nobody gave. */
async function followRefs(
  written: LiveSpec,
  candidate: Candidate,
  scope: Scope,
  { useDefaultVersion = true } = {},
): Promise<FollowedRefs> {
  const at = locate(written);
  const version = new SubjectVersion(candidate.version, at);
  const visited = new Set<string>();
  let target: RefTarget = { spec: forCandidate(written, candidate), scope, at };
  let settings: Partial<LiveSpec> = { model: candidate.model, params: candidate.params };
  let rivalScope = scope;
  let toolScope = scope;
  refuseUrlInParams(written.kind, candidate.params, scope, at);
  for (;;) {
    const { ref, file, ...rest } = target.spec;
    refuseUrlInParams(written.kind, rest.params, target.scope, target.at);
    if (!("rivals" in settings)) rivalScope = target.scope;
    if (!("tools" in settings && settings.tools)) toolScope = target.scope;
    if (useDefaultVersion) version.name ??= rest.version;
    settings = overlay(rest, settings);
    const name = ref ?? file;
    if (name !== undefined) requireOnlySettings(ref === undefined ? rest : { ...rest, file }, target.at);
    if (name === undefined || (version.name === undefined && hasVersionPlaceholder(name))) {
      return { target, settings: settings as LiveSpec, version, rivalScope, toolScope, versionedRef: name };
    }
    const lookup = { kind: written.kind, scope: target.scope, version, at: target.at, visited };
    target = await lookUpRef(name, ref === undefined, lookup);
    // A candidate's model may replace a plain model name. If it replaced an alias, that alias would go untested.
    const isPlainModel = rest.kind === "model" && !rest.model && name !== candidate.ref && name === target.spec.model;
    if (target.alias && settings.model && !isPlainModel) throw aliasWithModel(target.spec.model, at);
  }
}

/** A provider or a gateway may call such a URL, as it does an MCP server's. A JSON Schema's `$schema` is only a name. */
function refuseUrlInParams(kind: LiveSpec["kind"], params: object | undefined, scope: Scope, at?: Location): void {
  const holdsUrl = (value: unknown): boolean =>
    typeof value === "string"
      ? /^\s*[a-z][\w+.-]*:\/\//i.test(value)
      : Object.entries(fieldsOf(value)).some(([name, part]) => !name.startsWith("$") && holdsUrl(part));
  if (kind !== "bot" && kind !== "agent" && holdsUrl(params)) requireTrust(scope, "choose a URL", at);
}

/** A candidate's ref replaces whatever described the subject, and keeps its settings. */
function forCandidate(spec: LiveSpec, { ref }: Candidate): LiveSpec {
  if (ref === undefined) return spec;
  const dropped = spec.kind === "model" ? "model" : "";
  const settings = Object.entries(spec).filter(([key]) => SETTINGS.includes(key) && key !== dropped);
  return { ...Object.fromEntries(settings), kind: spec.kind, ref };
}

function overlay(base: Partial<LiveSpec>, over: Partial<LiveSpec>): Partial<LiveSpec> {
  const given = Object.entries(over).filter(([, value]) => value !== undefined);
  const params = base.params && over.params && { params: { ...base.params, ...over.params } };
  const tools = "tools" in base && "tools" in over && over.tools && { tools: keepOverrides(over.tools, base.tools) };
  return { ...base, ...Object.fromEntries(given), ...params, ...tools };
}

function requireOnlySettings(spec: object, at?: Location): void {
  const key = Object.entries(spec).find(([name, value]) => value !== undefined && !SETTINGS.includes(name))?.[0];
  if (key === undefined) return;
  const hint = "Describe the subject either in place or where the ref leads.";
  throw new ProofmarkError("invalid_value", `"${key}" cannot stand beside the subject's ref or file`, { at, hint });
}

function aliasWithModel(alias: string | undefined, at?: Location): ProofmarkError {
  const reason = `${quote(String(alias))} is no file or entry of proofmark.yaml, so it goes to the gateway as the model, and another model would replace it`;
  return new ProofmarkError("invalid_candidate", reason, { at, hint: "Correct the ref, or vary it instead." });
}

function versionedFields(spec: LiveSpec): [key: string, value: string | string[]][] {
  const fields: Record<string, unknown> = spec;
  return VERSIONED_KEYS.flatMap((key) => (fields[key] ? [[key, fields[key] as string | string[]]] : []));
}

function withVersion(spec: LiveSpec, version: SubjectVersion): LiveSpec {
  const filled = versionedFields(spec).map(([key, value]) => [
    key,
    Array.isArray(value) ? value.map((part) => version.fill(part)) : version.fill(value),
  ]);
  return { ...spec, version: version.name, ...Object.fromEntries(filled) };
}
