import { createHash, type Hash } from "node:crypto";
import { ProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import type { Traits } from "../../evaluators/define.ts";
import type { MetricSpec } from "../../metrics/entry.ts";
import { coversGrade, type Gates, gatesOf, hasRegressionGateFor } from "../verdict/gates.ts";
import { type CaseCheck, type Checklist, caseSeenBy } from "./checklist.ts";
import type { KnownTools } from "./known-tools.ts";

/** Which checks the cases of a run use, and what they need. Rows bring checks too, so this is known only after a scan. */
export interface CheckUsage {
  /** The evaluation's gates, with the thresholds that rows set on their own checks. */
  readonly gates: Gates;
  readonly names: ReadonlySet<string>;
  /** The names of the checks that call a judge. */
  readonly judges: ReadonlySet<string>;
  /** What the checks need besides the answer. It also holds `cost` if a gate needs that. */
  readonly needs: ReadonlySet<Traits["needs"][number]>;
  /** A running hash of the checks that rows bring, or fill in the parameters of. */
  readonly rowChecks: Hash;
  /** True if some check gives assertions, whose names are not known until they run. */
  readonly hasAssertions: boolean;
  /** The tags of the cases that run. */
  readonly tags: ReadonlySet<string>;
  /** True if some case that runs will have a latency. */
  readonly hasLatency: boolean;
}

/** Collects the CheckUsage of a dataset, and refuses each case whose checks could never fail it. */
export class CheckUsageCollector implements CheckUsage {
  readonly gates: Gates;
  readonly names = new Set<string>();
  readonly judges = new Set<string>();
  readonly needs = new Set<Traits["needs"][number]>();
  readonly rowChecks = createHash("sha256");
  readonly tags = new Set<string>();
  hasAssertions = false;
  hasLatency = false;
  private previousChecks: CaseCheck[] | undefined;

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
    for (const { needs, isGate, at } of metrics) {
      tools.addCheck(needs?.tools ?? [], at);
      if (isGate && needs?.cost) this.needs.add("cost");
    }
  }

  add(testCase: Case, checks: CaseCheck[]): void {
    const { id, tags, output } = testCase;
    if (checks.length === 0) throw new ProofmarkError("no_checks", `Case ${id} has no check`);
    // The Agent Skills format lists a row's checks as sentences. They count only if a check takes them as a parameter.
    if (Array.isArray(testCase.vars.assertions) && checks.every(({ fromRow }) => fromRow === undefined)) {
      const hint = 'Give them to a judge, as in { kind: rubric, params: { criteria: "{{ assertions }}" } }.';
      throw new ProofmarkError("foreign_checks", `Case ${id} has "assertions" that no check reads`, { hint });
    }
    // Most cases share one array of checks, which needs to be noted only once.
    if (checks !== this.previousChecks) for (const each of checks) this.noteCheck(each);
    this.previousChecks = checks;
    for (const tag of tags) this.tags.add(tag);
    this.hasLatency ||= !this.recorded || output?.latencyMs !== undefined;

    for (const caseCheck of checks) {
      const { check, name } = caseCheck;
      const seen = caseSeenBy(caseCheck, testCase);
      check.validateCase(seen);
      if (check.tools) this.tools.addCheck(check.tools(seen), check.spec.at, this.recorded ? testCase : undefined);
      if (check.hasNoPassMark) this.requireGradeCanFail(caseCheck, testCase, checks);
      if (this.recorded && check.needs.includes("latency") && output?.latencyMs === undefined && !output?.error) {
        throw new ProofmarkError("gate_without_data", `${name} needs latency_ms, and case ${id} has none`);
      }
    }
  }

  private noteCheck({ name, check, fromRow }: CaseCheck): void {
    this.names.add(name);
    for (const need of check.needs) this.needs.add(need);
    if (check.cost === "judge") this.judges.add(name);
    this.hasAssertions ||= check.source === "ASSERTION";
    if (fromRow !== undefined) this.rowChecks.update(check.hash());
    const { threshold, at } = check.spec;
    if (threshold === undefined) return;
    if ((this.gates.thresholds.get(name) ?? threshold) !== threshold) {
      throw new ProofmarkError("duplicate_name", `Rows give ${name} different thresholds`, { at });
    }
    this.gates.thresholds.set(name, threshold);
  }

  /** A grade with no pass mark fails no case, so some gate must look at it. */
  private requireGradeCanFail({ name, check }: CaseCheck, { tags, mustPass }: Case, all: CaseCheck[]): void {
    const { at, fail_hard } = check.spec;
    if (fail_hard || (mustPass && all.every((each) => each.check.hasNoPassMark))) {
      const hint = "Give it params.min.";
      throw new ProofmarkError("no_pass_mark", `${name} must pass, but has no pass mark`, { at, hint });
    }
    if (hasRegressionGateFor(this.gates, tags) || coversGrade(this.gates, { name, source: check.source }, tags)) return;
    throw new ProofmarkError("no_pass_mark", `${name} gives a grade, and nothing says which grade is too low`, { at });
  }
}
