import type { CaseResult } from "../core/model/result.ts";
import type { RunRecord } from "../core/model/run.ts";
import { clip } from "../core/util/text.ts";
import { baselineRows } from "./comparison.ts";
import { caseTitle, countNotPassed, explainFailureForCli, resultFields } from "./failures.ts";
import { candidateRows, scoreRows, tagRows } from "./run-tables.ts";
import { sanitize, sanitizeLine } from "./sanitize.ts";
import { headlineOf, reasonSentence, remarks } from "./sentences.ts";
import { type Rows, table } from "./table.ts";

/** How many failures the Markdown report shows. */
export const MARKDOWN_FAILURES = 20;
const TAGS_SHOWN = 30;

/** One line of text that renders as itself: no markup, link, mention or table break. */
export function markdownText(text: string, limit = 1000): string {
  // The last step puts a zero-width space into what GitHub would turn into a mention or a link.
  return sanitizeLine(text, limit)
    .replace(/[\\`*[\]|~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replace(/@(?=\w)|#(?=\d)|:(?=\/\/)|(?<=www)\./g, "$&&#8203;");
}

export function markdownTable(rows: Rows): string {
  return table(rows.map((row) => row.map((cell) => markdownText(cell, 200))));
}

/** A block quotation that keeps the lines of `text`, each escaped. */
export function markdownQuote(text: string, limit = 1500): string {
  const lines = sanitize(clip(text, limit)).split("\n");
  return lines.map((line) => `> ${markdownText(line, limit).replace(/^[#=+-]/, "\\$&")}`).join("  \n");
}

/** A run for a pull request's comment or a step's summary. It starts with the verdict. */
export function renderMarkdown(record: RunRecord, failures: CaseResult[]): string {
  const passed = record.verdict === "pass";
  const tables =
    record.candidates.length > 0
      ? [candidateRows(record), scoreRows(record), baselineRows(record), tagRows(record, TAGS_SHOWN)]
      : [];
  const bullets = (sentences: string[]): string =>
    sentences.map((sentence) => `- ${markdownText(sentence)}`).join("\n");
  const blocks = [
    `## ${passed ? "✅" : "❌"} ${markdownText(record.suite)}: ${record.classification}`,
    `**${passed ? "Pass" : "Fail"}**: ${headlineOf(record)}.`,
    bullets(record.reasons.map((reason) => reasonSentence(reason, record))),
    ...tables.filter((rows) => rows.length > 1).map(markdownTable),
    bullets(remarks(record)),
    failures.length > 0 && `### Cases that did not pass (${failures.length} of ${countNotPassed(record)})`,
    ...failures.flatMap((result) => [
      `#### ${result.status}: ${markdownText(caseTitle(result, record))}`,
      ...resultFields(result).map(([label, text]) => `**${label}**\n${markdownQuote(text)}`),
      ...explainFailureForCli(result).map((objection) => `**because**\n${markdownQuote(objection)}`),
    ]),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
