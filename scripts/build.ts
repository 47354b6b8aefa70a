// Compiles Proofmark into one executable that needs no runtime and no node_modules, and prints its path:
// bun scripts/build.ts [OUTFILE] [--target PLATFORM]
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import manifest from "../package.json" with { type: "json" };
import { ACT_AS_BUN } from "../src/cli/executable/act-as-bun.ts";
import { licences } from "./licences.js";

const root = resolve(import.meta.dirname, "..");
const { values, positionals } = parseArgs({ options: { target: { type: "string" } }, allowPositionals: true });
const target = values.target ? (`bun-${values.target}` as Bun.Build.CompileTarget) : undefined;

/** The first is where the executable starts. The host of Vitest is left out, because only Node.js can run it. */
const ENTRIES = [
  "src/cli/executable/main.bun.ts",
  "src/cli/executable/test-preload.bun.ts",
  "src/index.ts",
  "src/index.bun.ts",
  "src/testing.ts",
  ...[...new Bun.Glob("src/**/*.entry.ts").scanSync(root)].filter((file) => !file.includes("vitest")).sort(),
];

/** Each entry gets the name that it has in the package's dist/, by way of a file of that name that stands for it. */
const files = Object.fromEntries(
  ENTRIES.map((file) => [
    join(root, basename(file).replace(/(?<!^index)\.(entry|bun)\.ts$/, ".ts")),
    `export * from ${JSON.stringify(join(root, file))};`,
  ]),
);

/** package.json points imports such as "#sqlite" to the built package, which this build does not need. */
const bunSources: Bun.BunPlugin = {
  name: "bun-sources",
  setup(build) {
    for (const [name, { bun }] of Object.entries(manifest.imports)) {
      const path = join(root, bun.replace(/^\.\/dist(.*)\.js$/, "src$1.ts"));
      build.onResolve({ filter: new RegExp(`^${name}$`) }, () => ({ path }));
    }
  },
};

/** Bun would keep each text import as a file apart, which an unpacked copy of the modules could not reach. */
const inlineText: Bun.BunPlugin = {
  name: "inline-text",
  setup(build) {
    build.onLoad({ filter: /\.(css|py|browser\.js)$/ }, async ({ path }) => ({
      contents: `export default ${JSON.stringify(await Bun.file(path).text())};`,
      loader: "js",
    }));
  },
};

const { outputs, metafile } = await Bun.build({
  root,
  entrypoints: Object.keys(files),
  files,
  plugins: [bunSources, inlineText],
  naming: { entry: "dist/[name].js", chunk: "dist/[name]-[hash].js" },
  // Each command loads only what it uses, and has it compiled already.
  splitting: true,
  format: "esm",
  bytecode: true,
  // Functions keep their names, so that the stack trace of a crash can be read.
  minify: { whitespace: true, syntax: true },
  jsx: { runtime: "automatic", importSource: "hono/jsx", development: false },
  // The bundler would otherwise write in the NODE_ENV of the build.
  define: { BUILT_AS_EXECUTABLE: "true", "process.env.NODE_ENV": "process.env.NODE_ENV" },
  metafile: true,
  compile: {
    ...(target && { target }),
    outfile: resolve(positionals[0] ?? join(root, "dist/proofmark")),
    // A user's modules import packages and tsconfig paths.
    autoloadPackageJson: true,
    autoloadTsconfig: true,
    // The command reads .env files by its own rules, and a bunfig.toml must not run its preloads in every command.
    autoloadDotenv: false,
    autoloadBunfig: false,
  },
});

/** Bun has no option for this, so the name is replaced in the file. The runtime comes first there. */
function renameBunVariable(file: string): void {
  const bytes = readFileSync(file);
  const at = bytes.indexOf("\0BUN_BE_BUN\0") + 1;
  if (at === 0) throw new Error("This version of Bun does not hold the name BUN_BE_BUN where it is expected");
  // macOS runs a file only if each page has the hash that its signature lists. The name may lie across two pages.
  const PAGE = 4096;
  const pages = [at, at + ACT_AS_BUN.length - 1].map((offset) => bytes.subarray(offset - (offset % PAGE)));
  const hashes = () => pages.map((page) => createHash("sha256").update(page.subarray(0, PAGE)).digest());
  const listedAt = hashes().map((hash) => bytes.lastIndexOf(hash));
  bytes.write(ACT_AS_BUN, at);
  for (const [index, hash] of hashes().entries()) {
    const offset = listedAt[index] ?? -1;
    if (offset >= 0) hash.copy(bytes, offset);
    else if ((values.target ?? process.platform).startsWith("darwin")) throw new Error("The signature was not found");
  }
  writeFileSync(file, bytes);
}

const path = outputs[0]?.path ?? "";
renameBunVariable(path);
const bundled = Object.keys(metafile?.inputs ?? {}).map((file) => resolve(file).replaceAll("\\", "/"));
const runtime = `# Bun ${Bun.version} (MIT)

Bun links JavaScriptCore (LGPL-2) and other libraries. Their licences, and how to link it anew, are at
https://github.com/oven-sh/bun/blob/bun-v${Bun.version}/LICENSE.md

`;
await Bun.write(`${path}.LICENSES.md`, runtime + licences(bundled));
console.log(path);
