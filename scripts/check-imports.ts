/** Fails when a source file imports from a layer above its own. Type imports count too. */
import { dirname, join } from "node:path";

/** From the top. Folders on one line may import each other. */
const LAYERS = [
  ["cli", "index.ts", "index.bun.ts", "vitest.ts", "testing.ts"],
  ["service"],
  ["web"],
  ["explore", "monitor"],
  ["authoring"],
  ["reports"],
  ["suites", "storage"],
  ["calibration"],
  ["engine"],
  ["evaluators", "metrics"],
  ["subjects", "datasets"],
  ["gateway"],
  ["core", "stats"],
];

const source = join(import.meta.dir, "../src");
const depthOf = (path: string): number => LAYERS.findIndex((layer) => layer.includes(path.split("/")[0] ?? ""));

function complain(message: string): void {
  console.error(message);
  process.exitCode = 1;
}

for (const file of new Bun.Glob("**/*.ts").scanSync(source)) {
  if (depthOf(file) < 0) complain(`src/${file} is in no layer`);
  const text = await Bun.file(join(source, file)).text();
  for (const [, specifier = ""] of text.matchAll(/\b(?:from|import\(?)\s*"(\.[^"]+)"/g)) {
    const depth = depthOf(join(dirname(file), specifier));
    if (depth >= 0 && depth < depthOf(file)) complain(`src/${file} imports ${specifier}, from a layer above it`);
  }
}
