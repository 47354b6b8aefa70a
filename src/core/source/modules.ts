import { isScript, type LocalFiles } from "./local-files.ts";
import { declarationOf, namesIn } from "./scope.ts";
import { ancestorOf, type Node, parseFile, rootOf, textOf } from "./syntax.ts";

/** A user's source files as syntax trees, each parsed when it is first needed. */
export class Modules {
  private readonly trees = new Map<string, Node | undefined>();
  private readonly paths = new Map<Node, string>();

  constructor(readonly files: LocalFiles) {}

  /** `undefined` for a file that is neither code nor JSON. */
  treeOf(path: string): Node | undefined {
    if (!this.trees.has(path)) {
      const tree = isScript(path) || path.endsWith(".json") ? parseFile(this.files.text(path), path) : undefined;
      this.trees.set(path, tree);
      if (tree) this.paths.set(tree, path);
    }
    return this.trees.get(path);
  }

  pathOf(node: Node): string {
    return this.paths.get(rootOf(node)) as string;
  }

  /** The local file that the string in an import names. */
  fileNamedBy(specifier: Node): string | undefined {
    const text = textOf(specifier);
    return text === undefined ? undefined : this.files.resolve(text, this.pathOf(specifier));
  }

  /**
   * What a module exports under a name: an expression, a declaration, the identifier of a variable, or a statement or
   * specifier that passes on what another module exports.
   */
  exportOf(path: string | undefined, name: string, visited = new Set<string>()): Node | undefined {
    const tree = path === undefined || visited.has(path) ? undefined : this.treeOf(path);
    if (path === undefined || tree?.type !== "Program") return undefined;
    visited.add(path);
    for (const statement of tree.children) {
      const { type, declaration, exported, specifiers = [] } = statement;
      if (type === "ExportDefaultDeclaration" && name === "default") return declaration.id ?? declaration;
      if (type === "ExportAllDeclaration" && exported && nameOf(exported) === name) return statement;
      if (type !== "ExportNamedDeclaration") continue;
      const specifier = specifiers.find((each: Node) => nameOf(each.exported) === name);
      if (specifier) return statement.source ? specifier : specifier.local;
    }
    const variable = namesIn(tree).get(name);
    if (variable && ancestorOf(variable, ({ type }) => type === "ExportNamedDeclaration")) return variable;
    const stars = tree.children.filter(({ type, exported }) => type === "ExportAllDeclaration" && !exported);
    return stars.map(({ source }) => this.exportOf(this.fileNamedBy(source), name, visited)).find(Boolean);
  }

  /** Follows imports and exports from a variable to where its value is declared. */
  definitionOf(node: Node | undefined, visited = new Set<Node>()): Node | undefined {
    const declaration = node?.type === "Identifier" ? declarationOf(node) : node;
    const link = declaration && importOf(declaration);
    if (link?.name === undefined || !declaration || visited.has(declaration)) return declaration;
    return this.definitionOf(this.exportOf(this.fileNamedBy(link.source), link.name), visited.add(declaration));
  }
}

/** `name` is absent when the whole module is meant. */
export interface Import {
  source: Node;
  name?: string;
}

/** What a node takes from another module, if it is an imported variable, a re-export, `require()` or `import()`. */
export function importOf(node: Node): Import | undefined {
  if (node.type === "CallExpression") {
    const loads = node.callee.type === "Import" || node.callee.name === "require";
    return loads && node.arguments.length > 0 ? { source: node.arguments[0] } : undefined;
  }
  if (node.source) return { source: node.source };
  const specifier = node.type === "Identifier" ? node.parent : node;
  const source: Node | undefined = specifier?.type.endsWith("Specifier") ? specifier.parent?.source : undefined;
  if (!specifier || !source) return undefined;
  if (specifier.type.endsWith("NamespaceSpecifier")) return { source };
  const name = specifier.type === "ImportDefaultSpecifier" ? "default" : nameOf(specifier.imported ?? specifier.local);
  return { source, name };
}

function nameOf(identifierOrString: Node): string {
  return identifierOrString.name ?? identifierOrString.value;
}
