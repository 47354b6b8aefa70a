import type { Context } from "hono";
import { html } from "hono/html";
import { ProofmarkError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/model/result.ts";
import type { RunRecord } from "../../core/model/run.ts";
import { type CandidateComparison, compareRuns, type RunResults } from "../../engine/baseline/compare.ts";
import { readRows } from "../case-row.ts";
import { type Choice, PAGE_SIZE, pageOf, pager, select } from "../controls.ts";
import { formatSide, SERVED_LINKS as links, parseSide, withQuery } from "../links.ts";
import { type Content, formatTime, heading, link, VERDICTS } from "../parts.ts";
import type { RunData } from "../source.ts";
import { comparisonView, type Moved } from "../views/comparison.ts";
import { emptyCard, noSuch, type Shown, type Site } from "./site.ts";

const MOVED_A_PAGE = 10;

/** With several candidates on the page, each gets a taste and a way to more. */
const MOVED_AMONG_SEVERAL = 3;

interface Side {
  run: RunData;
  candidate?: string;
}

/** `?a=RUN&b=RUN`, where a side may be `RUN:CANDIDATE`. Without `a`, the run before `b` stands in. */
export async function comparisonPage(c: Context, { source }: Site): Promise<Shown> {
  const b = parseSide(c.req.query("b") ?? "");
  const after = await source.open(b.run);
  if (!after) return noSuch("run");
  const { suite, startedAt } = after.record;
  const runs = (await source.runs(suite, 0, 4 * PAGE_SIZE)).filter(({ candidates }) => candidates.length > 0);
  const a = parseSide(c.req.query("a") || (runs.find((run) => run.startedAt < startedAt)?.id ?? ""));
  const before = await source.open(a.run);
  const body = before
    ? await views(c.req.query(), { ...a, run: before }, { ...b, run: after }).catch(whyNot)
    : emptyCard(
        a.run === "" ? "No earlier run" : "Run A is not here",
        "Choose two runs or candidates above, or run the suite again.",
      );
  const choices = runs.slice(0, PAGE_SIZE).flatMap(choicesOf);
  const form = html`<form class="card filters">${select("a", "A, before", choices, formatSide(a))}${select("b", "B, after", choices, formatSide(b))}<button class="button">Compare</button></form>`;
  return {
    title: `Comparison in ${suite}`,
    body: [heading([link(links.suite(suite), suite)], "Comparison"), form, body],
  };
}

async function views(query: Record<string, string | undefined>, a: Side, b: Side): Promise<Content> {
  const [before, after] = [a.run.record.id, b.run.record.id];
  const comparisons = await compare(a, b);
  const several = comparisons.length > 1;
  const sections: Content[] = [];
  for (const comparison of comparisons) {
    const pair = {
      a: formatSide({ run: before, candidate: comparison.baseline }),
      b: formatSide({ run: after, candidate: comparison.candidate }),
    };
    const moved = async (way: "broke" | "fixed"): Promise<Moved> => {
      const page = pageOf(comparison[way].ids, query[way], several ? MOVED_AMONG_SEVERAL : MOVED_A_PAGE);
      const footer = several
        ? page.total > page.size &&
          html`<footer>${link(`${withQuery("/compare", pair)}#${way}`, "See them all")}</footer>`
        : pager(page, (to) => `${withQuery("/compare", { ...query, [way]: to })}#${way}`);
      const anchor = several ? undefined : way;
      return { before: await readRows(a.run, page.items), after: await readRows(b.run, page.items), footer, anchor };
    };
    const [broke, fixed] = [await moved("broke"), await moved("fixed")];
    sections.push(comparisonView({ comparison, before, after, broke, fixed }, links));
  }
  return sections;
}

const latest = new WeakMap<RunData, { against: WeakRef<RunData>; key: string; comparisons: CandidateComparison[] }>();

/** Comparing reads both runs whole, so the last answer is kept for paging through it. */
async function compare(a: Side, b: Side): Promise<CandidateComparison[]> {
  const key = JSON.stringify([a.candidate, b.candidate]);
  const known = latest.get(b.run);
  if (known?.against.deref() === a.run && known.key === key) return known.comparisons;
  const { comparisons } = await compareRuns(resultsOf(a), resultsOf(b));
  latest.set(b.run, { against: new WeakRef(a.run), key, comparisons });
  return comparisons;
}

function resultsOf({ run, candidate }: Side): RunResults {
  async function* results(): AsyncGenerator<CaseResult> {
    for await (const result of run.results()) if (result.candidate === candidate) yield result;
  }
  return { record: run.record, results: candidate === undefined ? run.results() : results() };
}

function choicesOf({ id, startedAt, classification, candidates }: RunRecord): Choice[] {
  const time = formatTime(startedAt);
  const each = candidates.map(({ name }): Choice => [formatSide({ run: id, candidate: name }), `${time} · ${name}`]);
  return [[id, `${time} · ${VERDICTS[classification][1]} · ${id.slice(-4)}`], ...(each.length > 1 ? each : [])];
}

function whyNot(error: unknown): Content {
  if (error instanceof ProofmarkError && error.code === "nothing_to_compare") {
    return emptyCard("Nothing to compare", error.message);
  }
  throw error;
}
