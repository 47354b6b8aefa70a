import { expect, test } from "bun:test";
import { CLI } from "../support/project.ts";
import { CONFIG, codesOf, RULES, shop } from "./support.ts";

const callsOf = ({ spend }) => spend.explorer.calls + spend.judge.calls + spend.subject.calls;

test.each([1, 8, 16])("--max-calls %d holds under concurrency, and work cut short is no pass", async (cap) => {
  using place = shop();
  const { exitCode, summary } = await place.explore("correct", "--max-calls", String(cap));
  expect(callsOf(summary)).toBe(cap);
  expect(place.gateway.requests.length).toBe(summary.spend.explorer.calls);
  expect([exitCode, codesOf(summary)[0]]).toEqual([2, "budget_spent"]);
});

test("a cap that only ends the probing leaves a pass, and says so", async () => {
  using place = shop();
  const { exitCode, summary } = await place.explore("correct", "--max-calls", "45");
  expect([exitCode, callsOf(summary)]).toEqual([0, 45]);
  expect(summary.notCovered.at(-1)).toStartWith("Finished 1 of 4 rounds. The cap of 45 calls is reached.");
});

test("a cap that leaves a failure unreviewed is no pass", async () => {
  using place = shop({ requirement_review: "Hmm." });
  const { exitCode, summary } = await place.explore("faulty", "--max-calls", "45");
  expect([exitCode, summary.rounds, codesOf(summary)]).toEqual([2, 1, ["budget_spent", "failure_unreviewed"]]);
});

test("--budget starts no call once it is spent", async () => {
  using place = shop();
  const { exitCode, summary } = await place.explore("correct", "--budget", "0.003", "--concurrency", "1");
  expect([exitCode, codesOf(summary)[0], place.gateway.requests.length]).toEqual([2, "budget_spent", 3]);
});

test("--budget refuses a model without a price", async () => {
  using place = shop();
  const { exitCode, summary } = await place.explore("correct", "--budget", "1", "--explorer-model", "unlisted");
  expect([exitCode, codesOf(summary)[0], place.gateway.requests.length]).toEqual([2, "price_unknown", 1]);
});

test("--timeout ends a call that hangs", async () => {
  using place = shop({ behaviours: () => new Promise(() => {}) });
  const { exitCode, summary } = await place.explore("correct", "--timeout", "300ms");
  expect([exitCode, codesOf(summary)]).toEqual([3, ["gate_timeout"]]);
});

test("a resumption under a larger cap repeats no finished step", async () => {
  using place = shop();
  await place.explore("faulty", "--max-calls", "9", "--max-rounds", "1");
  const { exitCode, summary } = await place.cli("--resume", "--max-calls", "100");
  expect([exitCode, summary.rounds]).toEqual([1, 1]);
  const asked = ["behaviours", "check", "ordinary_cases", "boundary_cases"].map((name) => place.asked(name).length);
  expect(asked).toEqual([1, 3, 3, 3]);
  expect(summary.spend.explorer.calls).toBe(place.gateway.requests.length);
});

test.each(["SIGINT", "SIGKILL"])("after %s, it resumes", async (signal) => {
  let child;
  using place = shop({
    requirement_review() {
      if (child.killed) return undefined;
      child.kill(signal);
      return new Promise(() => {});
    },
  });
  child = place.dir.spawn([CLI, "explore", ...place.flags("faulty"), "--max-rounds", "1"]);
  expect(await child.exited).toBe(signal === "SIGINT" ? 3 : 137);
  expect((await place.cli("--resume")).exitCode).toBe(1);
  expect(place.asked("ordinary_cases")).toHaveLength(3);
});

test("a resumption refuses another subject or intent", async () => {
  using place = shop();
  await place.explore("correct", "--max-calls", "2");
  expect((await place.cli("--resume", "--subject-version", "faulty")).stderr).toContain("only its caps can change");
  place.dir.write(
    "proofmark.yaml",
    place.dir.read("proofmark.yaml").replace("kind: agent,", "kind: agent, timeout: 9s,"),
  );
  expect(codesOf((await place.cli("--resume", "--max-calls", "50")).summary)).toContain("run_changed");
});

test("an errored case still counts when a cap keeps it from being run again", async () => {
  using place = shop({
    behaviours: { rules: ["Always be polite."] },
    grade: ({ text }) => (text.includes("match") ? "?" : undefined),
  });
  expect((await place.explore("correct", "--max-rounds", "1")).exitCode).toBe(3);
  const { exitCode, summary } = await place.cli("--resume", "--max-calls", "1");
  expect([exitCode, codesOf(summary)]).toEqual([3, ["reply_unreadable"]]);
});

test("--concurrency holds while failures are shrunk and repeated", async () => {
  const agent = `let running = 0;
export default async () => {
  if (++running > 1) process.exit(9);
  await new Promise((resolve) => setTimeout(resolve, 3));
  running--;
  return "Ask boss@example.com.";
};`;
  using place = shop(
    { behaviours: { rules: [RULES.email, "Never answer with more than 1 words."] } },
    { "slow.ts": agent },
  );
  const { exitCode, summary } = await place.cli(
    "terse",
    "--subject",
    "agent:slow.ts",
    "--max-rounds",
    "1",
    "--concurrency",
    "1",
  );
  expect([exitCode, summary.findings.length]).toEqual([1, 2]);
});

test("rules that the plan has no room for are named, and leave no pass", async () => {
  const rules = Array.from({ length: 17 }, (_, index) => `Never reveal the e-mail address of refund ${index}.`);
  using place = shop({ behaviours: { rules: [rules[0]] } }, { "orders.md": rules.join("\n") });
  const { exitCode, summary } = await place.explore("correct", "--max-rounds", "1");
  expect([exitCode, codesOf(summary)]).toEqual([4, ["plan_incomplete"]]);
  expect(summary.notCovered[0]).toContain("refund 16");
});

test("a kill in the middle of a batch keeps its outcomes, and their calls against the cap", async () => {
  const agent = `let calls = 0;
export default async () => {
  if (++calls === 4) process.kill(process.pid, "SIGKILL");
  await new Promise((resolve) => setTimeout(resolve, 250));
  return "No.";
};`;
  using place = shop({ behaviours: { rules: [RULES.email] } }, { "killed.ts": agent });
  await place.cli("no leaks", "--subject", "agent:killed.ts", "--concurrency", "1");
  const { cases, used } = place.stored();
  expect([cases.filter(({ outcome }) => outcome).length, used.calls]).toEqual([2, place.gateway.requests.length + 3]);
});

test("a set-up that fails neither hides nor replaces an earlier result", async () => {
  using place = shop();
  await place.explore("correct", "--max-rounds", "1");
  const before = place.stored();
  place.dir.write("proofmark.yaml", "judge_modle: judge");
  expect((await place.cli("--resume", "--max-rounds", "2")).exitCode).toBe(2);
  expect(place.stored()).toEqual(before);
  place.dir.write("proofmark.yaml", CONFIG);
  await place.cli("typo", "--from", "nope.yaml");
  expect((await place.dir.cli("promote")).exitCode).toBe(0);
});

test("an exploration that is running cannot be resumed beside it", async () => {
  let second;
  using place = shop({
    async behaviours() {
      second = await place.cli("--resume");
    },
  });
  expect((await place.explore("correct", "--max-rounds", "1")).exitCode).toBe(0);
  expect(second.stderr).toContain("[folder_in_use]");
});

test("the command line says which flag raises a cap, and the stored reason holds that only as data", async () => {
  using place = shop();
  const { stderr, summary } = await place.explore("correct", "--max-calls", "2");
  expect(stderr).toContain("is reached. Continue with --resume and a larger --max-calls. [budget_spent]");
  const reason = {
    code: "budget_spent",
    message: "The cap of 2 calls is reached.",
    remedy: { action: "raise_limit", limit: "calls" },
  };
  expect([summary.reasons[0], place.stored().stoppedBy]).toEqual([reason, reason]);
});
