import { addSpend, noSpend } from "../../core/model/spend.ts";
import type { EstimateLine } from "../../engine/index.ts";
import { formatCount, formatEur } from "../../reports/format.ts";
import { sanitizeLine } from "../../reports/sanitize.ts";
import { withoutEmptyColumns } from "../../reports/table.ts";
import { paint, terminalTable } from "../../reports/terminal.ts";
import type { Inspection } from "../../suites/inspect-suite.ts";
import type { SuiteOptions } from "../../suites/suite-options.ts";
import type { Register } from "../command.ts";
import { withSuiteFlags } from "../suite-flags.ts";
import { inspectSuites } from "../tasks/for-each-suite.ts";

type Amounts = Pick<EstimateLine, "calls" | "inputTokens" | "outputTokens" | "eur">;

export const register: Register = (command, exit) => {
  withSuiteFlags(command)
    .option("--json", "print one JSON document a suite")
    .action(async (paths: string[], options: SuiteOptions & { json?: boolean }) => {
      exit(await inspectSuites(paths, { kind: "estimate", options }, options.json ? showJson : showTable));
    });
};

function totalOf(lines: EstimateLine[]): Amounts {
  const total = noSpend();
  for (const line of lines) addSpend(total, { ...line, cachedCalls: 0 });
  const { calls, inputTokens, outputTokens, eur } = total;
  return { calls, inputTokens: inputTokens ?? 0, outputTokens: outputTokens ?? 0, eur };
}

/** The total if the judges have seen every answer before, so that the cache answers for them. */
function totalIfCached(lines: EstimateLine[]): Amounts {
  return totalOf(lines.filter(({ role }) => role !== "judge"));
}

function showJson({ suite, file, estimate: lines = [] }: Inspection): void {
  console.log(JSON.stringify({ suite, file, lines, total: totalOf(lines), totalIfCached: totalIfCached(lines) }));
}

function showTable({ suite, estimate: lines = [] }: Inspection): void {
  const cells = ({ calls, inputTokens, outputTokens, eur }: Amounts): string[] => [
    ...[calls, inputTokens, outputTokens].map(formatCount),
    formatEur(eur),
  ];
  const rows = [
    ["candidate", "role", "model", "calls", "tokens in", "tokens out", "cost", "tokens are"],
    ...lines.map((line) => [line.candidate, line.role, line.model ?? "-", ...cells(line), line.basis]),
    ["total", "", "", ...cells(totalOf(lines)), ""],
  ];
  const remarks = [
    lines.some(({ basis }) => basis === "assumed") && "Assumed tokens become measured ones after one run.",
    lines.some(({ role }) => role === "judge") &&
      `If the answers are those of an earlier run, the cache answers for the judge, and the cost is ${formatEur(totalIfCached(lines).eur)}.`,
    lines.some(({ eur }) => eur === null) && "Unknown prices can be set under models in proofmark.yaml.",
  ];
  console.log(
    `${paint.bold(sanitizeLine(suite))}\n\n${terminalTable(withoutEmptyColumns(rows))}\n\n${remarks.filter(Boolean).join(" ")}`.trimEnd(),
  );
}
