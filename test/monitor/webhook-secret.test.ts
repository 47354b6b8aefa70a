import { expect, test } from "bun:test";
import { startService } from "../support/service.ts";
import { watching } from "./support.ts";

test("a webhook secret under 24 bytes is refused", async () => {
  const secretOf = (bytes) => `whsec_${Buffer.alloc(bytes, 7).toString("base64")}`;
  const webhooks = ["SHORT", "ENOUGH"].map((name) => `${name}: { url: "http://127.0.0.1:1", secret_env: ${name} }`);
  await using service = await startService({
    files: { "proofmark.yaml": `webhooks: { ${webhooks} }` },
    env: { SHORT: secretOf(23), ENOUGH: secretOf(24) },
  });
  const upload = (name) => service.put("g", watching("bot", { monitor: { webhooks: [name] } }));
  await expect(upload("SHORT")).rejects.toThrow("has a secret of 23 bytes");
  expect((await upload("ENOUGH")).version).toBe(1);
});
