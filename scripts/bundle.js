// Bundles src/ into dist/. This is JavaScript, because it also runs on Node.js 20 when the package is installed from git.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { basename, dirname, join } from "node:path";
import { build } from "rolldown";
import { licences } from "./licences.js";

const root = join(import.meta.dirname, "..");
const dist = join(root, "dist");
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

/** The library's entry points, the command line, each file that is started by itself, and each runtime's own files. */
function entryPoints() {
  const sources = readdirSync(join(root, "src"), { recursive: true, encoding: "utf8" });
  const entries = sources.filter((file) => /^[^/]+\.ts$|\.entry\.ts$/.test(file));
  const named = entries.map((file) => [basename(file).replace(/(\.entry)?\.ts$/, ""), file]);
  const perRuntime = Object.values(manifest.imports)
    .flatMap(({ bun, default: node }) => [bun, node])
    .map((built) => built.slice("./dist/".length, -".js".length))
    .map((name) => [name, `${name}.ts`]);
  return Object.fromEntries([...named, ...perRuntime].map(([name, file]) => [name, join(root, "src", file)]));
}

/** These are dependencies for other reasons: zod for its types, and the helpers for users' code that we transform. */
const ALWAYS_BUNDLED = ["zod", "@oxc-project/runtime"];

/**
 * Small libraries and those on the path of every run are bundled, since loading their many files would be most of a
 * small run. They are listed as devDependencies.
 * @param {string} id
 */
function isExternal(id) {
  const installed = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
  return (
    /^(#|bun:)/.test(id) ||
    installed.some((name) => !ALWAYS_BUNDLED.includes(name) && (id === name || id.startsWith(`${name}/`)))
  );
}

/** Styles, the pages' scripts and Python are imported `with { type: "text" }`. @type {import("rolldown").Plugin} */
const assetsAsText = {
  name: "assets-as-text",
  load: {
    filter: { id: /\.(css|py|browser\.js)$/ },
    handler: (id) => (id.startsWith(join(root, "src")) ? { code: readFileSync(id, "utf8"), moduleType: "text" } : null),
  },
};

/**
 * The `z` that we export is all of zod, two thirds of which we do not use. It gets a copy of its own, so that the
 * command line's copy can be trimmed.
 * @type {import("rolldown").Plugin}
 */
const separatePublicZod = {
  name: "separate-public-zod",
  resolveId: {
    filter: { id: /^zod$|^\..*\.js$/ },
    async handler(id, importer = "") {
      if (!importer.endsWith("?public") && dirname(importer) !== join(root, "src")) return null;
      const resolved = await this.resolve(id, importer.replace("?public", ""));
      return resolved && { ...resolved, id: `${resolved.id}?public` };
    },
  },
  load: { filter: { id: /\?public$/ }, handler: (id) => readFileSync(id.replace("?public", ""), "utf8") },
};

/**
 * Importing a built-in module reads all of its exports, and many of them load further modules when they are read. This
 * takes only the names that a chunk uses, which spares Node.js a third of the built-in code that it would compile.
 * @type {import("rolldown").Plugin}
 */
const usedBuiltinsOnly = {
  name: "used-builtins-only",
  renderChunk: (code) =>
    code.replace(/^import (?:([\w$]+)(?:, )?)?(\{.*\})? from "([\w:/]+)";$/gm, (line, whole, names, id) => {
      if (!isBuiltin(id)) return line;
      const targets = [whole, names?.replaceAll(" as ", ": ")].filter(Boolean);
      return targets.map((target) => `var ${target} = globalThis.process.getBuiltinModule("${id}");`).join("\n");
    }),
};

/** What every run loads goes into one file, together with all that it imports, and the command line's part into another. */
const RUN_PATH = /src\/(authoring\/(definition|run-with-failures)|suites\/run-suite)\.ts$/;
const RUN_COMMAND = /src\/cli\/(program|commands\/run)\.ts$/;

rmSync(join(dist, "chunks"), { recursive: true, force: true });
const { output } = await build({
  cwd: root,
  input: entryPoints(),
  platform: "node",
  external: isExternal,
  // The bundler ignores tsconfig.json when the checkout is inside node_modules, so the build never depends on it.
  tsconfig: false,
  transform: {
    jsx: { runtime: "automatic", importSource: "hono/jsx" },
    target: "node22.15",
    // Node.js 22 has no Symbol.dispose in a vm context, where Vitest's vm pools run us. `using` has the same fallback.
    define: { "Symbol.dispose": '(Symbol["dispose"] ?? Symbol.for("Symbol.dispose"))' },
  },
  plugins: [assetsAsText, separatePublicZod, usedBuiltinsOnly],
  output: {
    dir: dist,
    chunkFileNames: "chunks/[name]-[hash].js",
    comments: false,
    // Less text loads faster. Functions keep their names, so that the stack trace of a crash can be read.
    minify: { compress: true, mangle: { toplevel: false } },
    charset: "ascii",
    codeSplitting: {
      groups: [
        { name: "run", test: RUN_PATH, priority: 1 },
        { name: "run-command", test: RUN_COMMAND },
      ],
    },
  },
});
const bundled = output.flatMap((chunk) => (chunk.type === "chunk" ? chunk.moduleIds : []));
writeFileSync(join(dist, "THIRD_PARTY_LICENSES.md"), licences(bundled));
