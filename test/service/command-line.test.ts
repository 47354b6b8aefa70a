import { describe, expect, test } from "bun:test";
import { scriptedGateway, toolCalls } from "../support/gateway.ts";
import { freePort } from "../support/postgres.ts";
import { CLI, definition, jsonl, project } from "../support/project.ts";
import { startService, until } from "../support/service.ts";
import { live, never, recorded, sharedService } from "./fixtures.ts";

const obeys = ({ text }) => (text.includes("Say yes") ? "yes" : "no");
const models = {
  obeys,
  silent: never,
  judge: ({ text }) => ({ reasoning: "Read.", score: text.includes("Must be kind") ? 9 : 0 }),
  loadsSkill: (request) =>
    request.messages.at(-1).role === "tool"
      ? obeys(request)
      : toolCalls({ name: "load_skill", arguments: { name: "agree" } }),
};
const skill = (body) => `---\nname: agree\ndescription: For questions.\n---\n${body}`;

describe("apply and gate", () => {
  const shared = sharedService("sqlite", {
    models,
    files: {
      "proofmark.yaml": "judge_model: judge\nevaluators:\n  always: { module: always.ts }\n",
      "always.ts": "export default () => true;",
    },
  });
  /** A checkout of its own, which has neither the service's proofmark.yaml nor its gateway. */
  const checkout = (files) =>
    project(files, { PROOFMARK_SERVER: shared.service.url, PROOFMARK_TOKEN: shared.service.tokens.admin });

  test("apply sends the files that a Definition refers to, every version of its prompt, and no others", async () => {
    using dir = checkout({
      "evals/support.eval.yaml": definition(
        {
          subject: { kind: "prompt", ref: "prompts/{version}.md", model: "obeys" },
          dataset: { kind: "file", path: ["../data/*.csv", "more.jsonl"] },
          evaluators: [
            { kind: "custom", params: { ref: "always" } },
            { kind: "contains" },
            { kind: "rubric", params: { rubric_ref: "rubrics/kind.md" } },
          ],
        },
        "support",
      ),
      "data/größe 1.csv": "input,expected\n.env,yes\n",
      "evals/more.jsonl": jsonl([
        {
          input: "b",
          expected: "yes",
          evaluators: [{ kind: "rubric", name: "own", params: { rubric_ref: "rubrics/own.md" } }],
        },
      ]),
      "evals/prompts/v1.md": "Say yes.",
      "evals/prompts/v2.md": "Say no.",
      "evals/rubrics/kind.md": "Must be kind.",
      "evals/rubrics/own.md": "Must be kind, again.",
      "evals/rubrics/unused.md": "Unused.",
      "evals/.env": "KEY=private",
    });
    expect(await dir.cli("apply", "evals")).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining("now version 1"),
    });
    expect((await shared.service.get("/v1/evaluations/support")).body.files).toEqual([
      ...["../data/größe 1.csv", "more.jsonl", "prompts/v1.md", "prompts/v2.md", "rubrics/kind.md", "rubrics/own.md"],
    ]);
    expect((await dir.cli("apply", "evals")).stdout).toContain("unchanged at version 1");
    const exits = [];
    for (const version of ["v1", "v2", "v3"])
      exits.push((await dir.cli("gate", "support", "--subject-version", version)).exitCode);
    expect(exits).toEqual([0, 1, 2]);
    dir.write("next.md", "Say yes, please.");
    expect((await dir.cli("gate", "support", "--draft", "next.md")).exitCode).toBe(0);
  });

  test("a skill's folder is applied, and a draft of it gated", async () => {
    using dir = checkout({
      "s.yaml": definition(live("", 1, { subject: { kind: "skill", ref: "agree", model: "loadsSkill" } }), "skill"),
      "agree/SKILL.md": skill("Say yes."),
      "agree/notes/empty.md": "",
      "next/SKILL.md": skill("Say no."),
    });
    expect((await dir.cli("apply", "s.yaml")).stdout).toContain("with 2 files");
    expect((await dir.cli("gate", "skill")).exitCode).toBe(0);
    expect((await dir.cli("gate", "skill", "--draft", "next")).exitCode).toBe(1);
  });

  test("a Definition or draft that is not UTF-8 is refused, as it is by a local run", async () => {
    // Decoded loosely, both words become the same text, and the wrong answer would pass.
    const rows = [{ input: "?", expected: "Größe", output: "Grüße" }];
    const latin1 = Buffer.from(definition(recorded(0, 0, { dataset: { kind: "fixed", rows } }), "latin"), "latin1");
    using dir = checkout({});
    await Bun.write(`${dir.path}/latin.yaml`, latin1);
    await Bun.write(`${dir.path}/next/SKILL.md`, Buffer.from(skill("Grüße."), "latin1"));
    const refused = { exitCode: 2, stderr: expect.stringContaining("[not_utf8]") };
    expect(await dir.cli("apply", "latin.yaml")).toMatchObject(refused);
    expect((await dir.cli("gate", "latin", "--draft", "next")).stdout).toContain("[not_utf8]");
    const headers = { authorization: `Bearer ${shared.service.tokens.admin}` };
    const reply = await fetch(`${shared.service.url}/v1/evaluations/latin`, { method: "PUT", headers, body: latin1 });
    expect([reply.status, (await reply.json()).code]).toEqual([400, "not_utf8"]);
  });

  test("a committed baseline goes with its Definition", async () => {
    const suite = (wrong) => definition(recorded(40, wrong, { thresholds: { regression: {} } }), "kept");
    using dir = checkout({ "kept.yaml": suite(2) });
    await dir.cli("baseline", "accept", "kept.yaml");
    dir.write("kept.yaml", suite(20));
    await dir.cli("apply", "kept.yaml");
    const { status, body } = await shared.service.gate("kept");
    expect([status, body.candidates[0].comparison.broke.count]).toEqual([422, 18]);
    const replaced = await shared.service.request("PUT", "/v1/evaluations/kept/baseline", { run_id: body.id });
    expect(replaced.status).toBe(409);
  });

  test("apply reports each refusal with its file and line, and applies the rest", async () => {
    using dir = checkout({
      "a.yaml": definition(live("m", 1, { subject: { kind: "agent", cmd: ["true"] } }), "a"),
      "b.yaml": definition(recorded(1), "b"),
      "c.yaml": definition(recorded(2), "b"),
      "d.eval.ts": "",
    });
    const { exitCode, stdout, stderr } = await dir.cli("apply", ".");
    expect([exitCode, stdout]).toEqual([2, expect.stringContaining("b is now version 1")]);
    expect(stderr).toMatch(/a\.yaml:\d+: .*\[not_allowed\]\n.*c\.yaml: .*\[duplicate_name\]\n.*d\.eval\.ts: /);
  });

  test("gate prints, reports and exits as a local run does", async () => {
    using dir = checkout({ "same.yaml": definition(recorded(5, 2), "same") });
    await dir.cli("apply", "same.yaml");
    const local = await dir.cli("run", "same.yaml", "--junit", "local.xml");
    const remote = await dir.cli("gate", "same", "--junit", "remote.xml");
    const timeless = (text) => text.replace(/Results: .*|\d{8}-[\w-]+|time\w*="[^"]*"|[\d.]+ ?m?s\b/g, "");
    expect([remote.exitCode, timeless(remote.stdout)]).toEqual([1, timeless(local.stdout)]);
    expect(timeless(dir.read("remote.xml"))).toBe(timeless(dir.read("local.xml")));
    const { stdout, stderr } = await dir.cli("gate", "same", "--json");
    expect([JSON.parse(stdout).classification, stderr]).toEqual([
      "regression",
      expect.stringContaining("KONTINENT_EVAL_RESULT"),
    ]);
  });

  test("Ctrl-C cancels the gate's run, and no other", async () => {
    const { service, gateway } = shared;
    using dir = checkout({});
    await service.put("endless", live("silent", 1));
    const other = await service.begin("endless");
    const gate = dir.spawn([CLI, "gate", "endless"]);
    await until(() => gateway.requests.filter(({ model }) => model === "silent").length === 2);
    gate.kill("SIGINT");
    expect(await gate.exited).toBe(3);
    const [, id] = /Run (\S+)\s+was\s+cancelled/.exec(await gate.stdout.text());
    expect((await service.finished(id)).reasons).toMatchObject([{ code: "interrupted" }]);
    expect((await service.get(`/v1/runs/${other}`)).body.status).toBe("running");
  });

  test("a run that someone else cancels says so in the gate's output and on its page", async () => {
    const { service } = shared;
    await service.put("halted", live("silent", 1));
    const gate = service.cli("gate", "halted");
    const running = async () => (await service.get("/v1/runs?evaluation=halted&status=running")).body.runs[0];
    const { id } = await until(running);
    await service.post(`/v1/runs/${id}/cancel`);
    const { exitCode, stdout } = await gate;
    expect(exitCode).toBe(3);
    for (const shown of [stdout, (await service.get(`/runs/${id}`)).text]) {
      expect(shown).toContain("the run was cancelled before it finished");
      expect(shown).not.toContain("infrastructure");
    }
  });

  test("whatever is not a verdict from the service fails the gate", async () => {
    using dir = checkout({});
    const answers = {
      page: () => new Response("<h1>Welcome</h1>"),
      json: () => Response.json({ verdict: "pass" }),
      proxy: () => new Response("Bad gateway", { status: 502 }),
      moved: () => Response.redirect("/page"),
    };
    using other = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: ({ url }) => answers[url.split("/")[3]]() });
    const outcome = async (...flags) => {
      const { exitCode, stdout } = await dir.cli("gate", "none", ...flags);
      return `${exitCode} ${/classification=(\w+)/.exec(stdout)?.[1]}`;
    };
    for (const server of [
      `http://127.0.0.1:${freePort()}`,
      ...Object.keys(answers).map((path) => `${other.url}${path}`),
    ]) {
      expect(await outcome("--server", server)).toBe("3 harness_error");
    }
    expect(await outcome()).toBe("2 config_error");
    expect(await outcome("--token", "pm_wrong")).toBe("2 config_error");
  });
});

test("gate waits through a restart of the server", async () => {
  using gateway = scriptedGateway((_, index) => (index === 0 ? never() : "yes"));
  await using service = await startService({ ownProcess: true, env: gateway.env });
  await service.put("suite", live("m", 1));
  const gate = service.dir.spawn([CLI, "gate", "suite", "--server", service.url, "--token", service.tokens.gate]);
  await until(() => gateway.requests.length === 1);
  await service.server.kill();
  await service.start();
  expect(await gate.exited).toBe(0);
  expect((await service.get("/v1/runs")).body.runs).toHaveLength(1);
});
