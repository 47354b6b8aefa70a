import { basename, dirname, posix } from "node:path";
import escapeRegExp from "escape-string-regexp";
import { readDocument, toEvaluation } from "../authoring/definition.ts";
import { configSchema } from "../core/config/config.ts";
import { diskFiles, type Files, openFile, uploadedFiles } from "../core/config/files.ts";
import { baselineFileName } from "../engine/baseline/baseline.ts";
import { type Evaluation, liveCandidates } from "../engine/evaluation.ts";
import { Checklist } from "../engine/plan/checklist.ts";
import { dependsOnRow } from "../evaluators/entry.ts";
import { createGateway } from "../gateway/index.ts";
import type { Upload } from "../storage/sql/tables/definitions.ts";
import { createSubject } from "../subjects/index.ts";
import type { SubjectSetup } from "../subjects/subject.ts";

/** No real version has this name, so the paths that are tried for it show where versions are kept. */
const ANY_VERSION = "any-version-0";

/**
 * A Definition with the files that running it would open, and no others. Each part is set up by itself and may fail:
 * it can name a subject, evaluator or model that only the service knows, and the service judges the whole.
 */
export async function bundle(path: string): Promise<Upload & { name: string }> {
  const disk = diskFiles(dirname(path));
  const label = disk.label(basename(path));
  const source = openFile(disk, basename(path));
  const document = await readDocument(path);
  const opened = new Map<string, Blob>();
  const missed = new Set<string>();
  const files: Files = {
    glob: disk.glob,
    label: disk.label,
    open(file) {
      const blob = disk.open(file);
      if (blob) opened.set(posix.normalize(file), blob);
      else missed.add(posix.normalize(file));
      return blob;
    },
  };
  const config = { ...configSchema.parse({}), files: uploadedFiles(new Map()) };
  const scope = { files, config, trusted: false };
  const evaluation = toEvaluation(document, scope, { at: { file: label } });
  const gateway = { ...createGateway({ config, concurrency: 1, env: {} }), requireRoute() {} };
  const setup = { ...scope, gateway, judgeModel: "judge" };

  await setUpSubjects(evaluation, setup);
  await setUpSubjects(evaluation, setup, ANY_VERSION);
  for (const version of versionsAt([...missed], disk)) await setUpSubjects(evaluation, setup, version);
  await setUpChecks(evaluation, setup);
  files.open(baselineFileName(evaluation.name));
  return { name: evaluation.name, label, source, files: opened };
}

async function setUpSubjects(
  { subject, candidates }: Evaluation,
  setup: SubjectSetup,
  version?: string,
): Promise<void> {
  for (const candidate of liveCandidates({ candidates })) {
    await attempt(() => createSubject(subject, { ...candidate, version: candidate.version ?? version }, setup));
  }
}

async function setUpChecks({ evaluators, dataset }: Evaluation, setup: SubjectSetup): Promise<void> {
  const byColumn: Checklist[] = [];
  for (const spec of evaluators) {
    const checklist = await attempt(() => Checklist.create([spec], setup, []));
    if (checklist && dependsOnRow(spec)) byColumn.push(checklist);
  }
  const ofRows = await Checklist.create([], setup, []);
  for await (const rows of dataset.cases()) {
    for (const row of rows) for (const checklist of [ofRows, ...byColumn]) await attempt(() => checklist.stepsFor(row));
  }
}

function versionsAt(paths: string[], disk: Files): Set<string> {
  const versions = new Set<string>();
  for (const parts of paths.map((path) => path.split(ANY_VERSION)).filter((parts) => parts.length > 1)) {
    const pattern = new RegExp(`^${parts.map((part) => escapeRegExp(part)).join("([^/]+)")}$`);
    for (const found of disk.glob(parts.join("*"))) {
      const version = pattern.exec(found)?.[1];
      if (version) versions.add(version);
    }
  }
  return versions;
}

async function attempt<Value>(work: () => Value | Promise<Value>): Promise<Value | undefined> {
  try {
    return await work();
  } catch {
    return undefined;
  }
}
