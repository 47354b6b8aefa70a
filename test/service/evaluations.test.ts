import { describe, expect, test } from "bun:test";
import { definition } from "../support/project.ts";
import { DATABASES, until } from "../support/service.ts";
import { live, recorded, sharedService, times } from "./fixtures.ts";

const files = {
  "proofmark.yaml": `subjects:\n  echo: { kind: agent, cmd: [echo, '{"final_text":"yes {version}"}'] }\nevaluators:\n  slow: { module: slow.ts }\n`,
  "slow.ts": `import { writeFileSync } from "node:fs";
    const sleepSync = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    export default () => (writeFileSync(new URL("began", import.meta.url), ""), sleepSync(100), true);`,
  "cases.jsonl": '{"input":"on the server","expected":"yes","output":"yes"}\n',
  "schema.json": "{}",
  "check.ts": 'import { writeFileSync } from "node:fs"; writeFileSync("ran", ""); export default () => 1;',
};

describe.each(DATABASES)("evaluations on %s", (database) => {
  const shared = sharedService(database, { files, ownProcess: true });
  const upload = (body, name = "suite") => shared.service.request("PUT", `/v1/evaluations/${name}`, body);

  test("each change is a version, and any version can be read and gated", async () => {
    const { service } = shared;
    const [first, second] = [definition(recorded(2), "v"), definition(recorded(2, 1), "v")];
    expect(await upload(first, "v")).toMatchObject({ status: 201, body: { version: 1, created_by: "admin" } });
    expect(await upload(first, "v")).toMatchObject({ status: 200, body: { version: 1 } });
    expect(await upload(second, "v")).toMatchObject({ status: 201, body: { version: 2 } });
    expect((await service.get("/v1/evaluations/v")).body.definition).toBe(second);
    expect((await service.get("/v1/evaluations/v?version=1")).body.definition).toBe(first);
    expect((await service.get("/v1/evaluations/v?version=3")).status).toBe(404);
    expect((await service.gate("v")).status).toBe(422);
    const earlier = await service.gate("v", { version: 1 });
    expect(earlier).toMatchObject({ status: 200, body: { provenance: { definitionVersion: 1 } } });

    const page = (await service.get("/v1/evaluations/v/versions?limit=1")).body;
    expect(page).toMatchObject({ versions: [{ version: 2 }] });
    const last = (await service.get(`/v1/evaluations/v/versions?limit=1&cursor=${page.next}`)).body;
    expect(last).toMatchObject({ versions: [{ version: 1 }], next: null });

    expect((await service.request("DELETE", "/v1/evaluations/v")).status).toBe(204);
    expect((await service.gate("v")).body).toMatchObject({ status: 404, code: "not_found" });
    expect((await service.get(`/v1/runs/${earlier.body.id}`)).status).toBe(200);
  });

  test("simultaneous uploads get one version each", async () => {
    const replies = await Promise.all(times(8, (n) => shared.service.put("race", recorded(n + 1))));
    expect(replies.map(({ version }) => version).sort()).toEqual(times(8, (n) => n + 1));
    const { evaluations } = (await shared.service.get("/v1/evaluations")).body;
    expect(evaluations.filter(({ name }) => name === "race")).toMatchObject([{ version: 8 }]);
  });

  test("a name may hold spaces, slashes and any script", async () => {
    const name = "café / 返金 100%";
    expect((await upload(definition(recorded(1), name), encodeURIComponent(name))).status).toBe(201);
    expect(await shared.service.gate(encodeURIComponent(name))).toMatchObject({ status: 200, body: { suite: name } });
  });

  test("the URL names the evaluation, but a Definition cannot replace one of another name", async () => {
    const { service } = shared;
    for (const name of ["staging", "production"]) {
      expect((await upload(definition(recorded(1), "support"), name)).status).toBe(201);
      expect(await service.gate(name)).toMatchObject({ status: 200, body: { suite: name } });
    }
    expect((await upload(definition(recorded(1, 1), "support"), "staging")).status).toBe(201);
    expect((await upload(definition(recorded(1), "easy"), "staging")).body.code).toBe("conflict");
    expect((await service.gate("staging")).status).toBe(422);
    expect((await upload(definition(recorded(1)), "x".repeat(3000))).body.code).toBe("invalid_value");
  });

  test("curl's default content type is taken, and the line breaks that its -d drops are explained", async () => {
    const headers = { "content-type": "application/x-www-form-urlencoded" };
    const put = (body) => shared.service.request("PUT", "/v1/evaluations/curl", body, { headers });
    const yaml = definition(recorded(1), "curl");
    expect((await put(yaml)).status).toBe(201);
    expect((await put(JSON.stringify(Bun.YAML.parse(yaml)))).status).toBe(201);
    expect((await put(yaml.replaceAll("\n", ""))).body.detail).toContain("--data-binary");
  });

  test.each([
    ["a misspelt key", `${definition(recorded(1))}  treshold: 1\n`, "unknown_key", /^definition:\d+: .*thresholds/],
    ["broken YAML", "kind: [", "invalid_yaml", /^definition:1/],
    ["a repeated key", `${definition(recorded(1))}  evaluators: []\n`, "invalid_yaml", /unique/],
    ["an empty body", "", "invalid_value", /Definition/],
    ["no rows", definition(recorded(0)), "no_cases", /no rows/],
    ["no checks", definition(recorded(1, 0, { evaluators: [] })), "no_checks", /c0/],
    [
      "a bad check behind a version that is not known yet",
      definition(live("m", 1, { subject: { kind: "agent", ref: "echo" }, evaluators: [] })),
      "no_checks",
      /c0/,
    ],
  ])("%s is refused at upload", async (_, body, code, detail) => {
    expect((await upload(body)).body).toMatchObject({ status: 400, code, detail: expect.stringMatching(detail) });
    expect((await shared.service.get("/v1/evaluations/suite")).status).toBe(404);
  });

  test("a Definition is data: it reaches no command, module, file, variable or URL", async () => {
    const { service, gateway } = shared;
    const subject = (subject) => live("m", 1, { subject });
    const check = (evaluator) => recorded(1, 0, { evaluators: [evaluator] });
    const prompt = (template) => subject({ kind: "prompt", model: "m", template });
    const attempts = [
      [subject({ kind: "agent", cmd: ["touch", "ran"] }), "not_allowed"],
      [subject({ kind: "agent", cmd: ["touch", "ran", "{version}"] }), "not_allowed"],
      [subject({ kind: "agent", module: "check.ts" }), "not_allowed"],
      [subject({ kind: "agent", module: "agent.py", python: ["touch", "ran"] }), "not_allowed"],
      [subject({ kind: "agent", cmd: ["touch", "ran"], persistent: true }), "not_allowed"],
      [subject({ kind: "agent", ref: "echo", python: ["touch", "ran"] }), "invalid_value"],
      [check({ kind: "custom", params: { module: "check.py", python: ["touch", "ran"] } }), "not_allowed"],
      [check({ kind: "custom", params: { cmd: ["touch", "ran"], persistent: true } }), "not_allowed"],
      [subject({ kind: "agent", ref: "echo", cmd: ["touch", "ran"] }), "invalid_value"],
      [subject({ kind: "bot", url: gateway.url }), "not_allowed"],
      [check({ kind: "custom", params: { module: "check.ts" } }), "not_allowed"],
      [recorded(1, 0, { dataset: { kind: "file", path: "cases.jsonl" } }), "file_not_found"],
      [recorded(1, 0, { dataset: { kind: "file", path: `${service.dir.path}/*.jsonl` } }), "file_not_found"],
      [prompt('{% include "cases.jsonl" %}'), "invalid_template"],
      [prompt("{{ env.KONTINENT_API_KEY }}"), "unknown_variable"],
      [prompt("{{ input }}".repeat(90_000)), "invalid_template"],
      [prompt("{% for i in (1..1000000000) %}{% endfor %}"), "invalid_template"],
      [
        check({ kind: "matches_schema", params: { schema: { $ref: `${gateway.url}/schema.json` } } }),
        expect.any(String),
      ],
      [check({ kind: "matches_schema", params: { schema: { $ref: "schema.json" } } }), expect.any(String)],
    ];
    const calls = gateway.requests.length;
    for (const [spec, code] of attempts) {
      expect([spec, (await upload(definition(spec))).body]).toMatchObject([spec, { status: 400, code }]);
    }
    expect([service.dir.exists("ran"), gateway.requests.length]).toEqual([false, calls]);
  });

  test("it may name the operator's subjects, and a version is a plain name", async () => {
    const { service } = shared;
    await service.put("agent", live("m", 1, { subject: { kind: "agent", ref: "echo" } }));
    const { status, body } = await service.gate("agent", { subject_version: "v2" });
    expect([status, (await service.cases(body.id))[0].transcript.finalText]).toEqual([200, "yes v2"]);
    for (const subject_version of [undefined, "v2; touch ran", "../v2"]) {
      const refused = await service.gate("agent", { subject_version });
      expect(refused).toMatchObject({ status: 400, body: { reasons: [{ code: "invalid_version" }] } });
    }
  });

  test("a pattern that backtracks gets its verdict", async () => {
    const dataset = { kind: "fixed", rows: [{ input: "q", output: `${"a".repeat(5000)}!` }] };
    const evaluators = [{ kind: "matches_regex", params: { pattern: "^(a+)+$" } }];
    await shared.service.put("pattern", recorded(1, 0, { dataset, evaluators }));
    expect((await shared.service.gate("pattern")).status).toBe(422);
  });

  test("a schema whose references multiply is cut off at its first case", async () => {
    const level = (n) => ({ allOf: times(2, () => ({ $ref: `#/$defs/d${n}` })) });
    const $defs = { d0: { type: "string" }, ...Object.fromEntries(times(40, (n) => [`d${n + 1}`, level(n)])) };
    const evaluators = [{ kind: "matches_schema", params: { schema: { $defs, $ref: "#/$defs/d40" } } }];
    const dataset = { kind: "fixed", rows: times(20, (n) => ({ input: `q${n}`, output: '"text"' })) };
    await shared.service.put("endless", recorded(1, 0, { dataset, evaluators }));
    const { status, body } = await shared.service.gate("endless");
    expect([status, body.reasons[0].code]).toEqual([400, "check_too_slow"]);
    expect((await shared.service.cases(body.id)).filter(({ transcript }) => transcript)).toHaveLength(1);
  });

  test("a traffic subject needs no dataset, and its checks are still tried", async () => {
    const spec = (params) => ({ subject: { kind: "traffic" }, evaluators: [{ kind: "matches_regex", params }] });
    shared.service.dir.write("watched.yaml", definition(spec({ pattern: "a" }), "watched"));
    expect((await shared.service.cli("apply", "watched.yaml")).exitCode).toBe(0);
    expect((await upload(definition(spec({ pattern: "(" })))).body.code).toBe("invalid_regex");
  });

  test("a run can be cancelled during the slow checks of one case", async () => {
    const { service } = shared;
    const evaluators = times(200, () => ({ kind: "custom", params: { ref: "slow" } }));
    await service.put("slow", recorded(1, 0, { evaluators }));
    const id = await service.begin("slow");
    await until(() => service.dir.exists("began"));
    expect((await service.post(`/v1/runs/${id}/cancel`)).status).toBe(202);
    expect((await service.finished(id)).reasons).toMatchObject([{ code: "interrupted" }]);
  });

  test("a large YAML Definition keeps its lines and its spellings", async () => {
    const head = "kind: evaluation\nmetadata: { name: big }\nspec:\n  subject: { kind: system }\n";
    const rows = times(5000, (n) => `      - { id: c${n}, input: q, expected: 007, output: "${n ? "007" : "7"}" }\n`);
    const text = `${head}  evaluators: [{ kind: contains }]\n  dataset:\n    kind: fixed\n    rows:\n${rows.join("")}`;
    expect((await upload(`${text}  trails: 1\n`, "big")).body.detail).toStartWith("definition:5009:");
    expect((await upload(`${text}  [`, "big")).body.code).toBe("invalid_yaml");
    expect((await upload(text, "big")).status).toBe(201);
    expect((await shared.service.gate("big")).body.candidates[0].cases).toMatchObject({ passed: 4999, failed: 1 });
  });

  test("what is past a limit is a 413", async () => {
    const withFile = (path, content) => {
      const form = new FormData();
      form.set("definition", definition(recorded(1, 0, { dataset: { kind: "file", path } })));
      form.set(path, new Blob([content]));
      return form;
    };
    const unannounced = new Blob(["x".repeat(2 << 20)]).stream().pipeThrough(new TransformStream());
    const checks = times(201, () => ({ kind: "is_json" }));
    const replies = [
      await upload("x".repeat(33 << 20)),
      await upload(`# ${"x".repeat(5 << 20)}`),
      await upload(withFile("rows.csv", `id,input,expected,output\n${times(100_001, (n) => `${n},q,a,a\n`).join("")}`)),
      await upload(withFile("rows.yaml", "- { input: q, expected: a, output: a }\n".repeat(10_000))),
      await upload(definition(live("m", 501, { trials: 1000 }))),
      await upload(definition(recorded(1, 0, { evaluators: checks }))),
      await upload(definition(live("m", 1, { candidates: times(201, (n) => `m${n}`) }))),
      await upload(
        definition(live("m", 1, { dataset: { kind: "fixed", rows: [{ input: "q", evaluators: checks }] } })),
      ),
      await shared.service.gate("suite", unannounced),
    ];
    expect(replies.map(({ body }) => [body.status, body.code])).toEqual(replies.map(() => [413, "too_large"]));
  });
});
