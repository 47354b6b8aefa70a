import { expect, test } from "bun:test";
import { definition, project } from "../support/project.ts";
import { shop } from "./fixtures.ts";

test("a table lines up in the terminal when names hold wide or combining characters", async () => {
  using dir = project({ "shop.yaml": definition(shop("old", "日本語のモデル", "cafe\u0301 🙂")) });
  const { stdout } = await dir.cli("run", "shop.yaml");
  const [candidates] = stdout.split("\n\n").filter((block) => block.startsWith("| model"));
  const lines = candidates.split("\n");
  expect([lines.length, new Set(lines.map((line) => Bun.stringWidth(line))).size]).toEqual([5, 1]);
});
