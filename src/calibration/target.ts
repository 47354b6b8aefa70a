import { ProofmarkError } from "../core/errors.ts";
import type { Case } from "../core/model/case.ts";
import { deepEqual } from "../core/util/collections.ts";
import { suggest } from "../core/util/suggest.ts";
import { listSome } from "../core/util/text.ts";
import { uniqueName } from "../core/util/unique-name.ts";
import type { Evaluation } from "../engine/index.ts";
import type { Traits } from "../evaluators/define.ts";
import { type CheckSpec, parseCheckSpec } from "../evaluators/entry.ts";
import type { JudgePassMark } from "./agreement.ts";
import type { LabelledRow } from "./labels.ts";

type NamedSpec = CheckSpec & { name: string };

/** The evaluator to measure, and the rows that are labelled for it. */
export interface CalibrationTarget {
  name: string;
  rows: LabelledRow[];
  /** The suite's one spec or, if `isPerRow`, one for each row. */
  specs: NamedSpec[];
  /** True if the rows list the evaluator themselves. */
  isPerRow: boolean;
}

/** The evaluator that was asked for, else the only one that the labels name, else the only judge. */
export function pickTarget(
  { evaluators, metrics }: Evaluation,
  asked: string | undefined,
  all: LabelledRow[],
): CalibrationTarget {
  const taken = new Set([...evaluators, ...metrics].flatMap(({ name }) => name ?? []));
  const suite = evaluators.map((spec) => ({ ...spec, name: spec.name ?? uniqueName(spec.kind, taken) }));
  const own = new Map(all.map((row) => [row, specsOfRow(row.testCase, new Set(taken))]));
  const known = [...suite, ...[...own.values()].flat()];
  const judges = (suite.some(callsModel) ? suite : known).filter(callsModel).map(({ name }) => name);
  const name = chooseName(asked, all, judges);
  if (!known.some((spec) => spec.name === name)) {
    const hint = suggest(name, [...new Set(known.map((spec) => spec.name))]);
    throw new ProofmarkError("evaluator_unclear", `The evaluation has no evaluator "${name}"`, { hint });
  }
  const rows = all.filter(({ evaluator = name }) => evaluator === name);
  if (rows.length === 0) {
    throw new ProofmarkError("labels_missing", `The column "evaluator" never names ${name}`, { hint: "" });
  }
  const common = suite.find((spec) => spec.name === name);
  const specs = common
    ? [common]
    : rows.map((row) => own.get(row)?.find((spec) => spec.name === name) ?? refuseRow(row.testCase, name));
  for (const spec of specs) requireNoBaseline(spec);
  return { name, rows, specs, isPerRow: !common };
}

/** A row's own evaluators, with the names that a run would give them. */
function specsOfRow({ evaluators = [], at }: Case, taken: Set<string>): NamedSpec[] {
  return evaluators
    .map((entry) => parseCheckSpec(entry, at))
    .map((spec) => ({ ...spec, name: uniqueName(spec.name ?? spec.kind, taken) }));
}

function chooseName(asked: string | undefined, rows: LabelledRow[], judges: string[]): string {
  const labelled = rows.flatMap(({ evaluator }) => evaluator ?? []);
  const choices = [...new Set(asked !== undefined ? [asked] : labelled.length > 0 ? labelled : judges)];
  const [name] = choices;
  if (name === undefined) {
    const hint = "Name an evaluator with --evaluator; a label reaches a case's own judge through that case's id.";
    throw new ProofmarkError("evaluator_unclear", "Neither the evaluation nor a labelled case has a judge", { hint });
  }
  if (choices.length > 1) throw new ProofmarkError("evaluator_unclear", `The labels could be for ${listSome(choices)}`);
  return name;
}

function refuseRow({ id, at }: Case, name: string): never {
  const hint = "Give the row the id and input of a case that has it, or leave its label blank.";
  throw new ProofmarkError("evaluator_unclear", `Case ${id} has a label, and no check called ${name}`, { at, hint });
}

function requireNoBaseline(spec: NamedSpec): void {
  if (!traitsOf(spec).needs?.includes("baseline")) return;
  throw new ProofmarkError("invalid_value", `A labelled row has no baseline for ${spec.name} to compare with`, {
    at: spec.at,
    hint: "Calibrate it with against: expected, and put the other answer there.",
  });
}

export function callsModel(spec: CheckSpec): boolean {
  return (traitsOf(spec).cost ?? "pure") !== "pure";
}

function traitsOf({ declaration, params }: CheckSpec): Partial<Traits> {
  return declaration.traits?.(params) ?? {};
}

/** A model that is being tried also replaces the one that the evaluator pins. */
export function withModel(spec: NamedSpec, model: string | undefined): NamedSpec {
  if (model === undefined || !("model" in spec.declaration.params.shape)) return spec;
  return { ...spec, params: { ...spec.params, model }, columns: spec.columns.filter(([param]) => param !== "model") };
}

/** The spec as a row's `evaluators` would hold it. */
export function asEntry({ columns, at, asWritten, params, ...entry }: NamedSpec): object {
  const fromColumns = columns.map(([param, column]) => [param, { column }]);
  return { ...entry, params: { ...params, ...Object.fromEntries(fromColumns) } };
}

/** `undefined` unless the evaluator has one `min_score` for all rows. */
export function passMarkOf(specs: CheckSpec[]): JudgePassMark | undefined {
  const [mark, ...others] = specs.map(({ declaration, params, columns, not }) => {
    const minScore: unknown = declaration.params.shape.min_score?.parse(params.min_score);
    const perRow = columns.some(([param]) => param === "min_score");
    return typeof minScore === "number" && !perRow ? { minScore, negated: not === true } : undefined;
  });
  return others.every((other) => deepEqual(other, mark)) ? mark : undefined;
}
