import { ProofmarkError } from "../../core/errors.ts";
import { suggest } from "../../core/util/suggest.ts";
import type { MetricSpec } from "../../metrics/entry.ts";
import type { CheckUsage } from "./check-usage.ts";

/** What a metric or a threshold asks of the cases. */
type GateRequirements = Pick<MetricSpec, "name" | "tag" | "isGate" | "needs" | "at">;

interface RunShape {
  /** The tags of all rows, including the rows that a filter leaves out. */
  allTags: ReadonlySet<string>;
  /** Absent when recorded rows decide the number of trials. */
  trials?: number;
  /** True if a filter leaves out some cases. */
  isFiltered: boolean;
}

/**
 * Throws for a gate that would have nothing to measure. In a filtered run that is no error, because the filter may
 * have left out the gate's cases: the names of such gates are returned, and the verdict sets them aside.
 */
export function requireGateData(usage: CheckUsage, { allTags, trials, isFiltered }: RunShape): Set<string> {
  const { thresholds, metrics, regressions } = usage.gates;
  const onChecks = [...thresholds.keys()].map(
    (name): GateRequirements => ({ name, isGate: true, needs: { evaluator: name } }),
  );
  const filteredOut = new Set<string>();
  for (const gate of [...onChecks, ...metrics, ...regressions]) {
    const { name, tag, needs = {}, at } = gate;
    if (needs.trials && trials !== undefined && trials < needs.trials) {
      const reason = `${name} needs ${needs.trials} trials, and the run has ${trials}`;
      throw new ProofmarkError("too_few_trials", reason, { at });
    }
    if (!gate.isGate) continue;
    if (tag !== undefined) requireTag(gate, tag, [...allTags]);
    const missing = describeMissingData(gate, usage);
    if (missing && isFiltered) filteredOut.add(name);
    else if (missing) throw new ProofmarkError("gate_without_data", `${name} ${missing}`, { at });
  }
  return filteredOut;
}

function requireTag({ name, at }: GateRequirements, tag: string, tags: string[]): void {
  const refuse = (problem: string, hint?: string): never => {
    throw new ProofmarkError("gate_without_data", `${name} counts the tag "${tag}", ${problem}`, { at, hint });
  };
  if (!tags.includes(tag)) refuse("which no case has", tags.length > 0 ? suggest(tag, tags) : undefined);
  const otherSpelling = tags.find((each) => each !== tag && each.toLowerCase() === tag.toLowerCase());
  if (otherSpelling) refuse(`and would leave out the cases tagged "${otherSpelling}"`, "Spell the tag one way.");
}

function describeMissingData({ name, tag, needs = {} }: GateRequirements, usage: CheckUsage): string | undefined {
  const { evaluator, judge, latency } = needs;
  if (evaluator !== undefined && !usage.names.has(evaluator) && !usage.hasAssertions) {
    if (evaluator === name) return "has a threshold, and applies to no case";
    return `reads "${evaluator}", which no case runs. ${suggest(evaluator, [...usage.names])}`;
  }
  if (tag !== undefined && !usage.tags.has(tag)) return `counts the tag "${tag}", and no case with it runs`;
  if (judge && usage.judges.size === 0) return "needs a judge, and no case has one";
  return latency && !usage.hasLatency ? "needs latency_ms, and no recorded output has one" : undefined;
}
