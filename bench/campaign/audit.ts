import type { CaseResult } from "../../src/core/model/result.ts";
import type { RunRecord } from "../../src/core/model/run.ts";
import type { Outcome } from "./command.ts";
import { dueCandidate, dueResult, passes } from "./oracle.ts";
import { pairOf } from "./server.ts";
import type { Job, Suite } from "./suite.ts";
import { hangs } from "./weather.ts";

const keyOf = (job: Job | CaseResult): string => `${pairOf(job)} ${job.trial}`;
const isFinished = ({ status }: CaseResult): boolean => status !== "errored";
const isAnswered = ({ transcript }: CaseResult): boolean => transcript?.error === null;
const close = (a: unknown, b: number): boolean => Math.abs(Number(a) - b) < 1e-9;
const linesOf = (outcome?: Outcome): CaseResult[] => outcome?.stored.flatMap(({ lines }) => lines) ?? [];
const latest = (lines: CaseResult[]): CaseResult[] => [...new Map(lines.map((line) => [keyOf(line), line])).values()];

/** Each requirement's name, and whether a command broke it. `before` is the command that it resumed. */
export function audit(suite: Suite, now: Outcome, before: Outcome | undefined, last: boolean): Record<string, boolean> {
  const records = [...now.printed, ...now.stored.map(({ record }) => record)];
  const candidates = records.flatMap((record) => record.candidates);
  const says = (classification: string, exitCode: number): boolean =>
    now.exitCode === exitCode || records.some((record) => record.classification === classification);
  const misjudges = (classification: string, due: boolean): boolean =>
    candidates.some((each) => each.classification === classification && dueCandidate(suite, each.name).passes !== due);
  const [earlier, lines] = [latest(linesOf(before)), linesOf(now)];
  const finished = lines.filter(isFinished);
  const kept = new Map(lines.map((line) => [keyOf(line), line]));
  const answeredBefore = earlier.filter(isAnswered);
  const newAnswers = latest(lines).filter(isAnswered).length - answeredBefore.length;
  const [printed] = now.printed;
  const calm = Object.keys(now.weather).length === 0;

  return {
    "false pass":
      (says("pass", 0) && (!passes(suite) || finished.length < suite.jobs.length)) || misjudges("pass", true),
    "outage called a regression": (says("regression", 1) && passes(suite)) || misjudges("regression", false),
    "outage called a mistake in the set-up": says("config_error", 2) || says("inconclusive", 4),
    "case scored wrongly": finished.some((line) => {
      const job = suite.jobs.find((each) => keyOf(each) === keyOf(line));
      const due = job && dueResult(suite, job.answer);
      return line.status !== due?.status || !close(line.score, due.score);
    }),
    "finished case lost":
      earlier.filter(isFinished).some((line) => !Bun.deepEquals(line, kept.get(keyOf(line)))) ||
      // Only the cases under way may go unwritten. A short timeout also drops good answers, so it proves nothing.
      (!hangs(now.weather) && !timedOut(now) && now.answered - newAnswers > (calm ? 0 : suite.concurrency)),
    "finished call repeated":
      answeredBefore.some((line) => line.transcript?.finalText !== kept.get(keyOf(line))?.transcript?.finalText) ||
      now.asked.some((pair) => answeredBefore.filter((line) => pairOf(line) === pair).length === suite.trials),
    "case counted twice":
      latest(finished).length < finished.length ||
      candidates.some(({ name, cases }) => cases.total > dueCandidate(suite, name).cases.total) ||
      now.stored.some((run) => run.record.candidates.length > 0 && latest(run.lines).length < run.lines.length),
    "crash or hang": now.hung || /internal_error|^\s+at .*:\d+/m.test(now.stderr + JSON.stringify(records)),
    "undisturbed verdict not reached":
      last &&
      !(
        now.exitCode === (passes(suite) ? 0 : 1) &&
        lines.length === suite.jobs.length &&
        [printed, now.stored.find(({ record }) => record.id === printed?.id)?.record].every((record) =>
          isUndisturbed(suite, record),
        )
      ),
  };
}

/** On a busy machine, a healthy agent can miss its timeout too. */
export function timedOut({ stored }: Outcome): boolean {
  return stored.some(({ lines }) => lines.some(({ error }) => error?.message.includes("timed out")));
}

function isUndisturbed(suite: Suite, record?: RunRecord): boolean {
  return suite.candidates.every((name) => {
    const due = dueCandidate(suite, name);
    const found = record?.candidates.find((candidate) => candidate.name === name);
    return (
      found?.classification === (due.passes ? "pass" : "regression") &&
      Bun.deepEquals(found.cases, due.cases) &&
      close(found.scores.find((score) => score.name === "overall_score")?.value, due.overallScore)
    );
  });
}
