import type { CandidateRecord, Classification, Reason, RunRecord } from "../core/model/run.ts";
import { addSpend, knownUsage, noSpend } from "../core/model/spend.ts";
import { formatNumber, listSome, plural } from "../core/util/text.ts";
import { describeDifference, statisticsSentences } from "./comparison.ts";
import { formatCount, formatEur } from "./format.ts";
import { CLI_WORDING, explainForCli } from "./remedies.ts";

export const HEADLINES: Record<Classification, string> = {
  pass: "every gate holds",
  regression: "a check or a threshold is not met",
  config_error: "the set-up needs fixing",
  harness_error: "the infrastructure failed; retry",
  inconclusive: "a drop can be neither confirmed nor ruled out",
};

/** For these reasons, the usual headline of the classification would mislead. */
const SPECIAL_HEADLINES: { classification: Classification; code: string; headline: string }[] = [
  { classification: "regression", code: "baseline_drop", headline: "worse than the baseline" },
  { classification: "harness_error", code: "interrupted", headline: "the run was cancelled before it finished" },
  {
    classification: "inconclusive",
    code: "baseline_reduced",
    headline: "a part of the baseline is no longer measured in the same way",
  },
  {
    classification: "inconclusive",
    code: "baseline_unverified",
    headline: "the baseline is from an earlier release, and must be accepted once more",
  },
  {
    classification: "inconclusive",
    code: "judge_follows_position",
    headline: "the judge's verdicts follow the order of the answers",
  },
];

/** What a verdict means, in a few words. */
export function headlineOf(
  { classification, reasons }: Pick<RunRecord, "classification" | "reasons">,
  headlines = HEADLINES,
): string {
  const special = SPECIAL_HEADLINES.find(
    (each) => each.classification === classification && reasons.some(({ code }) => code === each.code),
  );
  return special?.headline ?? headlines[classification];
}

/**
 * The last line of a run's output. Users' scripts search for it to learn the verdict, so its prefix must not change.
 * Kontinent is a hosted gateway (docs/gateway.md), but the line is the same with any gateway, or with none.
 */
export function resultLine({ suite, classification }: Pick<RunRecord, "suite" | "classification">): string {
  return `KONTINENT_EVAL_RESULT suite=${suite.replace(/[\s\p{Cc}]+/gu, "-")} classification=${classification}`;
}

export function reasonSentence(reason: Reason, { candidates }: RunRecord): string {
  const { code, candidate } = reason;
  const prefix = candidate !== undefined && candidates.length > 1 ? `${candidate}: ` : "";
  return `${prefix}${explainForCli(reason)} [${code}]`;
}

/** What is worth knowing besides the verdict: the winner, the spending, and how the run was unusual. */
export function remarks(record: RunRecord, wording = CLI_WORDING): string[] {
  return [
    ...statisticsSentences(record, wording),
    cheapestSentence(record),
    ...spendSentences(record),
    hostsSentence(record),
    narrowedSentence(record),
    ...record.notes,
  ].filter((sentence) => sentence !== undefined);
}

/** A name such as `anthropic/…` may lead to a gateway or to the provider, so the run says which it was. */
function hostsSentence({ provenance: { hosts = {} } }: RunRecord): string | undefined {
  const remote = Object.entries(hosts).filter(([, address]) => address.startsWith("http"));
  const byHost = Map.groupBy(remote, ([, address]) => URL.parse(address)?.host);
  const parts = Array.from(byHost, ([host, calls]) => `${host} for ${listSome(calls.map(([model]) => model))}`);
  return parts.length > 0 ? `Called ${parts.join("; ")}.` : undefined;
}

/** Names the cheapest candidate that passes. That matters only beside the model in production, so it needs a baseline. */
function cheapestSentence({ candidates, baseline }: RunRecord): string | undefined {
  const current = candidates.find(({ name }) => name === baseline);
  if (!current || candidates.length < 2) return undefined;
  const passing = candidates.filter(({ classification }) => classification === "pass");
  if (passing.length === 0) return "No candidate passes.";
  const cost = ({ summary }: CandidateRecord): number => summary.eurPerCase ?? Infinity;
  const cheapest = passing.reduce((best, each) =>
    cost(each) < cost(best) || (cost(each) === cost(best) && each === current) ? each : best,
  );
  if (cheapest.summary.eurPerCase === null) {
    return "No passing candidate has a known cost, so none is named the cheapest.";
  }
  const unpriced = passing.filter(({ summary }) => summary.eurPerCase === null).map(({ name }) => name);
  const caveat = unpriced.length > 0 ? ` The cost of ${listSome(unpriced)} is unknown.` : "";
  const lead = `Cheapest candidate that passes: ${cheapest.name}, at ${formatEur(cost(cheapest))} a case`;
  if (cheapest === current) return `${lead}. It is the current one.${caveat}`;
  const differences = `${costAgainst(cheapest, current)}; ${qualityAgainst(cheapest, current)}`;
  return `${lead}. Against ${current.name} (current): ${differences}.${caveat}`;
}

function costAgainst(candidate: CandidateRecord, current: CandidateRecord): string {
  const [cost, currentCost] = [candidate.summary.eurPerCase ?? 0, current.summary.eurPerCase];
  if (!currentCost) return `its cost is ${formatEur(currentCost)}`;
  return cost <= currentCost
    ? `${Math.round((1 - cost / currentCost) * 100)}% cheaper`
    : `${formatNumber(cost / currentCost)} times the cost`;
}

function qualityAgainst(candidate: CandidateRecord, current: CandidateRecord): string {
  const overall = ({ scores }: CandidateRecord): string => {
    const value = scores.find(({ name }) => name === "overall_score")?.value;
    return typeof value === "number" ? formatNumber(value) : "unknown";
  };
  const difference = candidate.comparison ? `, ${describeDifference(candidate.comparison)}` : "";
  return `overall score ${overall(candidate)} against ${overall(current)}${difference}`;
}

function spendSentences({ candidates }: RunRecord): string[] {
  return (["subject", "judge", "simulator"] as const).flatMap((role) => {
    const total = noSpend();
    for (const { spend } of candidates) addSpend(total, spend[role]);
    if (total.calls + total.cachedCalls === 0) return [];
    const usage = knownUsage(total);
    const tokens = usage
      ? `${formatCount(usage.inputTokens)} tokens in and ${formatCount(usage.outputTokens)} out`
      : "tokens unknown";
    const cached = total.cachedCalls > 0 ? `; the cache saved ${plural(total.cachedCalls, "call")}` : "";
    return [
      `${role[0]?.toUpperCase()}${role.slice(1)}: ${plural(total.calls, "call")}, ${tokens}, cost ${formatEur(total.eur)}${cached}.`,
    ];
  });
}

/** Says which part of the suite a run was limited to, as by a tag or a list of cases. */
export function narrowedSentence({ narrowed }: Pick<RunRecord, "narrowed">): string | undefined {
  if (!narrowed) return undefined;
  const { failed, ...lists } = narrowed;
  const parts = Object.entries(lists).flatMap(([what, values]) => (values ? [`${what} ${listSome(values)}`] : []));
  if (failed) parts.push(`the cases that did not pass in ${failed}`);
  return `Narrowed to ${parts.join("; ")}. The verdict covers these alone.`;
}
