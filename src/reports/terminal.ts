import colors from "picocolors";
import type { CaseResult } from "../core/model/result.ts";
import type { RunRecord } from "../core/model/run.ts";
import { clip, plural } from "../core/util/text.ts";
import { baselineRows } from "./comparison.ts";
import { caseTitle, countNotPassed, exchangeOf, objectionsTo } from "./failures.ts";
import { formatDuration } from "./format.ts";
import { headlineOf } from "./headline.ts";
import { excerpt, plain, plainLine } from "./plain.ts";
import { reasonSentence, remarks } from "./sentences.ts";
import { displayWidth, type Rows, table } from "./table.ts";
import { candidateRows, scoreRows, tagRows } from "./tables.ts";

export const FAILURES_SHOWN = 5;
const TAGS_SHOWN = 10;
const COMMENT_LINES = 14;

/** Colour only for a person at a terminal, or on request: picocolors alone would also colour every CI log. */
export const paint = colors.createColors(
  !process.env.NO_COLOR &&
    (Boolean(process.env.FORCE_COLOR && process.env.FORCE_COLOR !== "0") || process.stdout.isTTY === true),
);

export function terminalTable(rows: Rows): string {
  const tint = (cell: string): string => {
    if (/^pass$|✓$/.test(cell)) return paint.green(cell);
    if (/^FAIL$|✗$/.test(cell)) return paint.red(cell);
    return /^(CONFIG|ERROR|UNSURE)$/.test(cell) ? paint.yellow(cell) : cell;
  };
  return table(rows.map((row, index) => row.map((cell) => (index === 0 ? paint.bold : tint)(plainLine(cell, 80)))));
}

/** A table of candidates too wide for the window becomes several, each with the leading columns. */
function fitted(rows: Rows): string[] {
  const whole = terminalTable(rows);
  const [header = []] = rows;
  const lead = header[1] === "gate" ? 2 : 1;
  const fits = displayWidth(whole.split("\n", 1).join()) <= (process.stdout.columns ?? Infinity);
  if (fits || header[0] === "model" || header.length <= lead + 1) return [whole];
  const middle = Math.ceil((lead + header.length) / 2);
  const halves = [
    rows.map((row) => row.slice(0, middle)),
    rows.map((row) => [...row.slice(0, lead), ...row.slice(middle)]),
  ];
  return halves.flatMap(fitted);
}

/** A run for a person to read, ending on the verdict. `where` says where the rest of it is. */
export function renderRun(record: RunRecord, failures: CaseResult[], where?: string): string {
  const total = record.candidates.reduce((sum, { cases }) => sum + cases.total, 0);
  const ran = record.candidates.length > 0;
  const facts = [record.file, ran && plural(total, "result"), ran && formatDuration(record.durationMs)].filter(Boolean);
  const tables = ran
    ? [candidateRows(record), scoreRows(record), baselineRows(record), tagRows(record, TAGS_SHOWN)]
    : [];
  const hidden = countNotPassed(record) - failures.length;
  const passed = record.verdict === "pass";
  const banner = `${passed ? "PASS" : "FAIL"}  ${record.classification === "pass" ? "" : `${record.classification}: `}${headlineOf(record)}`;
  const blocks = [
    `${paint.bold(plainLine(record.suite))}  ${paint.dim(plainLine(facts.join(" · ")))}`,
    ...failures.map((result) => renderFailure(result, record)),
    failures.length > 0 && hidden > 0 && paint.dim(`… and ${hidden} more that did not pass.`),
    ...tables.filter((rows) => rows.length > 1).flatMap(fitted),
    [...remarks(record), ...(where ? [where] : [])].map((sentence) => indent(sentence, "")).join("\n"),
    [
      paint.bold((passed ? paint.green : record.classification === "regression" ? paint.red : paint.yellow)(banner)),
      ...record.reasons.map((reason) => indent(reasonSentence(reason, record), "  - ")),
    ].join("\n"),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function renderFailure(result: CaseResult, record: RunRecord): string {
  const mark = result.status === "errored" ? paint.yellow("! errored") : paint.red("✗ failed");
  return [
    `${mark} ${paint.bold(plainLine(caseTitle(result, record)))}`,
    ...exchangeOf(result).map(([label, text]) => `    ${paint.dim(label.padEnd(9))}${excerpt(text)}`),
    ...objectionsTo(result).map((objection) => indent(objection, `    ${paint.dim("because".padEnd(9))}`)),
  ].join("\n");
}

/** Further lines, such as a diff's, go behind a bar, so that none of their text starts a line of the log. */
function indent(text: string, prefix: string): string {
  const lines = plain(clip(text, 3000)).trimEnd().split("\n");
  const shown = lines.length > COMMENT_LINES ? [...lines.slice(0, COMMENT_LINES), "…"] : lines;
  return prefix + shown.join(`\n${" ".repeat(displayWidth(prefix))}${paint.dim("│")} `);
}
