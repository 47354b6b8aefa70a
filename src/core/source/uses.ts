import type { Modules } from "./modules.ts";
import { declarationOf, namesIn, referencesTo } from "./scope.ts";
import { ancestorOf, descendantsOf, isCall, isFunction, keyOf, memoized, type Node } from "./syntax.ts";

/** Finds where a function or class is called or passed on, in an eval file and the files that it imports. */
export class UseFinder {
  constructor(
    private readonly modules: Modules,
    private readonly paths: string[],
  ) {}

  /** The expressions that refer to the function and are the callee or an argument of a call. */
  readonly of = memoized((node): ReadonlySet<Node> => new Set(this.find(node, new Set())));

  private find(node: Node, visited: Set<Node>): Node[] {
    const { parent } = node;
    if (!parent || visited.has(node)) return [];
    visited.add(node);
    if (isCall(parent)) return [node];
    return this.aliasesOf(node, parent, visited).flatMap((alias) => this.find(alias, visited));
  }

  /** The expressions that have the same value, one assignment, import or return further on. */
  private aliasesOf(node: Node, parent: Node, visited: Set<Node>): Node[] {
    if (node.type.endsWith("Declaration") && node.id) return this.referencesTo(node.id);
    if (parent.type === "ExportDefaultDeclaration") return this.importsOf(node, "default");
    if (parent.init === node && parent.id?.type === "Identifier") return this.referencesTo(parent.id);
    if (parent.kind === "constructor") return [parent.parent?.parent as Node];
    if (parent.value === node && parent.key) return this.membersNamed(keyOf(parent));
    if (/^(?:Conditional|Logical|Await)Expression$/.test(parent.type)) return [parent];
    const isReturned = parent.type === "ReturnStatement" || (isFunction(parent) && parent.body === node);
    const factory = isReturned ? ancestorOf(node, isFunction) : undefined;
    return factory
      ? this.find(factory, visited).flatMap((use) => (use.parent?.callee === use ? [use.parent] : []))
      : [];
  }

  private referencesTo(identifier: Node): Node[] {
    const declaration = declarationOf(identifier) ?? identifier;
    const isTopLevel = !ancestorOf(declaration.parent as Node, isFunction);
    return [...referencesTo(declaration), ...(isTopLevel ? this.importsOf(declaration, declaration.name) : [])];
  }

  private importsOf(definition: Node, name: string): Node[] {
    const { modules } = this;
    const ownFile = modules.pathOf(definition);
    const mayImport = (path: string): boolean =>
      path !== ownFile && (mentions(modules.files.text(path), name) || modules.files.importsOf(path).includes(ownFile));
    const trees = this.paths.filter(mayImport).flatMap((path) => modules.treeOf(path) ?? []);
    const variables = trees.flatMap((tree) => [...namesIn(tree).values()]);
    const imported = variables.filter((each) => this.modules.definitionOf(each) === definition);
    // A namespace import or `require` reaches it as a member.
    return [...imported.flatMap(referencesTo), ...trees.flatMap((tree) => membersIn(tree).get(name) ?? [])];
  }

  /** Without types, the uses of a method can be found only by its name. */
  private membersNamed(name: string | undefined): Node[] {
    if (name === undefined) return [];
    const paths = this.paths.filter((path) => mentions(this.modules.files.text(path), name));
    return paths.flatMap((path) => {
      const tree = this.modules.treeOf(path);
      return (tree && membersIn(tree).get(name)) ?? [];
    });
  }
}

function mentions(text: string, name: string): boolean {
  return name !== "default" && text.includes(name);
}

const membersIn = memoized((tree) =>
  Map.groupBy(
    descendantsOf(tree).filter(({ type }) => type === "MemberExpression"),
    keyOf,
  ),
);
