import { relative } from "node:path";
import { diskFiles, readText } from "../core/config/files.ts";
import { scopeOfFile } from "../core/config/load-config.ts";
import type { Scope } from "../core/config/scope.ts";
import { isRecord, validate } from "../core/config/validate.ts";
import { copyLocation, locate, parseYaml } from "../core/config/yaml.ts";
import { type Location, ProofmarkError } from "../core/errors.ts";
import { hashOf } from "../core/util/hash.ts";
import { suggest } from "../core/util/suggest.ts";
import { uniqueName } from "../core/util/unique-name.ts";
import { type Dataset, NO_ROWS } from "../datasets/dataset.ts";
import { createDataset } from "../datasets/index.ts";
import type { Evaluation } from "../engine/index.ts";
import { parseCheckSpec } from "../evaluators/entry.ts";
import { type MetricSpec, parseMetric } from "../metrics/entry.ts";
import { overallScore } from "../metrics/overall-score.ts";
import { noRegression } from "../metrics/regression.ts";
import { parseSubject } from "../subjects/index.ts";
import type { Candidate } from "../subjects/subject.ts";
import type { SuiteSource } from "../suites/run-suite.ts";
import { type CandidateEntry, definitionSchema } from "./schema.ts";
import { nameOfFile } from "./suite-name.ts";

/** What `toEvaluation` needs to know besides the document. */
export interface DefinitionOrigin {
  /** Where errors are located if the document did not come from YAML. */
  at?: Location;
  /** Replaces the document's own dataset, for instance with sampled traffic. */
  dataset?: Dataset;
}

/** A Definition file as parsed, and not yet validated. */
export async function readDocument(path: string): Promise<unknown> {
  if (path.endsWith(".py")) {
    throw new ProofmarkError("no_suites", `${relative(".", path)} is Python, and not a Definition`, {
      hint: "Run its suites with pytest or proofmark.run, and accept a baseline with proofmark.accept_baseline.",
    });
  }
  return parseYaml(await readText(diskFiles("."), path), relative(".", path));
}

/** A Definition file as a suite to run. It has a name even if the file turns out to be invalid. */
export async function definitionSource(path: string): Promise<SuiteSource> {
  const file = relative(".", path);
  const read = readDocument(path);
  const document = await read.catch(() => undefined);
  const name = isRecord(document) && isRecord(document.metadata) ? document.metadata.name : undefined;
  return {
    name: ["string", "number"].includes(typeof name) ? String(name) : nameOfFile(path),
    file,
    load: async () => toEvaluation(await read, await scopeOfFile(path), { at: { file } }),
  };
}

/** Validates a parsed Definition. Pass the value as `parseYaml` gave it, so that errors have their lines. */
export function toEvaluation(document: unknown, scope: Scope, origin: DefinitionOrigin = {}): Evaluation {
  const { metadata, spec } = validate(definitionSchema, document, { label: "the Definition", at: origin.at });
  // Validation returns a copy, and only the document as it was parsed knows its lines.
  const written = (document as { spec: Record<string, unknown> }).spec;
  const at = (key: string, index?: number): Location | undefined =>
    (index === undefined ? undefined : locate(written[key], index)) ?? locate(written, key) ?? origin.at;

  const subject = parseSubject(spec.subject, at("subject"));
  const candidates = nameCandidates(spec.candidates ?? [], at("candidates"));
  const names = candidates.map(({ name }) => name);
  if (spec.baseline !== undefined && names.length > 0 && !names.includes(spec.baseline)) {
    const hint = suggest(spec.baseline, names);
    throw new ProofmarkError("unknown_candidate", `The baseline "${spec.baseline}" is not a candidate`, {
      at: at("baseline"),
      hint,
    });
  }
  const listedMetrics = spec.metrics?.map((entry, index) => parseMetric(entry, at("metrics", index)));
  const metrics = [...(listedMetrics ?? [])];
  // A bare `regression:` asks for the gate too.
  const regression = spec.thresholds?.regression;
  if (regression !== undefined) metrics.push(parseMetric({ ...noRegression(), params: regression }, at("thresholds")));
  const { dataset, concurrency, monitor, ...settings } = spec;
  const awaitsTraffic = subject.kind === "traffic" && dataset === undefined && !origin.dataset;
  const rows = origin.dataset ?? (awaitsTraffic ? NO_ROWS : createDataset(dataset, scope, at("dataset")));
  const evaluators = spec.evaluators?.map((entry, index) => parseCheckSpec(entry, at("evaluators", index)));
  // The dataset has a hash of its own, and neither concurrency nor a monitor changes a result.
  const hash = hashOf({
    ...settings,
    subject,
    evaluators: evaluators?.map((each) => each.asWritten()) ?? spec.evaluators,
    metrics: listedMetrics?.map((each) => each.asWritten()) ?? spec.metrics,
  });
  return {
    name: metadata.name,
    file: origin.at?.file,
    scope,
    subject,
    candidates,
    baseline: spec.baseline,
    judgeModel: spec.judge_model,
    trials: spec.trials,
    concurrency,
    dataset: rows,
    awaitsTraffic,
    evaluators: evaluators ?? [],
    metrics: withStandardMetrics(metrics, spec.thresholds?.overall_score),
    metadata,
    authoredBy: metadata.authored_by,
    monitor: monitor ? copyLocation(written.monitor, monitor) : undefined,
    hash,
  };
}

function nameCandidates(entries: CandidateEntry[], at?: Location): Candidate[] {
  const taken = new Set<string>();
  return entries.map((entry) => {
    const candidate = typeof entry === "string" ? { model: entry } : entry;
    const name =
      candidate.name ?? ([candidate.model, candidate.ref, candidate.version].filter(Boolean).join(" ") || "default");
    if (taken.has(name)) throw new ProofmarkError("duplicate_name", `Two candidates are called "${name}"`, { at });
    taken.add(name);
    return { ...candidate, name };
  });
}

/** Puts `overall_score` and `pass_rate` first, since every run reports them. A metric of that name is not repeated. */
function withStandardMetrics(listed: MetricSpec[], min: number | undefined): MetricSpec[] {
  const listedAs = (kind: string): MetricSpec | undefined =>
    listed.find((each) => each.kind === kind && each.name === kind && !each.tag);
  const standard = [
    (min === undefined && listedAs("overall_score")) || parseMetric(overallScore({ min })),
    listedAs("pass_rate") ?? parseMetric({ kind: "pass_rate" }),
  ];
  const taken = new Set<string>();
  return [...new Set([...standard, ...listed])].map((metric) => {
    // Default names start with the kind, and are numbered if they repeat. A name that the author chose must be unique.
    if (taken.has(metric.name) && !metric.name.startsWith(metric.kind)) {
      throw new ProofmarkError("duplicate_name", `The name "${metric.name}" is taken`, { at: metric.at });
    }
    return { ...metric, name: uniqueName(metric.name, taken) };
  });
}
