// Finds the file that an import means by TypeScript's and Bun's rules, which accept more than those of Node.js.
import { dirname, isAbsolute, join, resolve } from "node:path";
import { createPathsMatcher, getTsconfig, type PathsMatcher, type TsConfigJson } from "get-tsconfig";
import { getOrCreate } from "../util/collections.ts";
import { isFile } from "../util/is-file.ts";

/** In the order in which Bun tries them. */
const EXTENSIONS = [".tsx", ".jsx", ".mts", ".ts", ".mjs", ".js", ".cts", ".cjs", ".json"];

interface Project {
  compilerOptions: TsConfigJson.CompilerOptions;
  matchPaths?: PathsMatcher | null;
}

const projects = new Map<string, Project>();

/** The settings of the nearest tsconfig.json or jsconfig.json above a file. */
export function projectOf(file: string): Project {
  const folder = dirname(file);
  return getOrCreate(projects, folder, () => {
    try {
      const found = getTsconfig(folder) ?? getTsconfig(folder, "jsconfig.json");
      return { compilerOptions: found?.config.compilerOptions ?? {}, matchPaths: found && createPathsMatcher(found) };
    } catch {
      // Bun too runs a project whose tsconfig.json it cannot read, such as one that extends a missing package.
      return { compilerOptions: {} };
    }
  });
}

/** The file for a path, or for an alias from tsconfig's `paths` or `baseUrl`. It does not look for packages. */
export function findImportedFile(specifier: string, importer: string): string | undefined {
  const isPath = /^\.\.?(\/|$)/.test(specifier) || isAbsolute(specifier);
  if (!isPath && isInPackage(importer)) return undefined;
  const paths = isPath ? [resolve(dirname(importer), specifier)] : (projectOf(importer).matchPaths?.(specifier) ?? []);
  const meansFolder = /(^|\/)\.{0,2}$/.test(specifier);
  return paths.flatMap((path) => (meansFolder ? indexFiles(path) : possibleFiles(path))).find(isFile);
}

export function isInPackage(path: string): boolean {
  return /[\\/]node_modules[\\/]/.test(path);
}

/** An import may leave out the extension, name a folder, or say `.js` for a TypeScript file. */
function possibleFiles(path: string): string[] {
  const asTypeScript = [path.replace(/(\.[cm]?)js(x?)$/, "$1ts$2"), path.replace(/\.js$/, ".tsx")];
  return [path, ...EXTENSIONS.map((extension) => path + extension), ...asTypeScript, ...indexFiles(path)];
}

function indexFiles(folder: string): string[] {
  return EXTENSIONS.map((extension) => join(folder, `index${extension}`));
}
