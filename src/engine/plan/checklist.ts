import type { Scope } from "../../core/config/scope.ts";
import { isRecord } from "../../core/config/validate.ts";
import { locate, spellingsIn } from "../../core/config/yaml.ts";
import { ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import { hasUserCode } from "../../core/user-code/case-context.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { uniqueName } from "../../core/util/unique-name.ts";
import type { Check, prepareCheck } from "../../evaluators/check.ts";
import type { EvaluatorSetup } from "../../evaluators/define.ts";
import { type CheckSpec, dependsOnRow, parseCheckSpec } from "../../evaluators/entry.ts";
import { RowTemplates } from "../../evaluators/row-template.ts";
import { loadSourceReader } from "./check-hash.ts";
import { paramsFromRow } from "./columns.ts";

/** A check as it applies to one case. */
export interface CaseCheck {
  check: Check;
  /** Names its Score. It is unique within the case. */
  name: string;
  /** The index of the one turn that it scores, against that turn's own input and expected value. */
  turn?: number;
  /**
   * What the row decides about the check, which goes into the row's hash. For one of the suite's checks, it is the
   * parameters that the row fills in. For a check that the row lists itself, it is that check's hash, a string.
   */
  fromRow?: unknown;
}

/** One entry of the evaluation's `evaluators`. */
interface SuiteCheck {
  spec: CheckSpec;
  name: string;
  /** Absent when its parameters come from each row, so that it cannot be prepared ahead. */
  check?: Check;
}

export type PrepareCheck = typeof prepareCheck;

const COST_ORDER = { pure: 0, classifier: 1, judge: 2 };

/** Rows tend to repeat a few checks, so prepared ones are cached. The limit keeps memory flat when rows don't. */
const MAX_CACHED_CHECKS = 2000;

/** Says which checks each case runs: the suite's, the row's own, and those of its turns. */
export class Checklist {
  private readonly prepared = new Map<unknown, Promise<Check>>();
  /** The checks of a case that has none of its own. Absent if some suite check depends on the row. */
  private readonly common: CaseCheck[] | undefined;
  private readonly templates: RowTemplates;

  private constructor(
    /** The suite's own checks, without those that rows list. */
    readonly suite: SuiteCheck[],
    private readonly setup: EvaluatorSetup,
    private readonly prepare: PrepareCheck,
    private readonly reserved: string[],
  ) {
    this.templates = new RowTemplates(setup.trusted);
    const fixed = suite.flatMap(({ check, name }) => (check ? [{ check, name }] : []));
    this.common = fixed.length === suite.length ? cheapestFirst(fixed) : undefined;
  }

  /** `reserved` holds the names of the metrics, which no check may take. */
  static async create(
    specs: CheckSpec[],
    setup: EvaluatorSetup,
    reserved: string[],
    prepare: PrepareCheck,
  ): Promise<Checklist> {
    const taken = new Set(reserved);
    for (const { name, at } of specs) {
      if (name === undefined) continue;
      if (taken.has(name)) throw new ProofmarkError("duplicate_name", `The name "${name}" is taken`, { at });
      taken.add(name);
    }
    const suite: SuiteCheck[] = [];
    for (const written of specs) {
      const spec = await withFileTemplates(written, setup);
      const check = dependsOnRow(spec) ? undefined : await prepare(spec, setup);
      suite.push({ spec, check, name: spec.name ?? uniqueName(spec.kind, taken) });
    }
    if (hasUserCode()) await loadSourceReader();
    return new Checklist(suite, setup, prepare, [...taken]);
  }

  /** The checks of one case, cheapest first. For speed, it is synchronous if the row adds nothing to the suite's checks. */
  checksFor(testCase: Case): CaseCheck[] | Promise<CaseCheck[]> {
    return this.common && !testCase.evaluators?.length && !testCase.turns ? this.common : this.assemble(testCase);
  }

  private async assemble(testCase: Case): Promise<CaseCheck[]> {
    const checks: CaseCheck[] = [];
    for (const { spec, name, check } of this.suite) {
      const fromRow = check ? undefined : await paramsFromRow(spec, testCase, this.templates);
      if (check) checks.push({ check, name });
      else if (fromRow) checks.push({ check: await this.prepareWithRow(name, spec, fromRow, testCase), name, fromRow });
    }
    const taken = new Set(this.reserved);
    for (const { entries, turn } of rowEvaluatorEntries(testCase)) {
      for (const [index, entry] of entries.entries()) {
        const row = caseSeenBy({ turn }, testCase);
        const check = await this.prepareRowCheck(entry, locate(entries, index) ?? testCase.at, row);
        if (!check) continue;
        const { kind, name = turn === undefined ? kind : nameInTurn(kind, turn) } = check.spec;
        checks.push({ check, name: uniqueName(name, taken), turn, fromRow: check.hash() });
      }
    }
    return cheapestFirst(withExpectedTurns(checks, testCase, taken));
  }

  private prepareWithRow(name: string, spec: CheckSpec, fromRow: object, { at }: Case): Promise<Check> {
    const prepare = (): Promise<Check> => this.prepare({ ...spec, at: at ?? spec.at }, this.setup, fromRow);
    return this.cached(`${name}\0${toJson(fromRow)}${Object.values(fromRow).map(spellingsIn)}`, prepare);
  }

  private async prepareRowCheck(entry: unknown, at: Case["at"], testCase: Case): Promise<Check | undefined> {
    // `1.10` and `1.1` are the same JSON, but not the same text to look for.
    const key = holdsCode(entry) ? entry : toJson(entry) + spellingsIn(entry);
    const known = this.prepared.get(key);
    if (known) return known;
    const spec = await withFileTemplates(parseCheckSpec(entry, at), this.setup);
    if (!dependsOnRow(spec)) return this.cached(key, () => this.prepare(spec, this.setup));
    const fromRow = await paramsFromRow(spec, testCase, this.templates);
    return fromRow && this.prepare(spec, this.setup, fromRow);
  }

  private cached(key: unknown, prepare: () => Promise<Check>): Promise<Check> {
    if (this.prepared.size >= MAX_CACHED_CHECKS) this.prepared.clear();
    const check = this.prepared.get(key) ?? prepare();
    this.prepared.set(key, check);
    return check;
  }
}

/** The `evaluators` that a row lists, as written: first its own, and then those of each turn. */
export function rowEvaluatorEntries({ evaluators = [], turns = [] }: Case): { entries: unknown[]; turn?: number }[] {
  return [{ entries: evaluators }, ...turns.map(({ evaluators: entries = [] }, turn) => ({ entries, turn }))];
}

/** An entry that was made in TypeScript can hold closures. Its JSON does not tell those apart, but its identity does. */
function holdsCode(entry: unknown): boolean {
  if (!isRecord(entry)) return false;
  const params = Object.values(entry.params ?? {});
  return Boolean(entry.declaration) || params.some((value) => typeof value === "function" || value instanceof RegExp);
}

/** Where a parameter names a file that holds a template, puts the template in its place, so that rows can fill it. */
async function withFileTemplates(spec: CheckSpec, scope: Scope): Promise<CheckSpec> {
  try {
    const params = await spec.declaration.inlineTemplates?.(spec.params, scope);
    return params ? { ...spec, params } : spec;
  } catch (error) {
    throw toProofmarkError(error).locatedAt(spec.at);
  }
}

/** A turn that has an `expected` value and no checks of its own gets each of the case's checks that reads `expected`. */
function withExpectedTurns(
  checks: CaseCheck[],
  { id, at, expected, turns = [] }: Case,
  taken: Set<string>,
): CaseCheck[] {
  const uncheckedTurns = [...turns.keys()].filter(
    (turn) => turns[turn]?.expected !== undefined && !turns[turn].evaluators?.length,
  );
  if (uncheckedTurns.length === 0) return checks;
  const readers = checks.filter(({ check, turn }) => turn === undefined && check.needs.includes("expected"));
  if (readers.length === 0) {
    const hint = "Give that turn evaluators, or add a check that reads expected, such as contains with no value.";
    throw new ProofmarkError("no_checks", `A turn of case ${id} has an "expected" that no check reads`, { at, hint });
  }
  const ofTurns = uncheckedTurns.flatMap((turn) =>
    readers.map((each) => ({ ...each, turn, name: uniqueName(nameInTurn(each.name, turn), taken) })),
  );
  return [...checks.filter((each) => expected !== undefined || !readers.includes(each)), ...ofTurns];
}

/** People count turns from 1. */
function nameInTurn(name: string, turn: number): string {
  return `${name}[turn ${turn + 1}]`;
}

/** The case as a check sees it. A check of one turn sees only that turn's input and expected value. */
export function caseSeenBy({ turn }: Pick<CaseCheck, "turn">, testCase: Case): Case {
  const scripted = turn === undefined ? undefined : testCase.turns?.[turn];
  if (!scripted) return testCase;
  const { input, expected, expectedValue } = scripted;
  return { ...testCase, input, expected, expectedValue, expectedList: undefined, turns: undefined };
}

function cheapestFirst(checks: CaseCheck[]): CaseCheck[] {
  return checks.sort((a, b) => COST_ORDER[a.check.cost] - COST_ORDER[b.check.cost]);
}
