// Compiles the command line into one executable that needs no runtime and no node_modules: bun scripts/build.ts [OUTFILE]
import { basename, join, resolve } from "node:path";

const root = resolve(import.meta.dirname, "..");
const outfile = resolve(process.argv[2] ?? join(root, "dist/proofmark"));
const entries = [...new Bun.Glob("src/**/*.entry.ts").scanSync(root)];

// The executable is also its own runtime. When it starts one of its entry points as a child process, that path arrives as the first argument.
const MAIN = `
import { entryPath } from "./src/core/package.ts";
const loaders = { ${entries.map((file) => `[entryPath("${basename(file, ".entry.ts")}")]: () => import("./${file}")`)} };
const named = Object.hasOwn(loaders, process.argv[2]) ? process.argv.splice(2, 1)[0] : entryPath("cli");
await loaders[named]();
`;

const main = join(root, "main.ts");
await Bun.build({
  root,
  entrypoints: [main, ...entries.map((file) => join(root, file))],
  files: { [main]: MAIN },
  // Each command still loads only what it uses.
  splitting: true,
  define: {
    EMBEDDED_ENTRIES: JSON.stringify(
      Object.fromEntries(entries.map((file) => [basename(file, ".entry.ts"), file.replace(/ts$/, "js")])),
    ),
  },
  // The operator's own modules may import packages from their folder.
  compile: { outfile, autoloadPackageJson: true, autoloadTsconfig: true },
});
console.log(outfile);
