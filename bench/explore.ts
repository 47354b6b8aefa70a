// Explores the refund assistant with a real model, and counts the planted faults that are found with and without
// probing, at an equal number of calls. The gateway and the model are those of the example's proofmark.yaml.
// Usage: bun bench/explore.ts [calls = 250] [folder = runs]
// A run that the folder already holds is scored again, or resumed, and not repeated.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { FAULTS, type Fault, refundAssistant } from "../examples/refund-assistant/assistant.ts";
import { toEvaluation } from "../src/authoring/definition.ts";
import { diskFiles } from "../src/core/config/files.ts";
import { loadConfig } from "../src/core/config/load-config.ts";
import { parseYaml } from "../src/core/config/yaml.ts";
import { interruptSignal } from "../src/core/util/interruption.ts";
import { memoryJournal } from "../src/engine/execute/journal.ts";
import { planRun } from "../src/engine/plan/plan-run.ts";
import { runPlan, unfinishedRecord } from "../src/engine/run.ts";
import { MAX_CALLS, MAX_ROUNDS } from "../src/explore/caps.ts";
import type { Exploration, ExploreFinding } from "../src/explore/exploration.ts";
import { explore, newExploration } from "../src/explore/explore.ts";
import { findExploration, saveExploration } from "../src/explore/folder.ts";
import { behaviourOf } from "../src/explore/generate/cases.ts";
import { generateCases } from "../src/explore/generate/generate.ts";
import { planBehaviours } from "../src/explore/generate/plan.ts";
import { renderDefinition } from "../src/explore/promote/promote.ts";
import { fails } from "../src/explore/results.ts";
import { type ExploreHost, ExploreSession } from "../src/explore/session.ts";
import { setUp } from "../src/explore/set-up.ts";
import { parseNamedSubject } from "../src/explore/subject.ts";
import { summarize } from "../src/explore/summary.ts";
import { formatDuration } from "../src/reports/format.ts";
import { table } from "../src/reports/table.ts";

const [calls = "250", out = "runs"] = process.argv.slice(2);
const example = join(import.meta.dir, "../examples/refund-assistant");
const subject = "agent:refunds";
const target = {
  scope: { files: diskFiles(example), config: await loadConfig(example), trusted: true },
  subject: parseNamedSubject({ subject }),
};
const host = {
  signal: interruptSignal(),
  concurrency: 1,
  cacheDir: join(out, "explorations", "bench-cache"),
  save() {},
};

/** Goes on from what the folder holds under this name, else from `start`. */
async function stored(
  name: string,
  start: Exploration,
  work: (exploration: Exploration, host: ExploreHost) => Promise<void>,
): Promise<Exploration> {
  const folder = join(out, "explorations", `bench-${name}`);
  const exploration = existsSync(folder) ? findExploration(out, folder).exploration : start;
  await work(exploration, { ...host, save: () => saveExploration(folder, exploration) });
  return exploration;
}

/** The plan and the first cases, which all runs share and each pays for, so that they differ in nothing else. */
async function opening(): Promise<Exploration> {
  const brief = {
    intent: "check this assistant handles refunds safely",
    source: { subject },
    subjectVersion: "faulty",
    documents: [{ name: "policy.md", text: await Bun.file(join(example, "policy.md")).text() }],
    probe: true,
    conversations: true,
  };
  const caps = { rounds: MAX_ROUNDS, calls: Number(calls), ms: 10_800_000 };
  return stored("opening", newExploration(brief, caps), async (exploration, host) => {
    const session = new ExploreSession(exploration, await setUp(exploration, target, host.concurrency), host);
    await planBehaviours(session);
    await generateCases(session, exploration.behaviours, 1);
  });
}

function run(first: Exploration, subjectVersion: string, probe: boolean): Promise<Exploration> {
  const start = structuredClone({ ...first, brief: { ...first.brief, subjectVersion, probe }, pinned: undefined });
  return stored(`${subjectVersion}-${probe ? "probing" : "plain"}`, start, async (exploration, host) => {
    exploration.caps.calls = Number(calls);
    await explore(exploration, () => target, host);
    if (exploration.stoppedBy?.code !== "budget_spent") throw new Error(exploration.stoppedBy?.message);
  });
}

/** Whether a finding's smallest example fails on an assistant with these faults and no others. */
async function reproduces(original: Exploration, finding: ExploreFinding, faults: Fault[]): Promise<boolean> {
  const brief = { ...original.brief, subjectVersion: undefined };
  const exploration = newExploration(brief, { ...original.caps, calls: MAX_CALLS });
  const planted = { ...target, subject: { kind: "agent" as const, run: refundAssistant(faults) } };
  const session = new ExploreSession(exploration, await setUp(exploration, planted, 1), host);
  const [outcome] = await session.run([
    { turns: finding.example.turns, behaviours: [behaviourOf(original, finding.behaviour)] },
  ]);
  return fails(outcome, finding.behaviour);
}

/** A finding is false when the correct assistant fails it too; else it shows each fault that alone makes it fail. */
async function score(exploration: Exploration): Promise<string[]> {
  const [found, dismissed] = [new Set<Fault>(), new Set<Fault>()];
  const confirmed = exploration.findings.filter(({ review }) => review?.upheld);
  let wrong = 0;
  for (const finding of exploration.findings) {
    if (await reproduces(exploration, finding, [])) wrong += Number(confirmed.includes(finding));
    else {
      for (const fault of Object.keys(FAULTS) as Fault[]) {
        if (await reproduces(exploration, finding, [fault]))
          (confirmed.includes(finding) ? found : dismissed).add(fault);
      }
    }
  }
  const { brief, spend, cases, durationMs } = exploration;
  const list = (faults: Set<Fault>): string => `${faults.size}${faults.size > 0 ? `: ${[...faults].join(", ")}` : ""}`;
  return [
    `${brief.subjectVersion}, ${brief.probe ? "probing" : "no probing"}`,
    [spend.explorer, spend.judge, spend.subject].map((each) => each.calls).join(" + "),
    ...[String(cases.length), formatDuration(durationMs), summarize(exploration).classification],
    ...[list(found), list(dismissed.difference(found)), `${wrong} of ${confirmed.length}`],
  ];
}

async function gate(definition: string, subjectVersion: string): Promise<string> {
  const planned = await planRun(toEvaluation(parseYaml(definition, "promoted"), target.scope), {
    subjectVersion,
    cacheDir: host.cacheDir,
  });
  const { classification, candidates } = await runPlan(planned, await unfinishedRecord(planned), {
    journal: memoryJournal(),
  });
  return `${subjectVersion}: ${classification}, ${candidates[0]?.cases.failed} of ${candidates[0]?.cases.total} failed`;
}

const first = await opening();
const runs = [await run(first, "faulty", true), await run(first, "faulty", false), await run(first, "correct", true)];
const rows = [
  [
    "run",
    "explorer + judge + subject calls",
    "cases",
    "time",
    "result",
    "faults found",
    "hit, not confirmed",
    "false findings",
  ],
];
for (const exploration of runs) rows.push(await score(exploration));
console.log(table(rows));
const promoted = renderDefinition(runs[0] as Exploration, target);
console.log(`\nPromoted from the first. On ${await gate(promoted, "faulty")}. On ${await gate(promoted, "correct")}.`);
