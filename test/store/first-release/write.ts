// Has the first release write the fixtures in this folder:
//   bun test/store/first-release/write.ts CHECKOUT
// CHECKOUT is a checkout of commit 0ab780d with its dependencies installed. Its own test helpers drive it.
import { Database } from "bun:sqlite";
import { readFileSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { runPostgresTool } from "../../support/postgres.ts";
import { answer, FILES } from "./suites.ts";

const checkout = resolve(process.argv[2]);
const helpers = (path) => import(join(checkout, "test", path));
const { project } = await helpers("support/project.ts");
const { scriptedGateway } = await helpers("support/gateway.ts");
const { startService, until } = await helpers("support/service.ts");
const { answers, monitorOn } = await helpers("monitor/support.ts");
const { addAssistant, CONFIG, explorerGateway, INTENT, shop } = await helpers("explore/support.ts");
const { view } = await helpers("views/fixtures.ts");

function save(name, content) {
  const bytes = Buffer.from(content);
  for (const path of [checkout, `${tmpdir()}/`, `${homedir()}/`]) {
    if (bytes.includes(path)) throw new Error(`${name} holds the path ${path}`);
  }
  writeFileSync(join(import.meta.dir, `${name}.gz`), gzipSync(bytes, { level: 9 }));
}

function filesIn(dir, ...patterns) {
  const paths = patterns.flatMap((pattern) => [...new Bun.Glob(pattern).scanSync(dir.path)]).sort();
  return Object.fromEntries(paths.map((path) => [path, dir.read(path)]));
}

async function writeProject() {
  using gateway = scriptedGateway(answer);
  using dir = project(FILES, gateway.env);
  const runs = {};
  for (const file of Object.keys(FILES).filter((name) => /(?<!proofmark)\.yaml$|\.eval\.ts$/.test(name))) {
    const accepted = await dir.cli("baseline", "accept", file);
    if (accepted.exitCode !== 0) throw new Error(accepted.stdout + accepted.stderr);
    runs[file] = (await dir.run(file)).run.id;
  }
  using viewer = await view(dir);
  const page = `/runs/${runs["judged.yaml"]}`;
  const [, anchor] = /name="anchor" value="(.*?)"/.exec(
    await (await fetch(`${viewer.url}${page}/case?id=order`)).text(),
  );
  const body = new URLSearchParams({ anchor, label: "fail" });
  await fetch(`${viewer.url}${page}/labels?id=order`, { method: "POST", headers: { origin: viewer.url }, body });
  save("project.json", JSON.stringify({ runs, files: filesIn(dir, "*.baseline.json", "runs/*/*.json*", "labels/*") }));
}

async function writeExploration() {
  using place = shop();
  const { summary } = await place.explore("faulty", "--max-rounds", "1");
  save("exploration.json", JSON.stringify({ summary, files: filesIn(place.dir, "runs/explorations/*/*.json*") }));
}

/** Saves a database, and the API's answers from it. */
async function writeDatabase(database) {
  using gateway = explorerGateway();
  await using service = await startService({ database, files: { "proofmark.yaml": CONFIG }, env: gateway.env });
  addAssistant(service.dir.path);
  const rows = answers(30, 0.9, { more: (index) => ({ tags: [`tag${index % 2}`], expected: "thanks" }) });
  const spec = { subject: { kind: "system" }, dataset: { kind: "fixed", rows }, evaluators: ["contains"] };
  await service.put("gate", { ...spec, thresholds: { overall_score: 0.5 } });
  const first = (await service.finished(await service.begin("gate"))).id;
  await service.request("PUT", "/v1/evaluations/gate/baseline", { run_id: first });
  await service.put("gate", { ...spec, thresholds: { regression: {} } });
  const second = await service.finished(await service.begin("gate"));
  if (second.classification !== "pass") throw new Error(JSON.stringify(second.reasons));

  const monitor = await monitorOn(service, "bot", {
    evaluators: [{ kind: "pii", fail_hard: true }],
    monitor: { retention: "36500d" },
  });
  await monitor.send([...answers(5, 1), { input: "Who?", output: "Write to jane.doe@example.com." }]);
  await monitor.scored(6);
  const [alert] = await until(async () => (await monitor.alerts()).length > 0 && monitor.alerts());

  const request = { intent: INTENT, subject: "agent:refunds", subject_version: "faulty", max_rounds: 1 };
  const exploration = `/v1/explorations/${(await service.post("/v1/explorations", request)).body.id}`;
  await until(async () => (await service.get(exploration)).body.status === "finished");

  const runs = [first, second.id].flatMap((id) => [`/v1/runs/${id}`, `/v1/runs/${id}/cases`]);
  const replies = {};
  for (const path of [
    ...runs,
    "/v1/evaluations/gate",
    "/v1/evaluations/gate/baseline",
    `/v1/alerts/${alert.id}`,
    exploration,
  ]) {
    const { status, body } = await service.get(path);
    if (status !== 200) throw new Error(`${path} answered ${status}`);
    replies[path] = body;
  }
  await service.server.kill("SIGTERM");
  save(`${database}.json`, JSON.stringify({ token: service.tokens.admin, replies }));
  if (database === "postgres") {
    save("postgres.sql", runPostgresTool("pg_dump", ["--no-owner", service.storeFlags.at(-1)]));
  } else {
    using sqlite = new Database(join(service.dir.path, "data/proofmark.db"));
    sqlite.run("vacuum into ?", [join(service.dir.path, "copy.db")]);
    save("sqlite.db", readFileSync(join(service.dir.path, "copy.db")));
  }
}

await writeProject();
await writeExploration();
await writeDatabase("sqlite");
await writeDatabase("postgres");
