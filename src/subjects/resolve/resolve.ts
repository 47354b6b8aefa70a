import { locate } from "../../core/config/yaml.ts";
import { type Location, ProofmarkError } from "../../core/errors.ts";
import { quote } from "../../core/util/text.ts";
import type { LiveSpec, SpecOf } from "../spec.ts";
import type { Candidate, SubjectSetup } from "../subject.ts";
import { lookUp, type Target } from "./ref.ts";
import { Version } from "./version.ts";

/** A subject as one candidate runs it: refs followed, overrides applied, the version filled in. */
export type Resolved<Kind extends LiveSpec["kind"] = LiveSpec["kind"]> = Resolution & { spec: SpecOf<Kind> };

interface Resolution extends Pick<Target, "at" | "alias" | "folder"> {
  candidate: Candidate;
  /** Of the place that describes the subject, which may be proofmark.yaml. */
  setup: SubjectSetup;
  /** Of the place that lists a skill's rivals. */
  rivalSetup: SubjectSetup;
}

/** The keys that may stand beside a ref. None of them can start a command or choose a URL. */
const SETTINGS = ["kind", "version", "model", "params", "system", "tools", "max_steps", "rivals", "timeout"];

export async function resolveSubject(written: LiveSpec, candidate: Candidate, setup: SubjectSetup): Promise<Resolved> {
  const at = locate(written);
  const version = new Version(candidate.version, at);
  const visited = new Set<string>();
  let target: Target = { spec: forCandidate(written, candidate), scope: setup, at };
  let settings: Partial<LiveSpec> = { model: candidate.model, params: candidate.params };
  let rivalScope = target.scope;
  for (;;) {
    const { ref, file, ...rest } = target.spec;
    if (!("rivals" in settings)) rivalScope = target.scope;
    version.name ??= rest.version;
    settings = overlay(rest, settings);
    const name = ref ?? file;
    if (name === undefined) break;
    requireOnlySettings(ref === undefined ? rest : { ...rest, file }, target.at);
    const lookup = { kind: written.kind, scope: target.scope, version, at: target.at, visited };
    target = await lookUp(name, ref === undefined, lookup);
    // A candidate's model replaces a plain model name. Replacing more would leave a prompt or version untested.
    const isPlainModel = rest.kind === "model" && !rest.model && name !== candidate.ref && name === target.spec.model;
    if (target.alias && settings.model && !isPlainModel) throw aliasWithModel(target.spec.model, at);
  }
  const spec = withVersion(settings as LiveSpec, version);
  version.requireUsed();
  const { scope, folder, alias } = target;
  return {
    spec,
    folder,
    alias,
    candidate,
    at: target.at,
    setup: { ...setup, ...scope },
    rivalSetup: { ...setup, ...rivalScope },
  };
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
  return { ...base, ...Object.fromEntries(given), ...params };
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

function withVersion(spec: LiveSpec, version: Version): LiveSpec {
  const filled: Record<string, unknown> = { ...spec, version: version.name };
  for (const key of ["model", "url", "module", "cmd", "cwd"]) {
    const value = filled[key] as string | string[] | undefined;
    if (value) filled[key] = Array.isArray(value) ? value.map((part) => version.fill(part)) : version.fill(value);
  }
  return filled as LiveSpec;
}
