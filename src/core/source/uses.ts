import type { Modules } from "./modules.ts";
import { declarationOf, namesIn, referencesTo } from "./scope.ts";
import { ancestorOf, descendantsOf, isCall, isFunction, keyOf, memoized, type Node } from "./syntax.ts";

const MUTATORS = /^(?:push|unshift|splice|pop|shift|add|set|delete|clear)$/;

/** Finds where a function or class is called or passed on, in an eval file and the files that it imports. */
export class Uses {
  constructor(
    private readonly modules: Modules,
    private readonly paths: string[],
  ) {}

  /** The expressions that stand for it where it is the callee or an argument of a call. */
  readonly of = memoized((node): ReadonlySet<Node> => new Set(this.find(node, new Set())));

  private find(node: Node, visited: Set<Node>): Node[] {
    const { parent } = node;
    if (!parent || visited.has(node)) return [];
    visited.add(node);
    if (isCall(parent)) return [node];
    return this.aliasesOf(node, parent, visited).flatMap((alias) => this.find(alias, visited));
  }

  /** The expressions that the value reaches next. */
  private aliasesOf(node: Node, parent: Node, visited: Set<Node>): Node[] {
    if (node.type.endsWith("Declaration") && node.id) return this.referencesTo(node.id);
    if (parent.type === "ExportDefaultDeclaration") return this.importsOf(node, "default");
    if (parent.init === node && parent.id?.type === "Identifier") return this.referencesTo(parent.id);
    if (parent.kind === "constructor") return [parent.parent?.parent as Node];
    if (parent.value === node && parent.key) return this.membersNamed(keyOf(parent));
    if (/^(?:Conditional|Logical|Await)Expression$/.test(parent.type)) return [parent];
    const isReturned = parent.type === "ReturnStatement" || (isFunction(parent) && parent.body === node);
    const maker = isReturned ? ancestorOf(node, isFunction) : undefined;
    return maker ? this.find(maker, visited).flatMap((use) => (use.parent?.callee === use ? [use.parent] : [])) : [];
  }

  private referencesTo(identifier: Node): Node[] {
    const declaration = declarationOf(identifier) ?? identifier;
    const isTopLevel = !ancestorOf(declaration.parent as Node, isFunction);
    return [...referencesTo(declaration), ...(isTopLevel ? this.importsOf(declaration, declaration.name) : [])];
  }

  private importsOf(definition: Node, name: string): Node[] {
    const { modules } = this;
    const home = modules.pathOf(definition);
    const mayImport = (path: string): boolean =>
      path !== home && (mentions(modules.files.text(path), name) || modules.files.importsOf(path).includes(home));
    const trees = this.paths.filter(mayImport).flatMap((path) => modules.treeOf(path) ?? []);
    const variables = trees.flatMap((tree) => [...namesIn(tree).values()]);
    const imported = variables.filter((each) => this.modules.definitionOf(each) === definition);
    // A namespace import or `require` reaches it as a member.
    return [...imported.flatMap(referencesTo), ...trees.flatMap((tree) => membersIn(tree).get(name) ?? [])];
  }

  /** A method is known only by its name. */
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

/** A statement that changes a variable after its declaration. */
export interface Change {
  statement: Node;
  /** The property that it changes, when that is only one. */
  key?: string;
}

/**
 * The changes that set a variable up: those beside its declaration, in a `before…` hook, or in a setter. What other
 * functions do to it is left out, since that is how an agent records what a check then reads.
 */
export const changesTo = memoized((declaration): Change[] => {
  const home = ancestorOf(declaration, isFunction);
  return referencesTo(declaration).flatMap((reference) => {
    let target = reference;
    while (target.parent?.object === target) target = target.parent;
    const change = target.parent as Node;
    if (!isChangeOf(target, change) || change.parent?.type !== "ExpressionStatement") return [];
    const owner = ancestorOf(change, isFunction);
    const isHook = /^before(?:All|Each)$/.test(owner?.parent?.callee?.name ?? "");
    const isSetter = change.right?.type === "Identifier" && owner?.params.includes(declarationOf(change.right));
    if (owner !== home && !isHook && !(isSetter && !isCall(owner?.parent as Node))) return [];
    const condition = ancestorOf(change, (each) => each === owner || each.type === "IfStatement");
    const isProperty = reference !== target && reference.parent !== change.callee;
    const key = isProperty ? keyOf(reference.parent as Node) : undefined;
    return [{ statement: condition?.type === "IfStatement" ? condition : change, key }];
  });
});

function isChangeOf(target: Node, change: Node): boolean {
  if (change.type === "AssignmentExpression") return change.left === target;
  if (change.type !== "CallExpression") return change.type === "UpdateExpression";
  if (change.callee === target) return MUTATORS.test(keyOf(target) ?? "");
  return change.arguments[0] === target && keyOf(change.callee) === "assign";
}
