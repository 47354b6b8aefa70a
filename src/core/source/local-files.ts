import { readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, extname, isAbsolute, join, sep } from "node:path";
import { packageRoot } from "../package.ts";
import { findImportedFile } from "../user-code/resolve.ts";
import { hashOf } from "../util/hash.ts";

const EXTENSIONS = [".tsx", ".ts", ".mts", ".cts", ".jsx", ".js", ".mjs", ".cjs"];

/** This also matches in comments and strings, which at worst adds a file that is not imported. */
export const IMPORT = /\b(?:from|import|require)\s*\(?\s*["'`]([^"'`\n]+)["'`]/g;

export function isScript(path: string): boolean {
  return EXTENSIONS.includes(extname(path));
}

let ownFolders: string[] | undefined;

/** Whether a file is the user's own, and belongs neither to a package nor to Proofmark. */
export function isLocal(path: string): boolean {
  // A linked or checked-out Proofmark is not under node_modules. Its examples are users' code.
  ownFolders ??= ["src", "dist"].map((name) => join(packageRoot(), name, sep));
  const isOwn = ownFolders.some((folder) => path.startsWith(folder));
  return isAbsolute(path) && !path.split(sep).includes("node_modules") && !isOwn;
}

/** A user's source files and the imports between them, each read once. It needs no parser. */
export class LocalFiles {
  private readonly texts = new Map<string, string>();
  private readonly hashes = new Map<string, string>();
  private readonly resolved = new Map<string, string | undefined>();

  /** With the same line ends on every system. */
  text(path: string): string {
    const text = this.texts.get(path) ?? readFileSync(path, "utf8").replaceAll("\r\n", "\n");
    this.texts.set(path, text);
    return text;
  }

  hash(path: string): string {
    const hash = this.hashes.get(path) ?? hashOf(this.text(path));
    this.hashes.set(path, hash);
    return hash;
  }

  /** The local file that an import names; `undefined` for a package. */
  resolve(specifier: string, importer: string): string | undefined {
    const key = `${dirname(importer)}\0${specifier}`;
    if (!this.resolved.has(key)) this.resolved.set(key, findImport(specifier, importer));
    return this.resolved.get(key);
  }

  importsOf(path: string): string[] {
    if (!isScript(path)) return [];
    return [...this.text(path).matchAll(IMPORT)].flatMap(([, specifier = ""]) => this.resolve(specifier, path) ?? []);
  }

  /** A file, and every local file that it imports directly or not. */
  withImports(root: string): string[] {
    const found = new Set([realpathSync(root)]);
    for (const path of found) for (const imported of this.importsOf(path)) found.add(imported);
    return [...found];
  }
}

/** The files of this process's modules. Like the modules, they are not read again when they change. */
export const LOADED_FILES = new LocalFiles();

function findImport(specifier: string, importer: string): string | undefined {
  if (/^(?:node:|bun:|proofmark(?:\/|$))/.test(specifier)) return undefined;
  const found = findImportedFile(specifier, importer) ?? findInPackages(specifier, importer);
  const path = found !== undefined && isAbsolute(found) ? realpathSync(found) : "";
  return isLocal(path) ? path : undefined;
}

/** A package of the user's workspace is linked into node_modules, and its files are local like any others. */
function findInPackages(specifier: string, importer: string): string | undefined {
  if (specifier.startsWith(".")) return undefined;
  const requireThere = createRequire(importer);
  try {
    return requireThere.resolve(specifier);
  } catch {
    // Unlike Bun, Node.js does not try TypeScript's extensions.
    const places = (requireThere.resolve.paths(specifier) ?? []).map((folder) => join(folder, specifier));
    return places.map((place) => findImportedFile(place, importer)).find(Boolean);
  }
}
