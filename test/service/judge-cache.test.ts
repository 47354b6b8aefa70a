import { expect, setSystemTime, test } from "bun:test";
import { join } from "node:path";
import { AnswerCache } from "../../src/gateway/cache.ts";
import { startService, until } from "../support/service.ts";

test("retention deletes old judge replies, and keeps recent ones", async () => {
  await using service = await startService({ args: ["--retention", "1d"] });
  await service.server.kill("SIGTERM");
  using cache = new AnswerCache(join(service.dir.path, "data", "judge-cache"));
  cache.write("judge", "recent", { score: 1 });
  setSystemTime(Date.now() - 2 * 86_400_000);
  for (let key = 0; key < 1500; key++) cache.write("judge", `old ${key}`, { score: 0 });
  setSystemTime();
  expect(cache.read("old 1499")).toEqual({ score: 0 });
  await service.start();
  await until(() => !cache.read("old 0") && !cache.read("old 1499"));
  expect(cache.read("recent")).toEqual({ score: 1 });
});
