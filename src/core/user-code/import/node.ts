// Makes Node.js load a user's TypeScript and JavaScript as Bun does. The hooks act only on the files that are reached
// from `importFile`, so a program that calls Proofmark as a library loads its other modules as it did before.
import { existsSync, readFileSync } from "node:fs";
import module, { type LoadHookSync, type ResolveHookSync } from "node:module";
import { dirname, extname, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { entryPath } from "../../package.ts";
import { getOrCreate } from "../../util/collections.ts";
import { findImportedFile, isInPackage } from "../resolve.ts";
import {
  HELPERS_PACKAGE,
  jsonAsModule,
  mayBeCompiledModule,
  transpile,
  withCompiledDefault,
  withOrdinaryRequire,
} from "./transpile.ts";

const OWN_FOLDER = dirname(entryPath("index")) + sep;

/** In these versions, any hook gives every imported CommonJS module the lesser `require`, even one that it leaves alone. */
const HOOKS_BREAK_REQUIRE = isNodeBefore("22.22.3", "24.11.1", "25.1.0");

/** Ends the URL of the module that stands between a user's `import` and a compiled CommonJS file. */
const COMPILED_MARK = "?proofmark-compiled";

/** The URLs of the user's modules, and of all that they import. */
const reached = new Set<string>();
const commonJsFiles = new Set<string>();
const compiledFiles = new Map<string, boolean>();

export async function importFile(path: string): Promise<Record<string, unknown>> {
  if (reached.size === 0) {
    module.registerHooks({ resolve, load });
    // Stack traces then point into the source as it was written, which is where core/source looks for a function.
    if (!module.getSourceMapsSupport().enabled) module.setSourceMapsSupport(true);
  }
  const url = import.meta.resolve(pathToFileURL(path).href);
  reached.add(url);
  const exports = await import(url);
  // Node.js finds the names that a CommonJS module exports by scanning its text, and misses some.
  if (!commonJsFiles.has(url)) return exports;
  const assigned = exports.default;
  return { ...exports, ...assigned, default: assigned?.__esModule ? assigned.default : assigned };
}

const resolve: ResolveHookSync = (specifier, context, nextResolve) => {
  const { parentURL = "" } = context;
  if (!reached.has(parentURL) || module.isBuiltin(specifier)) return nextResolve(specifier, context);
  // A second copy of Proofmark would have its own list of suites, secrets and guards.
  if (/^proofmark($|\/)/.test(specifier) || specifier.startsWith(HELPERS_PACKAGE)) {
    const own = isRequire(context)
      ? module.createRequire(import.meta.url).resolve(specifier)
      : import.meta.resolve(specifier);
    return nextResolve(own, context);
  }
  const resolved = resolveForUser(specifier, context, nextResolve);
  if (!resolved.url.startsWith("file:") || fileURLToPath(resolved.url).startsWith(OWN_FOLDER)) return resolved;
  reached.add(resolved.url);
  // A package that imports CommonJS expects what Node.js gives it.
  const isUsersImport = !isRequire(context) && !context.importAttributes?.type && !isInPackage(parentURL);
  const needsDefault = isUsersImport && resolved.format !== "module" && isCompiled(resolved.url);
  return needsDefault ? { url: resolved.url + COMPILED_MARK, format: "module", shortCircuit: true } : resolved;
};

function isCompiled(url: string): boolean {
  return getOrCreate(compiledFiles, url, () => {
    const path = fileURLToPath(url);
    return /\.c?[jt]s$/.test(url) && existsSync(path) && mayBeCompiledModule(readFileSync(path, "utf8"), path);
  });
}

const resolveForUser: ResolveHookSync = (specifier, context, nextResolve) => {
  const importer = fileURLToPath(context.parentURL ?? "");
  const resolveFile = (file: string): ReturnType<ResolveHookSync> =>
    nextResolve(isRequire(context) ? file : pathToFileURL(file).href, context);
  // A package was written for the rules of Node.js, so for its imports those come first.
  const local = isInPackage(importer) ? undefined : findImportedFile(specifier, importer);
  if (local) return resolveFile(local);
  try {
    return nextResolve(specifier, context);
  } catch (error) {
    // Node.js says which file it looked for, as for "package/file" or "#alias/file" without an extension.
    const tried = error instanceof Error && "url" in error ? fileURLToPath(String(error.url)) : specifier;
    const file = findImportedFile(tried, importer);
    if (!file) throw error;
    return resolveFile(file);
  }
};

const load: LoadHookSync = (url, context, nextLoad) => {
  if (url.endsWith(COMPILED_MARK)) {
    return { format: "module", source: withCompiledDefault(url.slice(0, -COMPILED_MARK.length)), shortCircuit: true };
  }
  if (!reached.has(url)) return loadAsUsual(url, context, nextLoad);
  const path = fileURLToPath(url);
  const extension = extname(path);
  const read = (): string => readFileSync(path, "utf8").replace(/^\ufeff/, "");
  const asModule = (source: string): ReturnType<LoadHookSync> => ({ format: "module", source, shortCircuit: true });

  if (context.importAttributes?.type === "text" || extension === ".txt") {
    return asModule(`export default ${JSON.stringify(read())};`);
  }
  if (extension === ".json" && !isRequire(context)) return asModule(jsonAsModule(read(), path));
  const isTypeScriptOrJsx = /^\.([cm]?tsx?|jsx)$/.test(extension);
  const isOwnJavaScript = /^\.[cm]?js$/.test(extension) && !isInPackage(path);
  if (!isTypeScriptOrJsx && !isOwnJavaScript) return loadAsUsual(url, context, nextLoad);
  const { format, source } = transpile(read(), path);
  if (format === "commonjs") commonJsFiles.add(url);
  return { format, source, shortCircuit: true };
};

/** For a module that needs no transpiling. */
const loadAsUsual: LoadHookSync = (url, context, nextLoad) => {
  const loaded = nextLoad(url, context);
  if (!HOOKS_BREAK_REQUIRE || loaded.format !== "commonjs" || !loaded.source || isRequire(context)) return loaded;
  const source = typeof loaded.source === "string" ? loaded.source : new TextDecoder().decode(loaded.source);
  return { ...loaded, source: withOrdinaryRequire(source) };
};

/** `fixedIn` lists, in ascending order, the first good version of each major release that got the fix. */
function isNodeBefore(...fixedIn: string[]): boolean {
  const running = process.versions.node;
  const rank = (version: string): number =>
    version
      .split(".")
      .map(Number)
      .reduce((sum, part) => sum * 1000 + part);
  const fix = fixedIn.find((version) => Number.parseInt(version, 10) >= Number.parseInt(running, 10));
  return fix !== undefined && rank(running) < rank(fix);
}

/** Some versions of Node.js pass the conditions as a Set. */
function isRequire({ conditions }: { conditions: Iterable<string> }): boolean {
  return [...conditions].includes("require");
}
