import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "@babel/parser";
import { ROOT } from "../support/project.ts";

/** Each name that a module exports, with the doc comment that an editor shows for it. */
function exportsOf(file) {
  const { body } = parse(readFileSync(file, "utf8"), { sourceType: "module", plugins: ["typescript"] }).program;
  const entries = body.flatMap(({ type, source, specifiers, declaration, leadingComments }) => {
    const comment = leadingComments?.findLast((each) => each.value.startsWith("*"))?.value;
    if (source && type.startsWith("Export")) {
      const theirs = source.value.startsWith(".") ? exportsOf(join(dirname(file), source.value)) : new Map();
      if (type === "ExportAllDeclaration") return [...theirs];
      return specifiers.map(({ local, exported }) => [exported.name, theirs.get(local.name) ?? comment]);
    }
    if (type !== "ExportNamedDeclaration" || !declaration) return [];
    return (declaration.declarations ?? [declaration]).map(({ id }) => [id.name, comment]);
  });
  // Overloads share the comment of the first.
  return new Map(entries.sort(([, a], [, b]) => Number(Boolean(a)) - Number(Boolean(b))));
}

test.each([
  ["index.ts", ["defineEval", "runEval", "runCheck", "defineEvaluator", "defineMetric", "contains", "passRate"]],
  ["vitest.ts", ["defineEval"]],
  ["testing.ts", ["scriptedGateway"]],
])("every export of %s has a doc comment, and the main ones an example", (entry, main) => {
  const exported = exportsOf(join(ROOT, "src", entry));
  expect([...exported].filter(([, comment]) => !comment).map(([name]) => name)).toEqual([]);
  expect(main.filter((name) => !exported.get(name)?.includes("@example"))).toEqual([]);
});
