import { expect, test } from "bun:test";
import { definition, project } from "../support/project.ts";
import { startService } from "../support/service.ts";
import { shop, view } from "./fixtures.ts";

/** Gives a stored run a reason whose remedy the command line and the dashboard each word in their own way. */
const withRemedy = (record) =>
  JSON.stringify({
    ...record,
    reasons: [{ code: "rate_limited", message: "Too many calls.", remedy: { action: "lower_concurrency" } }],
  });

test("every report and the viewer put a remedy in the command line's words", async () => {
  using dir = project({ "shop.yaml": definition(shop("new")) });
  const { run } = await dir.run("shop.yaml");
  dir.write(`runs/${run.id}/run.json`, withRemedy(run));
  const files = ["--markdown", "report.md", "--junit", "report.xml", "--html", "report.html"];
  const { stdout } = await dir.cli("report", "runs", ...files);
  using viewer = await view(dir);
  const reports = ["report.md", "report.xml", "report.html"].map(dir.read);
  for (const text of [stdout, ...reports, await viewer.text(`/runs/${run.id}`)]) {
    expect(text).toContain("Too many calls. Lower --concurrency");
  }
});

test("the dashboard puts the same remedy in its own words", async () => {
  await using service = await startService();
  await service.put("shop", shop("new"));
  const { id } = (await service.gate("shop")).body;
  const { record } = await service.db.selectFrom("runs").select("record").where("id", "=", id).executeTakeFirst();
  await service.db
    .updateTable("runs")
    .set({ record: withRemedy(JSON.parse(record)) })
    .where("id", "=", id)
    .execute();
  const { text } = await service.get(`/runs/${id}`);
  expect(text).toContain("Too many calls. Lower the Definition&#39;s concurrency, then run it again.");
  expect(text).not.toContain("--concurrency");
});
