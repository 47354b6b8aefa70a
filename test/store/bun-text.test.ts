import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { askBunForTexts } from "../../src/core/source/bun-text/ask-bun.ts";
import { textUnderBun } from "../../src/core/source/bun-text/print.ts";
import { descendantsOf, parseFile } from "../../src/core/source/syntax.ts";
import { project, ROOT } from "../support/project.ts";

/** Real checks and agents, and the code that implements the built-in ones. */
function arrowFunctionsIn(pattern) {
  return [...new Bun.Glob(pattern).scanSync(ROOT)].sort().flatMap((path) => {
    const text = readFileSync(join(ROOT, path), "utf8");
    const arrows = descendantsOf(parseFile(text, path)).filter(({ type }) => type === "ArrowFunctionExpression");
    return arrows.map(({ start, end }) => text.slice(start, end));
  });
}

// The first release ran on Bun 1.5.0, and a later Bun may print otherwise.
test.skipIf(Bun.version !== "1.5.0")("most functions are printed as Bun does, and Bun gives the rest", async () => {
  const sources = ["examples/*/*.ts", "src/evaluators/**/*.ts", "src/metrics/*.ts"]
    .flatMap(arrowFunctionsIn)
    .filter((source) => !/#\w|\bsuper\b|\brequire\b/.test(source))
    .concat(
      "() => String.raw`é`",
      "mode => mode === process.env.NODE_ENV",
      "async function <T extends () => 1>() { const a = f(); return a; }",
    );
  const text = `export default [\n${sources.join(",\n")}\n];\n`;
  using dir = project({ "functions.ts": text });
  const loaded = (await import(join(dir.path, "functions.ts"))).default.map(String);
  const tree = parseFile(text, "functions.ts");
  const functions = tree.children[0].declaration.elements;
  const asked = askBunForTexts(tree, text, "functions.ts");
  expect(functions.map((node) => asked.get(node))).toEqual(
    loaded.map((each) => (each.includes("__rawTemplate") ? undefined : each)),
  );
  const printed = functions.map(textUnderBun);
  expect(printed.filter(Boolean)).toEqual(loaded.filter((_, index) => printed[index]));
  expect(printed.filter(Boolean).length / sources.length).toBeGreaterThan(0.7);
});
