import colors from "picocolors";
import type { CaseResult } from "../core/model/result.ts";
import type { RunRecord } from "../core/model/run.ts";
import { clip, plural } from "../core/util/text.ts";
import { baselineRows } from "./comparison.ts";
import { caseTitle, countNotPassed, explainFailureForCli, resultFields } from "./failures.ts";
import { formatDuration } from "./format.ts";
import { explainForCli } from "./remedies.ts";
import { CANDIDATE_HEADER, candidateRow, candidateRows, RESULT_WORDS, scoreRows, tagRows } from "./run-tables.ts";
import { excerpt, sanitize, sanitizeLine } from "./sanitize.ts";
import { headlineOf, narrowedSentence, reasonSentence, remarks } from "./sentences.ts";
import { displayWidth, type Rows, table, withoutEmptyColumns } from "./table.ts";

export const FAILURES_SHOWN = 5;
const TAGS_SHOWN = 10;
const MAX_COMMENT_LINES = 14;
const MAX_CELL_LENGTH = 80;

/** Colours text only at a terminal or with FORCE_COLOR. By default, picocolors would also colour every CI log. */
export const paint = colors.createColors(
  !process.env.NO_COLOR &&
    (Boolean(process.env.FORCE_COLOR && process.env.FORCE_COLOR !== "0") || process.stdout.isTTY === true),
);

export function terminalTable([header = [], ...rows]: Rows): string {
  const clean = (cell: string): string => sanitizeLine(cell, MAX_CELL_LENGTH);
  return table([
    header.map((cell) => paint.bold(clean(cell))),
    ...rows.map((row) => row.map((cell) => colourCell(clean(cell)))),
  ]);
}

function colourCell(cell: string): string {
  if (cell === RESULT_WORDS.pass || cell.endsWith("✓")) return paint.green(cell);
  if (cell === RESULT_WORDS.regression || cell.endsWith("✗")) return paint.red(cell);
  return Object.values(RESULT_WORDS).includes(cell) ? paint.yellow(cell) : cell;
}

/** Splits a table that is too wide for the window into several. Each repeats the first `labelColumns`. */
function fitToWindow(rows: Rows, labelColumns: number): string[] {
  if (rows.length < 2) return [];
  const whole = terminalTable(rows);
  const columns = rows[0]?.length ?? 0;
  const fits = displayWidth(whole.slice(0, whole.indexOf("\n"))) <= (process.stdout.columns ?? Infinity);
  if (fits || columns <= labelColumns + 1) return [whole];
  const middle = Math.ceil((labelColumns + columns) / 2);
  const left = rows.map((row) => row.slice(0, middle));
  const right = rows.map((row) => [...row.slice(0, labelColumns), ...row.slice(middle)]);
  return [...fitToWindow(left, labelColumns), ...fitToWindow(right, labelColumns)];
}

/** A run for a person to read, ending on the verdict. `resultsNote` says where the full results are. */
export function renderRun(record: RunRecord, failures: CaseResult[], resultsNote?: string): string {
  const total = record.candidates.reduce((sum, { cases }) => sum + cases.total, 0);
  const ran = record.candidates.length > 0;
  const facts = [record.file, ran && plural(total, "result"), ran && formatDuration(record.durationMs)].filter(Boolean);
  const hidden = countNotPassed(record) - failures.length;
  const notes = [...remarks(record), ...(resultsNote ? [resultsNote] : [])];
  const blocks = [
    `${paint.bold(sanitizeLine(record.suite))}  ${paint.dim(sanitizeLine(facts.join(" · ")))}`,
    ...failures.map((result) => renderFailure(result, record)),
    failures.length > 0 && hidden > 0 && paint.dim(`… and ${hidden} more that did not pass.`),
    ...(ran ? renderTables(record) : []),
    notes.map((sentence) => indent(sentence, "")).join("\n"),
    renderVerdict(record),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

/** Several runs in one table, and under it why each failing one fails. */
export function renderOverview(records: RunRecord[]): string {
  const rows = records.flatMap(({ suite, candidates, baseline, classification }) =>
    candidates.length > 0
      ? candidates.map((candidate) => [suite, ...candidateRow(candidate, baseline)])
      : [[suite, ...CANDIDATE_HEADER.slice(1).map(() => "-"), RESULT_WORDS[classification]]],
  );
  const lines = records.flatMap(({ suite, reasons, notes, narrowed }) => [
    ...reasons.map(
      (reason) => `${[suite, reason.candidate].filter(Boolean).join(", ")}: ${explainForCli(reason)} [${reason.code}]`,
    ),
    ...[...notes, narrowedSentence({ narrowed })].flatMap((note) => (note ? [`${suite}: ${note}`] : [])),
  ]);
  const list = lines.map((line) => `- ${sanitizeLine(line, 2000)}\n`).join("");
  return `${terminalTable(withoutEmptyColumns([["suite", ...CANDIDATE_HEADER], ...rows]))}\n\n${list}`;
}

function renderTables(record: RunRecord): string[] {
  const scores = scoreRows(record);
  return [
    terminalTable(candidateRows(record)),
    ...fitToWindow(scores, (scores[0]?.length ?? 0) - record.candidates.length),
    ...fitToWindow(baselineRows(record), 1),
    ...fitToWindow(tagRows(record, TAGS_SHOWN), 1),
  ];
}

function renderVerdict(record: RunRecord): string {
  const { verdict, classification, reasons } = record;
  const colour = verdict === "pass" ? paint.green : classification === "regression" ? paint.red : paint.yellow;
  const kind = classification === "pass" ? "" : `${classification}: `;
  const headline = paint.bold(colour(`${verdict.toUpperCase()}  ${kind}${headlineOf(record)}`));
  return [headline, ...reasons.map((reason) => indent(reasonSentence(reason, record), "  - "))].join("\n");
}

function renderFailure(result: CaseResult, record: RunRecord): string {
  const mark = result.status === "errored" ? paint.yellow("! errored") : paint.red("✗ failed");
  return [
    `${mark} ${paint.bold(sanitizeLine(caseTitle(result, record)))}`,
    ...resultFields(result).map(([label, text]) => `    ${paint.dim(label.padEnd(9))}${excerpt(text)}`),
    ...explainFailureForCli(result).map((objection) => indent(objection, `    ${paint.dim("because".padEnd(9))}`)),
  ].join("\n");
}

/** Lines after the first, such as those of a diff, go behind a bar, so that untrusted text never starts a line of the log. */
function indent(text: string, prefix: string): string {
  const lines = sanitize(clip(text, 3000)).trimEnd().split("\n");
  const shown = lines.length > MAX_COMMENT_LINES ? [...lines.slice(0, MAX_COMMENT_LINES), "…"] : lines;
  return prefix + shown.join(`\n${" ".repeat(displayWidth(prefix))}${paint.dim("│")} `);
}
