import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import querystring from "node:querystring";
import { diskFiles } from "../core/config/files.ts";
import { loadConfig } from "../core/config/load-config.ts";
import type { Scope } from "../core/config/scope.ts";
import { ProofmarkError } from "../core/errors.ts";
import { redact } from "../core/util/redact.ts";
import { suggest } from "../core/util/suggest.ts";
import { quote } from "../core/util/text.ts";
import type { Dataset } from "../datasets/dataset.ts";
import type { Evaluation } from "../engine/index.ts";
import { parseSubject, type SubjectSpec } from "../subjects/index.ts";
import { maskSecrets } from "../subjects/resolve/secrets.ts";
import type { Candidate } from "../subjects/subject.ts";
import type { Exploration, ExploreRequest, NamedSubject } from "./exploration.ts";

/** The subject that is explored, with the scope in which its paths and models are resolved. */
export interface ExploredSubject {
  scope: Scope;
  subject: SubjectSpec;
  candidate?: Candidate;
  judgeModel?: string;
  /** The dataset of the Definition that the subject came from. */
  dataset?: Dataset;
}

/** Reads `KIND:REF`. A bot's or agent's ref may be its URL. */
export function parseNamedSubject({ subject: written, model }: NamedSubject): SubjectSpec {
  const [, kind, ref] = /^(\w+):(.+)$/.exec(written.trim()) ?? [];
  if (!kind || !ref) {
    const hint = "Write KIND:REF, such as model:mistral/mistral-small-latest or agent:assistant.ts.";
    throw new ProofmarkError("invalid_value", `${quote(written)} does not name a subject`, { hint });
  }
  return parseSubject({ kind, [/^https?:\/\//.test(ref) ? "url" : "ref"]: ref, ...(model && { model }) });
}

/** An exploration stores its subject, and `promote` writes it into a Definition, so its URL must hold no secret. */
export function refuseSecretIn(subject: string): void {
  const url = URL.parse(subject.trim().replace(/^\w+:/, ""));
  if (!url) return;
  maskSecrets([...url.searchParams, ["password", querystring.unescape(url.password)]]);
  if (redact(subject) === subject) return;
  const hint = `Put it in an environment variable, and write \${NAME} in its place, in single quotes.`;
  throw new ProofmarkError("invalid_value", "The subject's URL holds a password or token, which would be stored", {
    hint,
  });
}

/** A subject in a file is resolved from that file's folder, because a promoted Definition will be written there. */
export async function resolveLocalSubject(named: NamedSubject, version = ""): Promise<ExploredSubject> {
  const subject = parseNamedSubject(named);
  const path = subject.ref?.replace(/[\\/]SKILL\.md$/, "") ?? "";
  const inFile = existsSync(path.replaceAll("{version}", version)) && !dirname(path).includes("{version}");
  const folder = inFile ? dirname(path) : ".";
  const scope = { files: diskFiles(folder), config: await loadConfig(folder), trusted: true };
  return { scope, subject: inFile ? { ...subject, ref: basename(path) } : subject };
}

/**
 * Takes the subject of an Evaluation. Only one candidate is explored: the one that the user named, or else the first.
 */
export function subjectOfEvaluation(
  { scope, subject, candidates, judgeModel, dataset }: Evaluation,
  brief: ExploreRequest,
): ExploredSubject {
  const candidate = candidates.find(({ name }) => name === (brief.candidate ?? name));
  if (brief.candidate !== undefined && !candidate) {
    const names = candidates.map(({ name }) => name);
    const hint = suggest(brief.candidate, names);
    throw new ProofmarkError("unknown_candidate", `"${brief.candidate}" is not a candidate`, { hint });
  }
  return { scope, subject, candidate, judgeModel, dataset };
}

/** Builds the Definition that runs these rows. The exploration and `promote` both use it, so their cases run alike. */
export function definitionFor(
  { name, brief, pinned, fixture }: Exploration,
  { subject, candidate }: ExploredSubject,
  rows: object[],
): { kind: string; metadata: object; spec: Record<string, unknown> } {
  const version = brief.subjectVersion;
  return {
    kind: "evaluation",
    metadata: { name },
    spec: {
      subject: version === undefined ? subject : { ...subject, version },
      ...(candidate && { candidates: [version === undefined ? candidate : { ...candidate, version: undefined }] }),
      judge_model: pinned?.judge,
      dataset: { kind: "fixed", rows: rows.map((row) => ({ ...row, ...fixture })) },
    },
  };
}
