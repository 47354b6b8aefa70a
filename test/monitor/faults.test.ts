import { describe, expect, test } from "bun:test";
import { DATABASES, startService, until } from "../support/service.ts";
import { agentSpans, answers, exportOf, monitorOn, replayed, timed, watching } from "./support.ts";

const BATCH = 500;

describe.each(DATABASES)("on %s", (database) => {
  test("kill -9 under load loses and doubles nothing, and the alert is that of an undisturbed replay", async () => {
    await using service = await startService({ ownProcess: true, database });
    const worker = database === "postgres" ? await service.launch("worker") : undefined;
    const bot = await monitorOn(service, "bot");
    const traced = await monitorOn(service, "traced", { monitor: { trace_wait: "500ms" } });
    const rows = timed(
      [...answers(14_000, 0.9), ...answers(6000, 0.7, { seed: 2 })].map((row, id) => ({ ...row, id })),
    );
    let acknowledged = 0;
    const sending = (async () => {
      while (acknowledged < rows.length) {
        const reply = await bot.send(rows.slice(acknowledged, acknowledged + BATCH)).catch(() => Bun.sleep(20));
        if (reply?.status === 202) acknowledged += BATCH;
      }
    })();

    for (const [trace, at] of [3000, 9000, 14_500].entries()) {
      await until(() => acknowledged >= at);
      expect((await service.post("/v1/traces", exportOf("traced", agentSpans(trace + 1)))).status).toBe(200);
      await Promise.all([service.server.kill(), at === 9000 && worker?.kill()]);
      await service.start();
    }
    await sending;

    const { samples, series } = await bot.scored(rows.length);
    expect((await bot.stored()).map(({ id }) => Number(id))).toEqual(rows.map(({ id }) => id));
    expect((await traced.scored(3)).samples).toBe(3);
    const undisturbed = await replayed(watching("bot"), rows);
    expect([samples, series]).toEqual([rows.length, undisturbed.monitor.series]);
    expect(undisturbed.alerts).toHaveLength(1);
    const [{ message, opened_sample, examples }] = undisturbed.alerts;
    expect(await bot.alerts()).toMatchObject([{ message, opened_sample, examples }]);
  }, 120_000);
});
