import { realpathSync } from "node:fs";
import { IMPORT, isScript, LOADED_FILES } from "../../core/source/local-files.ts";
import { type Node, parseFile } from "../../core/source/syntax.ts";
import { getOrCreate } from "../../core/util/collections.ts";

interface Import {
  specifier: string;
  /** The exports that it takes by name. It is `undefined` if it takes the whole module. */
  names?: string[];
  /** Whether it may never happen, because it is behind a condition or in a function, or its file is loaded that way. */
  isOptional: boolean;
}

const MAY_NOT_RUN = /Function|^(?:If|Try|Switch)Statement$|^(?:Conditional|Logical)Expression$/;

const filesByRoot = new Map<string, string[]>();
const importsByFile = new Map<string, Import[]>();

/**
 * Finds an import of a module that `modules` matches, in a file or in the local files that it loads. The parser is slow
 * to start, so it reads only the files that seem to lead to such an import. Imports of types do not count.
 */
export function findImport(root: string, modules: RegExp, counts = (_: Import) => true): Import | undefined {
  const leads = filesThatSeemToLoad(root, modules);
  const visited = new Set<string>();
  const search = (path: string, isOptional: boolean): Import | undefined => {
    if (!leads.has(path) || visited.has(`${isOptional} ${path}`)) return undefined;
    visited.add(`${isOptional} ${path}`);
    const imports = importsOf(path).map((each) => ({ ...each, isOptional: isOptional || each.isOptional }));
    let found = imports.find((each) => modules.test(each.specifier) && counts(each));
    for (const each of imports) {
      const file = LOADED_FILES.resolve(each.specifier, path);
      if (file) found ??= search(file, each.isOptional);
    }
    return found;
  };
  return search(realpathSync(root), false);
}

/** The files whose text holds such an import, and those that lead to them. */
function filesThatSeemToLoad(root: string, modules: RegExp): Set<string> {
  const files = getOrCreate(filesByRoot, root, () => LOADED_FILES.withImports(root));
  const found = new Set(files.filter((path) => importsInText(path).some(({ specifier }) => modules.test(specifier))));
  if (found.size === 0) return found;
  const edges = files.flatMap((from) => LOADED_FILES.importsOf(from).map((to) => ({ from, to })));
  const importers = Map.groupBy(edges, ({ to }) => to);
  for (const path of found) for (const { from } of importers.get(path) ?? []) found.add(from);
  return found;
}

function importsOf(path: string): Import[] {
  return getOrCreate(importsByFile, path, () => {
    const program = parseFile(LOADED_FILES.text(path), path);
    return program ? importsUnder(program, false) : importsInText(path);
  });
}

/** These include what only looks like an import, in a comment or a string. */
function importsInText(path: string): Import[] {
  const matches = isScript(path) ? [...LOADED_FILES.text(path).matchAll(IMPORT)] : [];
  return matches.map(([, specifier = ""]) => ({ specifier, isOptional: false }));
}

function importsUnder(node: Node, isOptional: boolean): Import[] {
  const isCall = node.type === "CallExpression" && (node.callee.name === "require" || node.callee.type === "Import");
  const source = isCall ? node.arguments[0] : (node.source ?? node.moduleReference?.expression);
  const specifier = source?.expressions?.length === 0 ? source.quasis[0].value.cooked : source?.value;
  if (typeof specifier === "string") return [{ specifier, names: namesIn(node), isOptional }];
  return node.children.flatMap((child) => importsUnder(child, isOptional || MAY_NOT_RUN.test(node.type)));
}

function namesIn({ specifiers }: Node): string[] | undefined {
  const values: Node[] | undefined = specifiers;
  return values?.every(({ imported }) => imported) ? values.map(({ imported }) => imported.name) : undefined;
}
