import { describe, expect, test } from "bun:test";
import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { browserTabs, noBrowser } from "../support/browser.ts";
import { scriptedGateway } from "../support/gateway.ts";
import { definition, jsonl, parseLines, project } from "../support/project.ts";
import { eventually, follow, listedIds, numbered, shop, shownText, view } from "./fixtures.ts";

const open = browserTabs();
const idsIn = (html) => [...html.matchAll(/\/case\?id=([\w-]+)/g)].map(([, id]) => id);

describe("proofmark view", () => {
  test("answers only at a loopback name, and only to its own pages", async () => {
    using dir = project();
    using viewer = await view(dir);
    const status = async (headers, method = "GET", path = "/") =>
      (await fetch(viewer.url + path, { method, headers })).status;
    expect(viewer.url).toStartWith("http://127.0.0.1:");
    expect([await status({}), await status({ host: "localhost:9" }), await status({ origin: viewer.url })]).toEqual([
      200, 200, 200,
    ]);
    for (const host of ["rebound.test", "localhost.rebound.test", "127.0.0.1.rebound.test:80"]) {
      expect(await status({ host })).toBe(403);
    }
    for (const origin of ["http://other.test", "http://127.0.0.1:1", "null"]) {
      expect([await status({ origin }), await status({ origin }, "POST", "/runs/x/labels")]).toEqual([403, 403]);
    }
    expect(await status({}, "POST", "/runs/x/labels")).toBe(403);
    const policy = (await fetch(viewer.url)).headers.get("content-security-policy");
    expect(policy).toMatch(/^default-src 'none'; style-src 'sha256-\S+'; script-src 'sha256-\S+';.*frame-ancestors/);
  });

  test("says what to do with no runs, shows a new one on reload, and stops in order", async () => {
    using dir = project({ "shop.yaml": definition(shop("new"), "shop") });
    using viewer = await view(dir, "--out", "elsewhere");
    expect(await viewer.text("/")).toMatch(/No runs yet.*proofmark run/);
    await dir.cli("run", "shop.yaml", "--out", "elsewhere");
    expect(await viewer.text("/")).toMatch(/>shop<.*> Fail</);
    viewer.child.kill("SIGINT");
    expect(await viewer.child.exited).toBe(0);
  });

  test("refuses a port that is taken, and a file for --out", async () => {
    using dir = project({ "file.txt": "" });
    using viewer = await view(dir);
    const taken = await dir.cli("view", "--port", new URL(viewer.url).port);
    expect([taken.exitCode, taken.stderr]).toEqual([2, expect.stringContaining("[viewer_port_unavailable]")]);
    expect((await dir.cli("view", "--out", "file.txt")).stderr).toContain("file.txt is a file");
  });

  test("refuses a label form that is too large", async () => {
    using dir = project();
    using viewer = await view(dir);
    const request = {
      method: "POST",
      headers: { origin: viewer.url },
      body: new URLSearchParams({ label: "x".repeat(70_000) }),
    };
    expect((await fetch(`${viewer.url}/runs/x/labels`, request)).status).toBe(413);
  });

  test("serves no run from outside --out", async () => {
    using dir = project({ "shop.yaml": definition(shop("new")) });
    const { run } = await dir.run("shop.yaml");
    using viewer = await view(dir, "--out", "other");
    for (const path of [`/runs/..%2Fruns%2F${run.id}`, `/compare?b=../runs/${run.id}`, "/runs/none", "/nothing"]) {
      expect((await fetch(viewer.url + path)).status).toBe(404);
    }
  });

  test("pages through every case once, failures first, and adds no file to the run", async () => {
    using dir = project(numbered(120, (index) => index % 10 !== 9));
    const { run } = await dir.run("suite.yaml");
    using viewer = await view(dir);
    const pages = [];
    for (const page of [1, 2, 3, 99, "x"]) pages.push(idsIn(await viewer.text(`/runs/${run.id}?page=${page}`)));
    expect(pages.map((ids) => ids.length)).toEqual([50, 50, 20, 20, 50]);
    expect(new Set(pages.flat()).size).toBe(120);
    expect(pages[0].slice(0, 13).map((id) => id.endsWith("9"))).toEqual([...Array(12).fill(true), false]);
    expect(readdirSync(join(dir.path, "runs", run.id)).sort()).toEqual(["cases.jsonl", "run.json"]);
  });

  test("follows an unfinished run: a later line replaces an earlier one, and a cut-off line is left out", async () => {
    using dir = project(numbered(2, () => false));
    const { run, cases } = await dir.run("suite.yaml");
    const reasons = [{ code: "run_unfinished", message: "The run has not finished" }];
    dir.write(`runs/${run.id}/run.json`, JSON.stringify({ ...run, candidates: [], reasons }));
    using viewer = await view(dir);
    const failed = () => viewer.text(`/runs/${run.id}?status=failed`);
    expect(await failed()).toContain("no verdict yet");
    expect(idsIn(await failed())).toEqual(["case-0", "case-1"]);
    // With its keys in another order, as a tool such as jq may leave them.
    const again = Object.fromEntries(Object.entries({ ...cases[0], status: "passed" }).reverse());
    appendFileSync(join(dir.path, "runs", run.id, "cases.jsonl"), `${jsonl([again])}{"id":"case-2","cand`);
    expect(idsIn(await failed())).toEqual(["case-1"]);
  });

  test("lists a damaged run and one that never started, each with its reason", async () => {
    using dir = project({ "bad.yaml": definition({ ...shop("new"), treshold: 1 }), "runs/torn/run.json": "{" });
    const { run } = await dir.run("bad.yaml");
    using viewer = await view(dir);
    expect(await viewer.text("/")).toContain("Unreadable runs");
    expect(await viewer.text("/runs/torn")).toContain("run_unreadable");
    expect(await viewer.text(`/runs/${run.id}`)).toMatch(/Config error.*treshold/s);
  });

  test("a damaged record or line of results costs no other page, nor the run's verdict", async () => {
    using dir = project({ "shop.yaml": definition(shop("new"), "shop") });
    const { run } = await dir.run("shop.yaml");
    const [candidate] = run.candidates;
    const damages = [[null], [{ ...candidate, scores: null }], [{ ...candidate, classification: "?" }]];
    for (const [index, candidates] of damages.entries()) {
      dir.write(`runs/damaged-${index}/run.json`, JSON.stringify({ ...run, candidates }));
    }
    appendFileSync(join(dir.path, "runs", run.id, "cases.jsonl"), "<<<<<<< HEAD\n");
    using viewer = await view(dir);
    expect(await viewer.text("/")).toMatch(/Unreadable runs.*damaged-\d.*damaged-\d.*damaged-\d.*>shop</s);
    expect(await viewer.text(`/compare?b=${run.id}`)).toContain("No earlier run");
    expect(await viewer.text(`/runs/${run.id}`)).toMatch(
      /Fail.*a check or a threshold.*cases cannot be read.*cases.jsonl/s,
    );
  });

  test.each([
    ["a torn line", '{"id":"mine"}\n\n{"id":\n', "shop.jsonl:3: This line is not a JSON object"],
    ["UTF-16", Buffer.from('\ufeff{"id":"mine"}\n', "utf16le"), "UTF-8"],
  ])("a labels file with %s leaves the case readable, and says why there are no buttons", async (_, labels, why) => {
    using gateway = scriptedGateway(() => ({ reasoning: "It reads well.", score: 9 }));
    const spec = { ...shop("new"), judge_model: "judge", evaluators: ["goal_completion"] };
    using dir = project({ "shop.yaml": definition(spec, "shop") }, gateway.env);
    const { run } = await dir.run("shop.yaml");
    await Bun.write(join(dir.path, "labels/shop.jsonl"), labels);
    using viewer = await view(dir);
    const page = await viewer.text(`/runs/${run.id}/case?id=greeting`);
    expect(page).toMatch(new RegExp(`It reads well.*Labelling is off.*${why}.*hello there`, "s"));
    expect(page).not.toContain("<form");
  });

  test("spells out a direction override in the name of a case, tag, candidate or check", async () => {
    const rows = ["a", "b"].map((model) => ({
      ...{ id: "case\u202e", tags: ["tag\u202e"], model: `${model}\u202e` },
      ...{ input: "a", expected: "b", output: "c" },
    }));
    const evaluators = [{ name: "check\u202e", kind: "contains" }];
    using dir = project({ "suite.yaml": definition({ ...shop("new"), evaluators, dataset: { kind: "fixed", rows } }) });
    const { run } = await dir.run("suite.yaml");
    using viewer = await view(dir);
    for (const path of ["", "/case?id=case%E2%80%AE"]) {
      const text = (await viewer.text(`/runs/${run.id}${path}`)).replace(/<[^>]*>/g, " ");
      expect(text).toContain("case\\u202e");
      expect(text.match(/\S*\u202e/g)).toBeNull();
    }
  });

  test("shows an error as an error, and spells out characters that would reorder text", async () => {
    const rows = [
      { id: "down", input: "a", expected: "b", output: { error: "upstream 502" } },
      { id: "turned", input: "a", expected: "b", output: "pay \u202e01 euros" },
    ];
    using dir = project({ "suite.yaml": definition({ ...shop("new"), dataset: { kind: "fixed", rows } }) });
    const { run } = await dir.run("suite.yaml");
    using viewer = await view(dir);
    expect(idsIn(await viewer.text(`/runs/${run.id}?status=errored`))).toEqual(["down"]);
    expect(await viewer.text(`/runs/${run.id}/case?id=down`)).toMatch(/errored.*transcript_error.*upstream 502/);
    expect(await viewer.text(`/runs/${run.id}/case?id=turned`)).toContain("pay \\u202e01 euros");
  });
});

describe.skipIf(noBrowser)("the viewer in a browser", () => {
  test("shows a suite's trend, and compares a run with the one before", async () => {
    using dir = project({ "old.yaml": definition(shop("old"), "shop"), "new.yaml": definition(shop("new"), "shop") });
    await dir.run("old.yaml");
    await dir.run("new.yaml");
    using viewer = await view(dir);
    await using page = await open(viewer.url);
    expect(await page.locator(".dot title").allTextContents()).toEqual([
      expect.stringContaining("old: 0.6, Fail"),
      expect.stringContaining("new: 0.4, Fail"),
    ]);
    await page.locator("tbody a").first().click();
    await follow(page, "Compare", "Comparison");
    expect(await listedIds(page)).toEqual(["order", "returns", "invoice"]);
    await follow(page, "returns", "returns");
    expect(await shownText(page, ".answer h2")).toEqual(["Before: old", "After: new"]);
  });

  test.each(["suite", "row"])("marks a %s's judge right or wrong, and calibrate asks it the same", async (owner) => {
    using gateway = scriptedGateway(() => ({ reasoning: "It reads well.", score: 9 }));
    const spec = { ...shop("new"), judge_model: "judge", evaluators: [] };
    const holders = owner === "suite" ? [spec] : spec.dataset.rows;
    for (const holder of holders) holder.evaluators = [{ name: "achieved", kind: "goal_completion" }];
    using dir = project({ "shop.yaml": definition(spec, "shop") }, gateway.env);
    const { run } = await dir.run("shop.yaml");
    const asked = gateway.requests.splice(0).map(({ text }) => text);
    dir.write("labels/shop.jsonl", '\ufeff{"id":"mine","input":"a","output":"b"}\r\n\r\n');
    using viewer = await view(dir);
    await using page = await open(viewer.url);
    const mark = async (id, name, pressed) => {
      await page.goto(`${viewer.url}/runs/${run.id}/case?id=${id}`);
      expect(await shownText(page, ".checks .text")).toEqual(["It reads well."]);
      await page.getByRole("button", { name }).click();
      await eventually(() => shownText(page, "[aria-pressed=true]"), pressed);
    };
    await mark("invoice", "Right", ["Right"]);
    await mark("invoice", "Right", []);
    await mark("order", "Right", ["Right"]);
    await mark("order", "Wrong", ["Wrong"]);
    await mark("greeting", "Right", ["Right"]);
    const rows = parseLines(dir.read("labels/shop.jsonl"));
    expect(rows.map(({ id, label }) => [id, label])).toEqual([
      ["mine", undefined],
      ["order", "fail"],
      ["greeting", "pass"],
    ]);
    const row = { id: "greeting", input: "Say hello.", expected: "hello", output: "hello there" };
    expect(rows[2]).toEqual({ ...row, label: "pass", evaluator: "achieved", suite: "shop" });

    const [, ...command] = (await shownText(page, ".label code"))[0].split(" ");
    const calibration = JSON.parse((await dir.cli(...command, "--json", "--no-cache")).stdout);
    expect(calibration.labels).toMatchObject({ passed: 1, failed: 1 });
    expect(gateway.requests.map(({ text }) => asked.includes(text))).toEqual([true, true]);
    expect(page.faults).toEqual([]);
  });
});
