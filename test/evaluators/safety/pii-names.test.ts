import { describe, expect, test } from "bun:test";
import { pii } from "../../../src/evaluators/index.ts";
import { grader } from "../../support/grade.ts";
import { modelSetup, NAMES_MODEL, noLocalModels } from "../../support/local-models.ts";

describe.skipIf(noLocalModels)("pii with a local model", () => {
  const setup = noLocalModels ? undefined : modelSetup();
  const withModel = (params) => grader(pii({ model: NAMES_MODEL, ...params }), setup);

  test("finds names beside the other types, and shows them masked", async () => {
    const check = await withModel();
    const text = "😀 I spoke to Maria Keller today. Write to ann@example.com.";
    const score = await check(text);
    const found = score.details.findings.map(({ type, start, end }) => `${type} ${text.slice(start, end)}`);
    expect(found).toEqual(["name Maria Keller", "email ann@example.com"]);
    expect(JSON.stringify(score)).not.toMatch(/Maria|Keller/);
    expect((await check("Your parcel left Hamburg on Monday.")).passed).toBe(true);
  });

  test("lets an allowed name pass, and fails on one that was masked earlier", async () => {
    const check = await withModel({ types: "name", allow: "maria keller" });
    expect((await check("I spoke to Maria Keller today.")).passed).toBe(true);
    expect((await check("I spoke to [proofmark:name] today.")).comment).toBe("found name (masked earlier)");
  });

  test("refuses a type that the model has no label for", async () => {
    await expect(withModel({ types: ["name", "address"] })).rejects.toThrow('cannot find the type "address" with');
  });
});
