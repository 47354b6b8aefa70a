import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, extname, isAbsolute, join, resolve, sep } from "node:path";
import { hashOf } from "../util/hash.ts";

const OWN_SOURCE = resolve(import.meta.dirname, "../..") + sep;
const EXTENSIONS = [".tsx", ".ts", ".mts", ".cts", ".jsx", ".js", ".mjs", ".cjs"];

/** This also matches in comments and strings, which at worst adds a file that is not imported. */
const IMPORT = /\b(?:from|import|require)\s*\(?\s*["'`]([^"'`\n]+)["'`]/g;

export function isScript(path: string): boolean {
  return EXTENSIONS.includes(extname(path));
}

/** Whether a file is the user's own, and belongs neither to a package nor to Proofmark. */
export function isLocal(path: string): boolean {
  return isAbsolute(path) && !path.split(sep).includes("node_modules") && !path.startsWith(OWN_SOURCE);
}

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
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
  try {
    const isPath = specifier.startsWith(".") || isAbsolute(specifier);
    // The runtime's resolver knows path aliases and the packages of a workspace.
    const found = isPath
      ? spellingsOf(resolve(dirname(importer), specifier)).find(isFile)
      : process.getBuiltinModule("node:module").createRequire(importer).resolve(specifier);
    const path = found !== undefined && isAbsolute(found) ? realpathSync(found) : "";
    return isLocal(path) ? path : undefined;
  } catch {
    return undefined;
  }
}

function spellingsOf(path: string): string[] {
  const asTypeScript = [path.replace(/js(x?)$/, "ts$1"), path.replace(/\.js$/, ".tsx")];
  const completed = [path, join(path, "index")].flatMap((stem) => [...EXTENSIONS, ".json"].map((end) => stem + end));
  return [path, ...asTypeScript, ...completed];
}
