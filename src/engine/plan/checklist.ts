import { locate } from "../../core/config/yaml.ts";
import { ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { Pace } from "../../core/util/pace.ts";
import { type Check, prepareCheck } from "../../evaluators/check.ts";
import type { EvaluatorSetup } from "../../evaluators/define.ts";
import { type CheckSpec, dependsOnRow, parseEntry } from "../../evaluators/entry.ts";
import { RowTemplates } from "../../evaluators/row-template.ts";
import { paramsFromRow } from "./columns.ts";

/** One check as one case runs it. */
export interface Step {
  check: Check;
  name: string;
  /** Scores that turn alone, against that turn's own input and expected value. */
  turn?: number;
  /** What the row decides about the check, if anything: it counts in the row's hash. */
  fromRow?: unknown;
}

interface Listed {
  spec: CheckSpec;
  name: string;
  /** Absent when parameters come from the row. */
  check?: Check;
}

const COST_ORDER = { pure: 0, classifier: 1, judge: 2 };

/** Rows tend to repeat a few checks; the limit keeps memory flat when they don't. */
const REMEMBERED_CHECKS = 2000;

/** Says which checks each case runs: the suite's, the row's own, and those of its turns. */
export class Checklist {
  private readonly prepared = new Map<unknown, Promise<Check>>();
  private readonly common: Step[] | undefined;
  private readonly templates: RowTemplates;

  private constructor(
    readonly suite: Listed[],
    private readonly setup: EvaluatorSetup,
    private readonly reserved: string[],
  ) {
    this.templates = new RowTemplates(setup.trusted);
    const fixed = suite.flatMap(({ check, name }) => (check ? [{ check, name }] : []));
    this.common = fixed.length === suite.length ? cheapestFirst(fixed) : undefined;
  }

  /** `reserved` holds the metrics' names, which share a namespace with the evaluators'. */
  static async create(specs: CheckSpec[], setup: EvaluatorSetup, reserved: string[]): Promise<Checklist> {
    const taken = new Set(reserved);
    for (const { name, at } of specs) {
      if (name === undefined) continue;
      if (taken.has(name)) throw new ProofmarkError("duplicate_name", `The name "${name}" is taken`, { at });
      taken.add(name);
    }
    const suite: Listed[] = [];
    const pace = new Pace();
    for (const written of specs) {
      if (pace.due) await pace.pause();
      const spec = await withFileTemplates(written, setup);
      const check = dependsOnRow(spec) ? undefined : await prepareCheck(spec, setup);
      suite.push({ spec, check, name: spec.name ?? claim(spec.kind, taken) });
    }
    return new Checklist(suite, setup, [...taken]);
  }

  /** Cheapest first. Synchronous for a row that changes nothing about the suite's checks. */
  stepsFor(testCase: Case): Step[] | Promise<Step[]> {
    return this.common && !testCase.evaluators?.length && !testCase.turns ? this.common : this.assemble(testCase);
  }

  private async assemble(testCase: Case): Promise<Step[]> {
    const steps: Step[] = [];
    const pace = this.setup.trusted ? undefined : new Pace();
    for (const { spec, name, check } of this.suite) {
      if (!check && pace?.due) await pace.pause();
      const fromRow = check ? undefined : await paramsFromRow(spec, testCase, this.templates);
      if (check) steps.push({ check, name });
      else if (fromRow) steps.push({ check: await this.withRow(name, spec, fromRow, testCase), name, fromRow });
    }
    const taken = new Set(this.reserved);
    const own = [testCase, ...(testCase.turns ?? [])];
    for (const [position, { evaluators = [] }] of own.entries()) {
      for (const [index, entry] of evaluators.entries()) {
        if (pace?.due) await pace.pause();
        const row = position ? caseForStep(testCase, { turn: position - 1 }) : testCase;
        const check = await this.ownCheck(entry, locate(evaluators, index) ?? testCase.at, row);
        if (!check) continue;
        const name = claim(
          check.spec.name ?? (position ? `${check.spec.kind}[turn ${position}]` : check.spec.kind),
          taken,
        );
        steps.push({ check, name, turn: position ? position - 1 : undefined, fromRow: check.hash() });
      }
    }
    return cheapestFirst(withExpectedTurns(steps, testCase, taken));
  }

  private withRow(name: string, spec: CheckSpec, fromRow: object, { at }: Case): Promise<Check> {
    const prepare = (): Promise<Check> => prepareCheck({ ...spec, at: at ?? spec.at }, this.setup, fromRow);
    return this.remember(`${name}\0${toJson(fromRow)}`, prepare);
  }

  private async ownCheck(entry: unknown, at: Case["at"], testCase: Case): Promise<Check | undefined> {
    // An entry made in TypeScript can hold closures, which only their identity tells apart.
    const { declaration, params } = Object(entry);
    const isCode =
      declaration ||
      Object.values(params ?? {}).some((value) => typeof value === "function" || value instanceof RegExp);
    const key = isCode ? entry : toJson(entry);
    const known = this.prepared.get(key);
    if (known) return known;
    const spec = await withFileTemplates(parseEntry(entry, at), this.setup);
    if (!dependsOnRow(spec)) return this.remember(key, () => prepareCheck(spec, this.setup));
    const fromRow = await paramsFromRow(spec, testCase, this.templates);
    return fromRow && prepareCheck(spec, this.setup, fromRow);
  }

  private remember(key: unknown, prepare: () => Promise<Check>): Promise<Check> {
    if (this.prepared.size >= REMEMBERED_CHECKS) this.prepared.clear();
    const check = this.prepared.get(key) ?? prepare();
    this.prepared.set(key, check);
    return check;
  }
}

async function withFileTemplates(spec: CheckSpec, setup: EvaluatorSetup): Promise<CheckSpec> {
  try {
    const params = await spec.declaration.inlineTemplates?.(spec.params, setup);
    return params ? { ...spec, params } : spec;
  } catch (error) {
    throw toProofmarkError(error).locatedAt(spec.at);
  }
}

/** A turn with `expected` and no checks of its own gets those of the case that read `expected`. */
function withExpectedTurns(steps: Step[], { id, at, expected, turns = [] }: Case, taken: Set<string>): Step[] {
  const bare = [...turns.keys()].filter(
    (turn) => turns[turn]?.expected !== undefined && !turns[turn].evaluators?.length,
  );
  if (bare.length === 0) return steps;
  const readers = steps.filter(({ check, turn }) => turn === undefined && check.needs.includes("expected"));
  if (readers.length === 0) {
    const hint = "Give that turn evaluators, or add a check that reads expected, such as contains with no value.";
    throw new ProofmarkError("no_checks", `A turn of case ${id} has an "expected" that no check reads`, { at, hint });
  }
  const ofTurns = bare.flatMap((turn) =>
    readers.map((step) => ({ ...step, turn, name: claim(`${step.name}[turn ${turn + 1}]`, taken) })),
  );
  return [...steps.filter((step) => expected !== undefined || !readers.includes(step)), ...ofTurns];
}

/** The case as a step sees it. */
export function caseForStep(testCase: Case, { turn }: Pick<Step, "turn">): Case {
  const scripted = turn === undefined ? undefined : testCase.turns?.[turn];
  return scripted ? { ...testCase, input: scripted.input, expected: scripted.expected, turns: undefined } : testCase;
}

function cheapestFirst(steps: Step[]): Step[] {
  return steps.sort((a, b) => COST_ORDER[a.check.cost] - COST_ORDER[b.check.cost]);
}

/** `contains`, then `contains_2`, and so on. */
export function claim(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let count = 2; taken.has(name); count++) name = `${wanted}_${count}`;
  taken.add(name);
  return name;
}
