import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { startSession } from "../../src/storage/sql/tables/sessions.ts";
import { browserTabs, noBrowser } from "../support/browser.ts";
import { definition, project } from "../support/project.ts";
import { DATABASES, startService } from "../support/service.ts";
import { eventually, follow, listedIds, MARKUP, shop, shownText, view } from "./fixtures.ts";

const open = browserTabs();
const HOSTILE = `../${MARKUP}`;

/** Each way to show the same failing run: how to start it, and the run's address. */
const WAYS = {
  async report(stack) {
    const dir = stack.use(project({ "shop.yaml": definition(shop("old", "new"), "shop") }));
    expect((await dir.cli("run", "shop.yaml", "--html", "out/report.html")).exitCode).toBe(1);
    return { url: pathToFileURL(join(dir.path, "out/report.html")).href };
  },
  async viewer(stack) {
    const dir = stack.use(project({ "shop.yaml": definition(shop("old", "new"), "shop") }));
    const { run } = await dir.run("shop.yaml");
    return { url: `${stack.use(await view(dir)).url}/runs/${run.id}` };
  },
  ...Object.fromEntries(
    DATABASES.map((database) => [
      `dashboard on ${database}`,
      async (stack) => {
        const service = stack.use(await startService({ database }));
        await service.put("shop", shop("old", "new"));
        const { body } = await service.gate("shop");
        const value = await startSession(service.db, service.tokens.read);
        const cookie = { name: "proofmark_session", value, domain: "127.0.0.1", path: "/" };
        return { url: `${service.url}/runs/${body.id}`, storageState: { cookies: [cookie] } };
      },
    ]),
  ),
};

test.skipIf(noBrowser)("with twelve candidates and long names, the gates and figures stay in sight", async () => {
  const long = "w".repeat(180);
  const spec = { ...shop(long, ..."bcdefghijk", "old"), evaluators: [{ name: long, kind: "contains" }] };
  using dir = project({ "shop.yaml": definition(spec, "shop") });
  await dir.cli("run", "shop.yaml", "--html", "report.html");
  await using page = await open(pathToFileURL(join(dir.path, "report.html")).href);
  const box = (selector) => page.locator(`${selector} >> visible=true`).first().boundingBox();
  expect((await box(".gate")).y).toBeLessThan(page.viewportSize().height);
  expect(await shownText(page, ".banner summary")).toEqual(["6 more reasons"]);
  for (const title of ["Candidates", "Scores"]) {
    const { x, width } = await box(`.card:has(h2:text-is("${title}")) td`);
    expect(x + width).toBeLessThan(page.viewportSize().width);
  }
  await page.locator(".cases .scroll").evaluate((list) => list.scrollTo(list.scrollWidth, 0));
  expect((await box(".matrix tbody th")).x).toBeGreaterThan(0);
});

describe.skipIf(noBrowser).each(Object.keys(WAYS))("the %s", (way) => {
  const stack = new AsyncDisposableStack();
  let site;
  beforeAll(async () => {
    site = await WAYS[way](stack);
  });
  afterAll(() => stack.disposeAsync());
  const openRun = (options = {}) => open(site.url, { storageState: site.storageState, ...options });

  test("leads from a failing verdict to the transcript, its tool call and the diff", async () => {
    await using page = await openRun();
    expect((await shownText(page, ".banner"))[0]).toMatch(
      /Fail: a check or a threshold.*new: pass_rate 0.4 is under 0.9/s,
    );
    expect((await shownText(page, ".gate"))[0]).toMatch(/pass_rate ≥ 0.9.*0.4 0.\d+ to 0.\d+\s+✕ Missed/s);
    expect(await listedIds(page)).toEqual(["returns", "order", "invoice", HOSTILE, "greeting"]);

    await follow(page, "order", "order");
    expect(await shownText(page, ".answer h2")).toEqual(["old", "new"]);
    await page.locator(".call summary >> visible=true").click();
    expect((await shownText(page, ".conversation"))[1]).toMatch(
      /Where is order 17\?.*lookup_order.*"order": 17.*"depot": "Linz".*It is in Graz\./s,
    );

    await page.keyboard.press("k");
    await eventually(() => shownText(page, "h1"), ["returns"]);
    expect([await shownText(page, ".diff del"), await shownText(page, ".diff ins")]).toEqual([["30"], ["14"]]);
    await page.reload();
    expect(await shownText(page, "h1")).toEqual(["returns"]);
    expect(page.faults).toEqual([]);
  });

  test("filters and searches, and the address keeps the filter", async () => {
    await using page = await openRun();
    const filter = async (choices, expected) => {
      for (const name of ["status", "candidate", "check", "tag"]) {
        await page.selectOption(`[name=${name}]`, choices[name] ?? "");
      }
      await page.fill("[name=search]", choices.search ?? "");
      await Promise.all([way === "report" || page.waitForEvent("load"), page.keyboard.press("Enter")]);
      await eventually(async () => (await listedIds(page)).sort(), expected);
    };
    await filter({ status: "passed" }, ["greeting"]);
    await filter({ status: "mixed" }, ["invoice", "order", "returns"]);
    await filter({ tag: "policy" }, ["invoice", "returns"]);
    await filter({ search: "DEPOT" }, ["order"]);
    await filter({ search: "depot", candidate: "new" }, ["order"]);
    await filter({ search: "depot", candidate: "old" }, []);
    await filter({ search: "nowhere (at all" }, []);
    expect(await shownText(page, ".empty strong")).toEqual(["No case matches"]);
    await filter({ candidate: "old", check: "correct", tag: "policy" }, ["invoice"]);
    await page.reload();
    expect(await listedIds(page)).toEqual(["invoice"]);
    expect(await shownText(page, ".matrix td")).toEqual([expect.stringContaining("No.")]);
    expect(page.faults).toEqual([]);
  });

  test("compares a candidate with the baseline", async () => {
    await using page = await openRun();
    await page.getByRole("link", { name: "2 broke, 1 fixed" }).click();
    await eventually(() => listedIds(page), ["order", "returns", "invoice"]);
    expect((await shownText(page, ".banner"))[0]).toContain("B is 20 points behind, which could be noise");
    await follow(page, "returns", "returns");
    expect(await shownText(page, ".conversation .text")).toEqual(["within 30 days", "within 14 days"]);
  });

  test("shows markup as text, and would not run a script that got in", async () => {
    await using page = await openRun();
    await follow(page, HOSTILE, HOSTILE);
    expect(await shownText(page, ".conversation .text")).toEqual([MARKUP, MARKUP]);
    expect(await page.locator("#planted, img, i, body script, [style]").count()).toBe(0);
    expect(page.faults).toEqual([]);
    await page.evaluate(() =>
      document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = true" })),
    );
    expect(await page.evaluate(() => window.ran)).toBeUndefined();
  });

  test("fits a phone, follows the dark scheme and can be switched by keyboard", async () => {
    await using page = await openRun({ viewport: { width: 360, height: 700 }, colorScheme: "dark" });
    const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await overflow()).toBe(0);
    await follow(page, HOSTILE, HOSTILE);
    expect([await overflow(), await background()]).toEqual([0, "rgb(14, 16, 21)"]);
    await page.getByRole("button", { name: "light and dark" }).press("Enter");
    expect(await background()).toBe("rgb(246, 247, 249)");
  });
});

test.skipIf(noBrowser)("the dashboard asks for a token, keeps the page asked for, and signs out", async () => {
  await using service = await startService();
  await service.put("shop", shop("new"));
  const { body } = await service.gate("shop");
  await using page = await open(`${service.url}/runs/${body.id}/case?id=order`);
  const signIn = async (token) => {
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
  };
  expect(await page.content()).not.toContain("Graz");
  await signIn("pm_wrong");
  await eventually(() => shownText(page, "[role=alert]"), ["That token is unknown or revoked."]);
  await signIn(service.tokens.ingest);
  await eventually(() => shownText(page, "[role=alert]"), ["An ingest token may not read results."]);
  await signIn(` ${service.tokens.read} `);
  await eventually(() => shownText(page, "h1"), ["order"]);
  expect(await page.evaluate(() => document.cookie)).toBe("");
  expect(await page.getByRole("button", { name: "Wrong" }).count()).toBe(0);

  await page.getByRole("button", { name: "Sign out" }).click();
  await eventually(() => shownText(page, "h1"), ["Sign in"]);
  await signIn(service.tokens.read);
  await eventually(() => shownText(page, ".card h2"), ["shop"]);
  await service.dir.cli("token", "revoke", "read", ...service.storeFlags);
  await page.reload();
  expect(await shownText(page, "[role=alert]")).toEqual(["Your session has ended, or its token no longer works."]);
  expect(page.faults).toEqual([]);
});
