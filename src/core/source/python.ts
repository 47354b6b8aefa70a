import { readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { hashOf } from "../util/hash.ts";
import { isFile } from "../util/is-file.ts";

const PYTHON_IMPORT = /^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|.*)/gm;

/** How a Python file is imported. */
export interface LocatedModule {
  path: string;
  /** Its dotted name, from the first of the roots. */
  name: string;
  /** The folders in which its absolute imports are found, besides the environment's. */
  roots: string[];
}

/** A file belongs to a package if its folder has an `__init__.py`, or if its relative imports need one. */
export function locatePythonModule(path: string, otherRoots: string[]): LocatedModule {
  const relativeImports = readFileSync(path, "utf8").matchAll(/^[ \t]*from[ \t]+(\.+)[\w.]*[ \t]+import\b/gm);
  const depth = Math.max(0, ...relativeImports.map(([, dots = ""]) => dots.length));
  const packages: string[] = [];
  let root = dirname(path);
  while (root !== dirname(root) && (packages.length < depth || isFile(join(root, "__init__.py")))) {
    packages.unshift(basename(root));
    root = dirname(root);
  }
  const stem = basename(path, ".py").replaceAll(".", "_");
  const name = (stem === "__init__" ? packages : [...packages, stem]).join(".");
  return { path, name, roots: [...new Set([root, dirname(path), ...otherRoots])] };
}

/** Hashes a module with the packages that hold it, and the local files that they import. */
export function hashOfPythonModule({ path, name, roots }: LocatedModule): string {
  return hashOfPython([path, ...pythonFilesOf(name, roots[0] ?? ".")], roots);
}

/** Hashes files with the local files that they import. `roots` are the folders in which absolute imports are found. */
export function hashOfPython(paths: string[], roots: string[]): string {
  const found = new Set(paths);
  const texts: string[] = [];
  for (const path of found) {
    const text = readFileSync(path, "utf8").replaceAll("\r\n", "\n");
    texts.push(text);
    for (const [, from = "", list = ""] of text.matchAll(PYTHON_IMPORT)) {
      const dots = from.length - from.replace(/^\.+/, "").length;
      const folders = dots === 0 ? roots : [resolve(path, "../".repeat(dots))];
      for (const name of list.match(/[\w.*]+/g) ?? []) {
        for (const file of folders.flatMap((folder) => pythonFilesOf(`${from}.${name}`, folder))) found.add(file);
      }
    }
  }
  return hashOf(texts);
}

/** The files of the module with this dotted name, and of the packages that hold it. */
export function pythonFilesOf(name: string, folder: string): string[] {
  const parts = name.split(".").filter(Boolean);
  const stems = parts.map((_, index) => join(folder, ...parts.slice(0, index + 1)));
  return stems.flatMap((stem) => [`${stem}.py`, join(stem, "__init__.py")]).filter(isFile);
}
