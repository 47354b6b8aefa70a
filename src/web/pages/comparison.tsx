import type { Context } from "hono";
import type { Child } from "hono/jsx";
import { ProofmarkError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/model/result.ts";
import type { RunRecord } from "../../core/model/run.ts";
import { explain, type RemedyWording } from "../../core/remedy.ts";
import { type CandidateComparison, compareRuns } from "../../engine/baseline/compare.ts";
import type { RunResults } from "../../engine/baseline/score-sheet.ts";
import { type ChangeDirection, type ChangedCases, ComparisonDetail } from "../components/comparison.tsx";
import { PAGE_SIZE, Pager, paginate, Select, type SelectOption } from "../components/controls.tsx";
import { EmptyCard, PageHeading } from "../components/layout.tsx";
import { VERDICT_LABELS } from "../components/status.tsx";
import { formatTime, Link } from "../components/text.tsx";
import { readRows } from "../data/case-row.ts";
import type { OpenRun } from "../data/source.ts";
import { formatSide, SITE_LINKS as links, parseSide, withQuery } from "../links.ts";
import { notFoundPage, type Site } from "./site.tsx";

const CHANGES_PER_PAGE = 10;

/** When the page compares several candidates, each shows only a few changed cases and a link to the rest. */
const CHANGES_IN_PREVIEW = 3;

/** How many of the suite's newest runs are searched for the run before B. */
const RUNS_SEARCHED = 200;

interface OpenSide {
  run: OpenRun;
  candidate?: string;
}

/** Compares `?a=RUN` with `?b=RUN`, where either may be `RUN:CANDIDATE`. A defaults to the run before B. */
export async function comparisonPage(c: Context, site: Site): Promise<Response> {
  const b = parseSide(c.req.query("b") ?? "");
  const after = await site.runs.open(b.run);
  if (!after) return notFoundPage(c, "run");
  const { suite, startedAt } = after.record;
  const runs = (await site.runs.runs(suite, 0, RUNS_SEARCHED)).filter(({ candidates }) => candidates.length > 0);
  const a = parseSide(c.req.query("a") || (runs.find((run) => run.startedAt < startedAt)?.id ?? ""));
  const before = await site.runs.open(a.run);
  const options = runs.slice(0, PAGE_SIZE).flatMap(sideOptions);
  return c.render(
    <>
      <PageHeading title="Comparison" breadcrumbs={[<Link href={links.suite(suite)}>{suite}</Link>]} />
      <form class="card filters">
        <Select name="a" label="A, before" options={options} selected={formatSide(a)} />
        <Select name="b" label="B, after" options={options} selected={formatSide(b)} />
        <button class="button" type="submit">
          Compare
        </button>
      </form>
      {before ? (
        await loadComparisons(c, { ...a, run: before }, { ...b, run: after }, site.wording)
      ) : (
        <EmptyCard title={a.run === "" ? "No earlier run" : "Run A is not here"}>
          Choose two runs or candidates above, or run the suite again.
        </EmptyCard>
      )}
    </>,
    { title: `Comparison in ${suite}` },
  );
}

async function loadComparisons(c: Context, a: OpenSide, b: OpenSide, wording: RemedyWording): Promise<Child> {
  let comparisons: CandidateComparison[];
  try {
    comparisons = await compareSides(a, b);
  } catch (error) {
    if (!(error instanceof ProofmarkError && error.code === "nothing_to_compare")) throw error;
    return <EmptyCard title="Nothing to compare">{explain(error, wording)}</EmptyCard>;
  }
  const query = c.req.query();
  const [beforeRunId, afterRunId] = [a.run.record.id, b.run.record.id];
  const isPreview = comparisons.length > 1;

  async function changedCases(comparison: CandidateComparison, direction: ChangeDirection): Promise<ChangedCases> {
    const page = paginate(
      comparison[direction].ids,
      query[direction],
      isPreview ? CHANGES_IN_PREVIEW : CHANGES_PER_PAGE,
    );
    const rows = {
      before: await readRows(a.run, page.items, wording),
      after: await readRows(b.run, page.items, wording),
    };
    if (!isPreview) {
      const hrefOf = (number: number): string =>
        `${withQuery("/compare", { ...query, [direction]: number })}#${direction}`;
      return { ...rows, anchor: direction, footer: <Pager page={page} hrefOf={hrefOf} /> };
    }
    const href = links.comparison(
      { run: afterRunId, candidate: comparison.candidate },
      { run: beforeRunId, candidate: comparison.baseline },
    );
    return {
      ...rows,
      footer: page.total > page.size && (
        <footer>
          <Link href={`${href}#${direction}`}>See them all</Link>
        </footer>
      ),
    };
  }

  const sections: Child[] = [];
  for (const comparison of comparisons) {
    const changes = { broke: await changedCases(comparison, "broke"), fixed: await changedCases(comparison, "fixed") };
    sections.push(
      <ComparisonDetail
        comparison={comparison}
        beforeRunId={beforeRunId}
        afterRunId={afterRunId}
        links={links}
        {...changes}
      />,
    );
  }
  return sections;
}

/** By run B. */
const lastComparisons = new WeakMap<
  OpenRun,
  { runA: WeakRef<OpenRun>; key: string; comparisons: CandidateComparison[] }
>();

/** Comparing reads both runs whole, so the last comparison is remembered for paging through it. */
async function compareSides(a: OpenSide, b: OpenSide): Promise<CandidateComparison[]> {
  const key = JSON.stringify([a.candidate, b.candidate]);
  const last = lastComparisons.get(b.run);
  if (last?.runA.deref() === a.run && last.key === key) return last.comparisons;
  const { comparisons } = await compareRuns(sideResults(a), sideResults(b));
  lastComparisons.set(b.run, { runA: new WeakRef(a.run), key, comparisons });
  return comparisons;
}

function sideResults({ run, candidate }: OpenSide): RunResults {
  async function* candidateResults(): AsyncGenerator<CaseResult> {
    for await (const result of run.results()) if (result.candidate === candidate) yield result;
  }
  return { record: run.record, results: candidate === undefined ? run.results() : candidateResults() };
}

/** The run as a whole and, if it has several candidates, each of them. */
function sideOptions({ id, startedAt, classification, candidates }: RunRecord): SelectOption[] {
  const time = formatTime(startedAt);
  const whole: SelectOption = [id, `${time} · ${VERDICT_LABELS[classification].label} · ${id.slice(-4)}`];
  if (candidates.length < 2) return [whole];
  return [
    whole,
    ...candidates.map(({ name }): SelectOption => [formatSide({ run: id, candidate: name }), `${time} · ${name}`]),
  ];
}
