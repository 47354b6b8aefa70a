import { html, raw } from "hono/html";
import type { RunRecord } from "../core/model/run.ts";
import { recordJson } from "../engine/masking/names.ts";
import type { Reportable } from "../reports/junit.ts";
import { counted } from "./parts.ts";
import { type KeptCase, keepCases } from "./report-cases.ts";
import { assemble, type Rendered } from "./report-pages.ts";
import { caseView, columnsOf } from "./views/case.ts";

/** The file is smaller than this many bytes. */
const SIZE_LIMIT = 10_000_000;

/** One self-contained page for any number of runs. What does not fit is left out, passes first, and it says so. */
export async function renderReport(given: Reportable[]): Promise<string> {
  const runs = given
    .map((run) => ({ ...run, record: JSON.parse(recordJson(run.record)) as RunRecord }))
    .sort((a, b) => Number(a.record.verdict === "pass") - Number(b.record.verdict === "pass"));
  const { cases, totals } = await keepCases(runs, SIZE_LIMIT);
  const rendered: Rendered[] = [];
  for (let size = 0; size < SIZE_LIMIT && rendered.length < cases.length; ) {
    const { run, passed, row, results, omitted } = cases[rendered.length] as KeptCase;
    const columns = columnsOf(
      run.record,
      results.map(({ result }) => result),
    );
    const note =
      omitted > 0 && html`<p class="notice">This report leaves out ${counted(omitted, "result")} of this case.</p>`;
    const body = raw(String(html`${note}${caseView(columns)}`));
    size += Buffer.byteLength(body.toString());
    rendered.push({ run, passed, row, body });
  }
  // The lists and links around the cases take room too: shrink in proportion until the whole fits.
  for (let [caseCount, runCount] = [rendered.length, runs.length]; ; ) {
    const page = assemble(runs.slice(0, runCount), runs.length, rendered.slice(0, caseCount), totals);
    const share = SIZE_LIMIT / Buffer.byteLength(page);
    if (share > 1) return page;
    if (caseCount > 0) caseCount = Math.floor(caseCount * share * 0.98);
    else runCount = Math.floor(runCount * share * 0.98);
  }
}
