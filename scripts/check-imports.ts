/**
 * Keeps the architecture: imports point down the layers, the engine is entered through its index, and no files import
 * each other in a circle. Type imports count too.
 */
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** From the top. Folders on one line may import each other. The files directly in src/ are above all of them. */
const LAYERS = [
  ["cli"],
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

/** Code outside the engine imports these files. Besides the index, they are parts that stand alone or load lazily. */
const ENGINE_ENTRANCES = /^engine\/(index\.ts|baseline\/|masking\/|execute\/late-errors\.ts|plan\/estimate\.ts)/;

const source = join(import.meta.dirname, "../src");
const files = readdirSync(source, { recursive: true, encoding: "utf8" }).filter((file) => /\.tsx?$/.test(file));
const graph = new Map(files.map((file) => [file, importsOf(file)]));

function importsOf(file: string): string[] {
  const text = readFileSync(join(source, file), "utf8");
  const specifiers = text.matchAll(/^(?!\s*\*).*?\b(?:from|import\(?|require\()\s*"(\.[^"]+\.tsx?)"/gm);
  return Array.from(specifiers, ([, specifier = ""]) => join(dirname(file), specifier));
}

function depthOf(file: string): number | undefined {
  if (!file.includes("/")) return -1;
  const depth = LAYERS.findIndex((layer) => layer.includes(file.split("/")[0] ?? ""));
  return depth < 0 ? undefined : depth;
}

function complain(message: string): void {
  console.error(message);
  process.exitCode = 1;
}

for (const [file, imported] of graph) {
  const depth = depthOf(file);
  if (depth === undefined) complain(`src/${file} is in no layer`);
  for (const other of imported) {
    if ((depthOf(other) ?? Infinity) < (depth ?? 0)) complain(`src/${file} imports ${other}, from a layer above it`);
    if (other.startsWith("engine/") && !file.startsWith("engine/") && !ENGINE_ENTRANCES.test(other)) {
      complain(`src/${file} imports ${other}; import it from engine/index.ts`);
    }
  }
}

const visited = new Set<string>();
function findCircles(file: string, path: string[]): void {
  if (path.includes(file)) complain(`An import circle: ${[...path.slice(path.indexOf(file)), file].join(" > ")}`);
  if (visited.has(file)) return;
  visited.add(file);
  for (const other of graph.get(file) ?? []) findCircles(other, [...path, file]);
}
for (const file of files) findCircles(file, []);
