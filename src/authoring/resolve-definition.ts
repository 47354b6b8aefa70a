import { posix } from "node:path";
import escapeRegExp from "escape-string-regexp";
import type { FileContent, Files } from "../core/config/files.ts";
import type { Scope } from "../core/config/scope.ts";
import { validate } from "../core/config/validate.ts";
import { ProofmarkError } from "../core/errors.ts";
import type { Case } from "../core/model/case.ts";
import { toJson } from "../core/util/long-integers.ts";
import { baselineFileName } from "../engine/baseline/baseline.ts";
import { caseSeenBy, type Evaluation, liveCandidates, paramsFromRow, rowEvaluatorEntries } from "../engine/index.ts";
import { type CheckSpec, dependsOnRow, paramsOf, parseCheckSpec } from "../evaluators/entry.ts";
import { RowTemplates } from "../evaluators/row-template.ts";
import { loadSkill } from "../subjects/chat/skill-folder.ts";
import { findVersionedRef, resolveSubject } from "../subjects/resolve/resolve.ts";
import { isRecorded, type LiveSpec } from "../subjects/spec.ts";
import type { Candidate } from "../subjects/subject.ts";
import { type DefinitionOrigin, toEvaluation } from "./definition.ts";

export interface ResolvedDefinition {
  evaluation: Evaluation;
  /** Each file that a run could read, with any version of the subject, by its path relative to the Definition. */
  files: Map<string, FileContent>;
}

/** Validates a Definition, and follows everything in it that names a file. It needs no gateway, model or version. */
export async function resolveDefinition(
  document: unknown,
  scope: Scope,
  origin?: DefinitionOrigin,
): Promise<ResolvedDefinition> {
  const files = new Map<string, FileContent>();
  const evaluation = toEvaluation(document, { ...scope, files: recording(scope.files, files) }, origin);
  const { subject } = evaluation;
  if (!isRecorded(subject)) {
    for (const candidate of liveCandidates(evaluation)) await readSubjectFiles(subject, candidate, evaluation.scope);
  }
  await readCheckFiles(evaluation);
  evaluation.scope.files.open(baselineFileName(evaluation.name));
  return { evaluation, files };
}

/** The same files, but each one that is opened is also put in `opened`. */
function recording({ glob, label, open }: Files, opened: Map<string, FileContent>): Files {
  return {
    glob,
    label,
    open(path) {
      const content = open(path);
      if (content) opened.set(posix.normalize(path), content);
      return content;
    },
  };
}

/** Reads the subject as it stands and, unless the candidate pins a version, in each version that has a file. */
async function readSubjectFiles(spec: LiveSpec, candidate: Candidate, scope: Scope): Promise<void> {
  const versionedRef = await unlessInvalid(() => findVersionedRef(spec, candidate, scope));
  const versions = versionedRef === undefined ? [] : versionsOf(versionedRef, spec.kind, scope.files);
  for (const version of [candidate.version, ...versions]) {
    await unlessInvalid(async () => {
      const { spec: resolved, folder } = await resolveSubject(spec, { ...candidate, version }, scope);
      if (resolved.kind !== "skill") return;
      if (folder !== undefined) await loadSkill(scope, folder, resolved.version);
      for (const rival of resolved.rivals ?? []) await loadSkill(scope, rival);
    });
  }
}

/** The values of `{version}` for which a ref names a file, or a skill's folder. */
function versionsOf(ref: string, kind: LiveSpec["kind"], files: Files): string[] {
  const isFolder = kind === "skill" && posix.basename(ref) !== "SKILL.md";
  const parts = posix.join(ref, isFolder ? "SKILL.md" : "").split("{version}");
  const pattern = new RegExp(`^${parts.map((part) => escapeRegExp(part)).join("([^/]+)")}$`);
  return [...new Set(files.glob(parts.join("*")).flatMap((path) => pattern.exec(path)?.[1] ?? []))];
}

/** Reads the files of the suite's checks and of the rows' own. Reading the rows also opens their attachments. */
async function readCheckFiles({ evaluators, dataset, scope }: Evaluation): Promise<void> {
  const templates = new RowTemplates(scope.trusted);
  const done = new Set<string>();
  const read = async (spec: CheckSpec, row?: Case): Promise<void> => {
    const { declaration, kind } = spec;
    if (!declaration.readFiles) return;
    const fromRow = row && dependsOnRow(spec) ? await paramsFromRow(spec, row, templates) : {};
    const params = { ...spec.params, ...fromRow };
    const key = toJson([kind, params]);
    if (!fromRow || done.has(key)) return;
    done.add(key);
    await declaration.readFiles(validate(paramsOf(declaration), params, { label: `${kind} params` }), scope);
  };

  const perRow = evaluators.filter(dependsOnRow);
  for (const spec of evaluators) if (!perRow.includes(spec)) await unlessInvalid(() => read(spec));
  for await (const rows of dataset.cases()) {
    for (const row of rows) {
      for (const spec of perRow) await unlessInvalid(() => read(spec, row));
      for (const { entries, turn } of rowEvaluatorEntries(row)) {
        for (const entry of entries) await unlessInvalid(() => read(parseCheckSpec(entry), caseSeenBy({ turn }, row)));
      }
    }
  }
}

/**
 * An error in one part must not hide the files of the others, and is reported when the run is planned. It may be no
 * error there: a ref can name a subject that only the service's proofmark.yaml has.
 */
async function unlessInvalid<Value>(work: () => Promise<Value>): Promise<Value | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof ProofmarkError) return undefined;
    throw error;
  }
}
