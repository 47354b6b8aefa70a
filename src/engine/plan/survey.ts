import { createHash } from "node:crypto";
import { ProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import { suggest } from "../../core/util/nearest.ts";
import type { Traits } from "../../evaluators/define.ts";
import type { MetricSpec } from "../../metrics/entry.ts";
import { comparesCase, coversGrade, type Gates, gatesOf } from "../verdict/gates.ts";
import { type Checklist, caseForStep, type Step } from "./checklist.ts";
import { cellOf } from "./columns.ts";
import type { KnownTools } from "./known-tools.ts";

type Needy = Pick<MetricSpec, "name" | "tag" | "gates" | "needs" | "at">;

/** Reads every case before any call, to find what would check nothing and to learn what the checks need. */
export class Survey {
  readonly gates: Gates;
  readonly needs = new Set<Traits["needs"][number]>();
  /** The names of the checks that call a judge. */
  readonly judges = new Set<string>();
  /** Of the checks that rows bring or fill in. */
  readonly rowChecks = createHash("sha256");
  private readonly names = new Set<string>();
  private readonly tags = new Set<string>();
  /** Also of the rows that a filter leaves out. */
  private readonly allTags = new Set<string>();
  private readonly missingColumns: Map<string, Case["at"]>;
  private readonly otherColumns = new Set<string>();
  private lastSteps: Step[] | undefined;
  private hasLatency = false;

  constructor(
    checklist: Checklist,
    metrics: MetricSpec[],
    private readonly tools: KnownTools,
    private readonly recorded: boolean,
  ) {
    const thresholds = checklist.suite.flatMap(({ name, spec }) =>
      spec.threshold === undefined ? [] : [[name, spec.threshold] as const],
    );
    this.gates = { ...gatesOf(metrics, new Map(thresholds)), knownTools: tools.names };
    for (const { needs, at } of metrics) tools.addCheck(needs?.tools ?? [], at);
    this.missingColumns = new Map(
      checklist.suite.flatMap(({ spec }) => spec.columns.map(([, column]) => [column, spec.at])),
    );
  }

  /** For every row, selected or not. */
  noteRow(testCase: Case): void {
    for (const tag of testCase.tags) this.allTags.add(tag);
    if (this.recorded) this.tools.addRecording(testCase);
    if (this.missingColumns.size === 0) return;
    for (const column of this.missingColumns.keys()) {
      if (cellOf(testCase, column) !== undefined) this.missingColumns.delete(column);
    }
    if (this.otherColumns.size < 100) for (const name of Object.keys(testCase.vars)) this.otherColumns.add(name);
  }

  add(testCase: Case, steps: Step[], recorded: boolean): void {
    const { id, tags, output } = testCase;
    if (steps.length === 0) throw new ProofmarkError("no_checks", `Case ${id} has no check`);
    // The Agent Skills format lists a row's checks as sentences, which only a parameter from the row could bring in.
    if (Array.isArray(testCase.vars.assertions) && steps.every(({ fromRow }) => fromRow === undefined)) {
      const hint = 'Give them to a judge, as in { kind: rubric, params: { criteria: "{{ assertions }}" } }.';
      throw new ProofmarkError("foreign_checks", `Case ${id} has "assertions" that no check reads`, { hint });
    }
    if (steps !== this.lastSteps) for (const step of steps) this.learn(step);
    this.lastSteps = steps;
    for (const tag of tags) this.tags.add(tag);
    this.hasLatency ||= !recorded || output?.latencyMs !== undefined;
    for (const step of steps) {
      const seen = caseForStep(testCase, step);
      step.check.accept(seen);
      if (step.check.tools)
        this.tools.addCheck(step.check.tools(seen), step.check.spec.at, recorded ? testCase : undefined);
      if (step.check.unmarked) this.requireMark(step, testCase, steps);
      if (recorded && step.check.needs.includes("latency") && output?.latencyMs === undefined && !output?.error) {
        throw new ProofmarkError("gate_without_data", `${step.name} needs latency_ms, and case ${id} has none`);
      }
    }
  }

  requireColumns(): void {
    for (const [column, at] of this.missingColumns) {
      const hint = suggest(column, ["input", "expected", ...this.otherColumns]);
      throw new ProofmarkError("unknown_column", `No row has the column "${column}"`, { at, hint });
    }
  }

  /**
   * After a whole pass. `trials` is absent when recorded rows decide it. In a `partial` run, a gate whose cases were
   * all filtered out is set aside; anywhere else, a gate with nothing to measure is an error.
   */
  requireData(trials: number | undefined, partial: boolean): void {
    this.tools.requireVisible();
    const thresholds = [...this.gates.thresholds.keys()].map(
      (name): Needy => ({ name, gates: true, needs: { evaluator: name } }),
    );
    for (const gate of [...thresholds, ...this.gates.metrics, ...this.gates.regressions]) {
      const { name, tag, needs = {}, at } = gate;
      if (needs.trials && trials !== undefined && trials < needs.trials) {
        const reason = `${name} needs ${needs.trials} trials, and the run has ${trials}`;
        throw new ProofmarkError("too_few_trials", reason, { at });
      }
      if (!gate.gates) continue;
      if (tag !== undefined) this.requireTag(gate, tag);
      if (needs.cost) this.needs.add("cost");
      const lack = this.lackOf(gate);
      if (lack && partial) this.gates.filteredOut.add(name);
      else if (lack) throw new ProofmarkError("gate_without_data", `${name} ${lack}`, { at });
    }
  }

  private requireTag({ name, at }: Needy, tag: string): void {
    const tags = [...this.allTags];
    const refuse = (lack: string, hint?: string): never => {
      throw new ProofmarkError("gate_without_data", `${name} counts the tag "${tag}", ${lack}`, { at, hint });
    };
    if (!this.allTags.has(tag)) refuse("which no case has", tags.length > 0 ? suggest(tag, tags) : undefined);
    const twin = tags.find((each) => each !== tag && each.toLowerCase() === tag.toLowerCase());
    if (twin) refuse(`and would leave out the cases tagged "${twin}"`, "Spell the tag one way.");
  }

  private lackOf({ name, tag, needs: { evaluator, judge, latency } = {} }: Needy): string | undefined {
    if (evaluator !== undefined && !this.names.has(evaluator) && !this.names.has("assert")) {
      if (evaluator === name) return "has a threshold, and applies to no case";
      return `reads "${evaluator}", which no case runs. ${suggest(evaluator, [...this.names])}`;
    }
    if (tag !== undefined && !this.tags.has(tag)) return `counts the tag "${tag}", and no case with it runs`;
    if (judge && this.judges.size === 0) return "needs a judge, and no case has one";
    return latency && !this.hasLatency ? "needs latency_ms, and no recorded output has one" : undefined;
  }

  private learn({ name, check, fromRow }: Step): void {
    this.names.add(name);
    for (const need of check.needs) this.needs.add(need);
    if (check.cost === "judge") this.judges.add(name);
    if (fromRow !== undefined) this.rowChecks.update(check.hash());
    const { threshold, at } = check.spec;
    if (threshold === undefined) return;
    if ((this.gates.thresholds.get(name) ?? threshold) !== threshold) {
      throw new ProofmarkError("duplicate_name", `Rows give ${name} different thresholds`, { at });
    }
    this.gates.thresholds.set(name, threshold);
  }

  private requireMark({ name, check }: Step, { tags, mustPass }: Case, steps: Step[]): void {
    const { at, fail_hard } = check.spec;
    if (fail_hard || (mustPass && steps.every((step) => step.check.unmarked))) {
      const hint = "Give it params.min.";
      throw new ProofmarkError("no_pass_mark", `${name} must pass, but has no pass mark`, { at, hint });
    }
    if (comparesCase(this.gates, tags)) return;
    if (coversGrade(this.gates, { name, source: check.source }, tags)) return;
    throw new ProofmarkError("no_pass_mark", `${name} gives a grade, and nothing says which grade is too low`, { at });
  }
}
