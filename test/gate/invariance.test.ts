// A change that should not matter leaves a failing suite failing for the same reason, and a passing one passing.
// Set PROOFMARK_TEST_SEED to draw other suites.
import { describe, expect, test } from "bun:test";
import { stringify } from "yaml";
import { toJson } from "../../src/core/util/long-integers.ts";
import { seededRandom } from "../../src/stats/random.ts";
import { parseLines } from "../support/project.ts";
import { MARKINGS, REPLY_FORMS } from "../support/reply-forms.ts";
import { startService } from "../support/service.ts";
import { FAULTS, outcomeOf, SUBJECTS, scenarioOf, worldOf } from "./scenario.ts";

const SEED = Number(process.env.PROOFMARK_TEST_SEED ?? 1);
const KINDS = Object.keys(SUBJECTS);
const LIVE_KINDS = KINDS.filter((kind) => !kind.startsWith("recorded"));
const REMOTE_KINDS = ["a model", "a prompt", "an agent's URL", "a bot"];

/** The suite that passes and one for each fault. Whatever `fixed` leaves open is drawn at random. */
function suitesFor(title, { kinds = KINDS, ...fixed } = {}) {
  const random = seededRandom(SEED + Bun.hash.crc32(title));
  const among = (names) => names[Math.floor(random() * names.length)];
  return [undefined, ...Object.keys(FAULTS)].map((fault) => {
    const setting = {
      seed: Math.floor(random() * 2 ** 31),
      kind: among(kinds),
      form: among(Object.keys(REPLY_FORMS)),
      marking: among(Object.keys(MARKINGS)),
      early: among([true, false]),
      ...fixed,
    };
    const name = `${fault ?? "no fault"}, from ${setting.kind}`;
    return [name, scenarioOf(setting.seed, fault, setting.early), setting];
  });
}

/** `change` gets the project, and gives the outcome of each run that it made. */
function holdsAfter(title, fixed, change) {
  describe(title, () => {
    test.each(suitesFor(title, fixed))("%s", async (_, scenario, setting) => {
      using world = worldOf(scenario, setting);
      for (const { id: _id, ...outcome } of [await change(world, scenario)].flat()) {
        expect(outcome).toEqual(scenario.expected);
      }
    });
  });
}

const plainRun = (world) => world.run("suite.yaml");
const writeRows = (world, rows) => world.dir.write("rows.jsonl", rows.map((row) => `${toJson(row)}\n`).join(""));

for (const kind of KINDS) holdsAfter(`taking ${kind} as the subject`, { kinds: [kind] }, plainRun);

holdsAfter("another form of reply", { kinds: ["a bot"] }, plainRun);

holdsAfter("the bad turn coming first", { early: true }, plainRun);

holdsAfter("reordering the rows, and one case at a time", {}, (world) => {
  writeRows(world, world.rows.toReversed());
  return world.run("suite.yaml", "--concurrency", "1");
});

holdsAfter("a sample, where the row must pass", { dataset: { sample: 1 } }, (world, { spoilt }) => {
  writeRows(
    world,
    world.rows.map((row) => ({ ...row, must_pass: row.id === spoilt })),
  );
  return plainRun(world);
});

for (const [party, kinds] of [
  ["judge", KINDS],
  ["subject", REMOTE_KINDS],
]) {
  holdsAfter(`an outage of the ${party}, and --resume`, { kinds }, async (world) => {
    world.down = party;
    const stopped = await plainRun(world);
    expect(stopped.classification).not.toBe("pass");
    world.down = undefined;
    return world.run("suite.yaml", "--resume");
  });
}

holdsAfter("--rescore", { kinds: LIVE_KINDS }, async (world) => {
  const first = await plainRun(world);
  world.down = "subject";
  return [first, await world.run("suite.yaml", "--rescore", first.id)];
});

holdsAfter("sharding, and a report over the shards", {}, async (world) => {
  const shards = await Promise.all(["half-0", "half-1"].map((tag) => world.dir.run("suite.yaml", "--tag", tag)));
  const [record] = parseLines((await world.dir.cli("report", "--json")).stdout);
  const [lone] = parseLines((await world.dir.cli("report", "--json", shards[0].run.id)).stdout);
  expect(lone.verdict).toBe("fail");
  return outcomeOf(
    record,
    shards.flatMap(({ cases }) => cases),
  );
});

holdsAfter("TypeScript in place of YAML, under both runners", {}, async (world, { expected }) => {
  const { judge_model: judgeModel, ...rest } = world.spec;
  const config = toJson({ name: "suite", judgeModel, ...rest }).replace(/(\d{16})\}/g, "$1n}");
  world.dir.write("suite.eval.ts", `import { defineEval } from "proofmark";\ndefineEval(${config});`);
  const { exitCode } = await world.dir.bun(["test", "./suite.eval.ts"]);
  expect(exitCode).toBe(expected.classification === "pass" ? 0 : 1);
  return world.run("suite.eval.ts");
});

holdsAfter(
  "the service in place of the command line",
  { kinds: KINDS.filter((kind) => !/module|command/.test(kind)) },
  async (world) => {
    // An uploaded Definition reaches a URL only through the operator's file.
    const { subject } = world.spec;
    const files = {
      "proofmark.yaml": stringify({ subjects: subject.url ? { ours: subject } : {} }),
      "suite.yaml": stringify({
        ...world.suite,
        spec: { ...world.spec, subject: subject.url ? { kind: subject.kind, ref: "ours" } : subject },
      }),
      "rows.jsonl": world.dir.read("rows.jsonl"),
    };
    await using service = await startService({ files, env: world.env });
    expect(await service.cli("apply", "suite.yaml")).toMatchObject({ exitCode: 0 });
    const { body } = await service.gate("suite");
    return outcomeOf(body, await service.cases(body.id));
  },
);
