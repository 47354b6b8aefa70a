import { knownUsage, type Spend } from "../core/model/spend.ts";
import { explain, type RemedyWording } from "../core/remedy.ts";
import { plural } from "../core/util/text.ts";
import { formatCount, formatDuration, formatEur } from "../reports/format.ts";
import { markdownQuote, markdownTable, markdownText } from "../reports/markdown.ts";
import { CLI_WORDING } from "../reports/remedies.ts";
import { excerpt, sanitizeLine } from "../reports/sanitize.ts";
import { HEADLINES, headlineOf } from "../reports/sentences.ts";
import { type Rows, withoutEmptyColumns } from "../reports/table.ts";
import { paint, terminalTable } from "../reports/terminal.ts";
import type { ExplorationSummary, FindingSummary } from "./summary.ts";

export const VERDICTS = {
  ...HEADLINES,
  pass: "every behaviour was tested, and no fault was found",
  regression: "the subject has faults",
  inconclusive: "no fault is confirmed, and not everything was settled",
};

/** The report for a terminal, with the verdict and then `footer` last. Dismissed failures are only counted here. */
export function renderTerminal(summary: ExplorationSummary, footer: string): string {
  const { classification, behaviours, findings, notCovered, reasons } = summary;
  const dismissed = findings.filter(({ state }) => state === "dismissed");
  const passed = classification === "pass";
  const banner = `${passed ? "PASS  " : `FAIL  ${classification}: `}${headlineOf(summary, VERDICTS)}`;
  const list = (sentences: string[]): string => sentences.map((each) => `  - ${sanitizeLine(each, 1000)}`).join("\n");
  const blocks = [
    `${paint.bold(sanitizeLine(summary.intent))}  ${paint.dim(describeSize(summary))}`,
    ...findings.filter((finding) => !dismissed.includes(finding)).map(terminalFinding),
    behaviours.length > 0 && terminalTable(behaviourRows(summary)),
    dismissed.length > 0 && `${plural(dismissed.length, "failure")} dismissed in review as a bad test: see the report.`,
    notCovered.length > 0 && `Not covered\n${list(notCovered)}`,
    terminalTable(costRows(summary)),
    [
      (passed ? paint.green : paint.red)(paint.bold(banner)),
      list(describeReasons(reasons, CLI_WORDING)),
      sanitizeLine(footer, 1000),
    ]
      .filter(Boolean)
      .join("\n"),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function terminalFinding(finding: FindingSummary): string {
  const lines = [...finding.lines, ["because", finding.objection] as const].map(
    ([speaker, text]) => `    ${paint.dim(speaker.padEnd(11))} ${excerpt(text)}`,
  );
  return [
    `${paint.red("✗")} ${paint.bold(sanitizeLine(finding.rule))}`,
    `  ${describeFinding(finding)}`,
    ...lines,
  ].join("\n");
}

/** With a front end's `wording`, each reason is followed by its remedy. */
export function renderMarkdown(summary: ExplorationSummary, wording?: RemedyWording): string {
  const { classification, behaviours, notCovered, reasons } = summary;
  const passed = classification === "pass";
  const list = (sentences: string[]): string => sentences.map((each) => `- ${markdownText(each)}`).join("\n");
  const section = (title: string, blocks: string[]): string[] => (blocks[0] ? [`### ${title}`, ...blocks] : []);
  const { findings = [], dismissed = [] } = Object.groupBy(summary.findings, ({ state }) =>
    state === "dismissed" ? "dismissed" : "findings",
  );
  const blocks = [
    `## ${passed ? "✅" : "❌"} ${markdownText(summary.intent)}: ${classification}`,
    `**${passed ? "Pass" : "Fail"}**: ${headlineOf(summary, VERDICTS)}. ${describeSize(summary)}. A model wrote the rules and cases.`,
    list(describeReasons(reasons, wording)),
    ...section("Behaviours", behaviours.length > 0 ? [markdownTable(behaviourRows(summary))] : []),
    ...section("Findings", findings.flatMap(markdownFinding)),
    ...section("Dismissed as bad tests", dismissed.flatMap(markdownFinding)),
    ...section("Not covered", [list(notCovered)]),
    ...section("Cost", [markdownTable(costRows(summary))]),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function markdownFinding(finding: FindingSummary): string[] {
  const quoted = [...finding.lines, ["because", finding.objection], ["the explorer's opinion", finding.review]];
  return [
    `#### ${markdownText(finding.rule)}`,
    describeFinding(finding),
    ...quoted.flatMap(([label, text]) => (text === undefined ? [] : `**${label}**\n${markdownQuote(text)}`)),
  ];
}

function describeReasons(reasons: ExplorationSummary["reasons"], wording?: RemedyWording): string[] {
  return reasons.map((reason) => `${wording ? explain(reason, wording) : reason.message} [${reason.code}]`);
}

/** The size of an exploration in one line: its cases, rounds, calls and duration. */
export function describeSize({ behaviours, rounds, calls, durationMs }: ExplorationSummary): string {
  const cases = behaviours.reduce((sum, { written }) => sum + written, 0);
  return [plural(cases, "case"), plural(rounds, "round"), plural(calls, "call"), formatDuration(durationMs)].join(
    " · ",
  );
}

/** One line about a finding: its state, whether it is flaky, and how many cases and variations show it. */
export function describeFinding({ state, cases, repeats, alsoFails }: FindingSummary): string {
  return [
    state,
    repeats &&
      `${repeats.failed === repeats.runs ? "steady" : "flaky"}: failed ${repeats.failed} of ${plural(repeats.runs, "run")}`,
    `${plural(cases, "case")} failed this way`,
    alsoFails.length > 0 && `still fails with changed ${alsoFails.join(", ")}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

export function behaviourRows({ behaviours }: ExplorationSummary): Rows {
  return [
    ["behaviour", "check", "cases", "checked", "failed", "errored"],
    ...behaviours.map(({ rule, check = "", written, checked, failed, errored }) => [
      ...[rule, check, String(written), String(checked)],
      checked === 0 ? "" : `${failed} (${Math.round((100 * failed) / checked)}%)`,
      String(errored),
    ]),
  ];
}

export function costRows({ spend }: ExplorationSummary): Rows {
  const row = ([role, spent]: [string, Spend]): string[] => {
    const usage = knownUsage(spent);
    const tokens = usage ? formatCount(usage.inputTokens + usage.outputTokens) : "unknown";
    return [role, formatCount(spent.calls), tokens, formatEur(spent.eur)];
  };
  const used = Object.entries(spend).filter(([, { calls, cachedCalls }]) => calls + cachedCalls > 0);
  return withoutEmptyColumns([["spent by", "replies", "tokens", "cost"], ...used.map(row)]);
}
