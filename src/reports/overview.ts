import type { RunRecord } from "../core/model/run.ts";
import { plainLine } from "./plain.ts";
import { explainForCli } from "./remedies.ts";
import { narrowedSentence } from "./sentences.ts";
import { CANDIDATE_HEADER, candidateRow, RESULT_WORDS } from "./tables.ts";
import { terminalTable } from "./terminal.ts";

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
  const listed = lines.map((line) => `- ${plainLine(line, 2000)}\n`).join("");
  return `${terminalTable([["suite", ...CANDIDATE_HEADER], ...rows])}\n\n${listed}`;
}
