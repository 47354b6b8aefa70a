// How a suite looks to a test runner: a test for each candidate and case. Only the verdict can say whether a threshold
// allows a failure, so the whole suite runs before any of its tests has an outcome.
import { type CaseResult, keyOf } from "../core/model/result.ts";
import type { RunRecord } from "../core/model/run.ts";
import { isAllowedByGates, type Plan } from "../engine/index.ts";
import { explainFailureForCli } from "../reports/failures.ts";
import { reasonSentence } from "../reports/sentences.ts";
import { isRecorded } from "../subjects/index.ts";
import type { SuiteContext, SuiteSource } from "../suites/run-suite.ts";

export interface CaseTest {
  id: string;
  /** Absent if the suite names no candidates. */
  candidate?: string;
}

export interface TestOutcome {
  /** A failure is `allowed` if a threshold that was met covers it. */
  status: "passed" | "allowed" | "failed" | "errored" | "not_run";
  /** Why it did not pass. It is not yet safe to print. */
  message: string;
}

/** Reads the dataset, and calls nothing. */
export async function listTests(source: SuiteSource): Promise<CaseTest[]> {
  const { dataset, candidates, subject } = await source.load();
  const tests = new Map<string, CaseTest>();
  const named = candidates.length > 0 ? candidates.map(({ name }) => name) : [undefined];
  for await (const batch of dataset.cases()) {
    for (const { id, model } of batch) {
      const owners = isRecorded(subject) ? [candidates.find((each) => each.model === model)?.name ?? model] : named;
      for (const candidate of owners) tests.set(`${candidate}\0${id}`, { candidate, id });
    }
  }
  return [...Map.groupBy(tests.values(), ({ candidate }) => candidate).values()].flat();
}

/** Follows a run through its `context`, and then gives each test's outcome. */
export class TestOutcomes {
  private plan?: Plan;
  private readonly seenIds = new Set<string>();
  /** By case id, without their transcripts. */
  private readonly notPassed = new Map<string, CaseResult[]>();

  readonly context = {
    onPlan: (plan: Plan): void => {
      this.plan = plan;
    },
    onResult: (result: CaseResult): void => {
      this.seenIds.add(result.id);
      // A case that is judged again, or whose check goes wrong late, gets a second result in place of its first.
      const others = this.notPassed.get(result.id)?.filter((each) => keyOf(each) !== keyOf(result));
      if (result.status !== "passed")
        this.notPassed.set(result.id, [...(others ?? []), { ...result, transcript: null }]);
      else if (others) this.notPassed.set(result.id, others);
    },
  } satisfies SuiteContext;

  of({ id, candidate }: CaseTest, record: RunRecord): TestOutcome {
    const { plan } = this;
    if (!plan || record.candidates.length === 0) return { status: "errored", message: reasonsOf(record) };
    if (!this.seenIds.has(id)) return { status: "not_run", message: "The run did not reach this case" };
    const own = this.notPassed.get(id)?.filter((result) => result.candidate === (candidate ?? result.candidate)) ?? [];
    const message = own.flatMap(explainFailureForCli).join("\n");
    const failing = own.filter((result) => !isAllowedByGates(plan, record, result));
    if (failing.length === 0) return { status: own.length > 0 ? "allowed" : "passed", message };
    return { status: failing.every(({ error }) => error) ? "errored" : "failed", message };
  }
}

export function reasonsOf(record: RunRecord): string {
  return record.reasons.map((reason) => reasonSentence(reason, record)).join("\n");
}
