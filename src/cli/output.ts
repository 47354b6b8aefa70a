import type { Command } from "commander";
import { pickFailures } from "../reports/failures.ts";
import { type ReportableRun, renderJunit } from "../reports/junit.ts";
import { MARKDOWN_FAILURES, renderMarkdown } from "../reports/markdown.ts";
import { writeText } from "../storage/folder/write.ts";

export interface OutputFlags {
  json?: boolean;
  junit?: string;
  markdown?: string;
  html?: string;
}

export function withOutputFlags(command: Command): Command {
  return command
    .option("--json", "print one run.json a line, and nothing else, on standard output")
    .option("--junit <file>", "write a JUnit XML report")
    .option("--markdown <file>", "write a Markdown report")
    .option("--html <file>", "write a self-contained HTML report");
}

/** Each report covers all the suites. */
export async function writeReports(runs: ReportableRun[], { junit, markdown, html }: OutputFlags): Promise<void> {
  if (junit) writeText(junit, renderJunit(runs));
  if (markdown) {
    writeText(
      markdown,
      runs.map(
        ({ record, results }) => `${renderMarkdown(record, pickFailures(record, results, MARKDOWN_FAILURES))}\n`,
      ),
    );
  }
  if (html) {
    const { renderReport } = await import("../web/report/render.ts");
    writeText(html, [await renderReport(runs)]);
  }
}
