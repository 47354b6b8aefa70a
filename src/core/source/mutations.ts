import { declarationOf, referencesTo } from "./scope.ts";
import { ancestorOf, isFunction, keyOf, memoized, type Node } from "./syntax.ts";

const MUTATORS = /^(?:push|unshift|splice|pop|shift|add|set|delete|clear)$/;
/** When one of these is called during set-up, the function that it is given also runs before any case. */
const SET_UP_CALLERS = /^(?:forEach|map|flatMap|then|describe|beforeAll|beforeEach)$/;

/** A statement that changes a variable after its declaration. */
export interface Mutation {
  statement: Node;
  /** The property that it changes, when that is only one. */
  key?: string;
}

/**
 * The changes that set a variable up: those made as its file loads, in a `before…` hook, or in a setter. What other
 * functions do to it is left out, since that is how an agent records what a check then reads.
 */
export const mutationsOf = memoized((declaration): Mutation[] => {
  const scope = ancestorOf(declaration, isFunction);
  return referencesTo(declaration).flatMap((reference) => {
    let target = reference;
    while (target.parent?.object === target) target = target.parent;
    const change = changeOf(target, declaration);
    const owner = change && ancestorOf(change, isFunction);
    if (!change || !(isSetUp(owner, scope, new Set()) || isSetterForOthers(owner as Node, change))) return [];
    const condition = ancestorOf(change, (each) => each === owner || each.type === "IfStatement");
    const isProperty = reference !== target && reference.parent !== target.parent?.callee;
    const key = isProperty ? keyOf(reference.parent as Node) : undefined;
    return [{ statement: condition?.type === "IfStatement" ? condition : change, key }];
  });
});

/** The expression that changes the target, provided that its value is not used. */
function changeOf(target: Node, declaration: Node): Node | undefined {
  let assigned = target;
  while (isPartOfPattern(assigned)) assigned = assigned.parent as Node;
  let change = assigned.parent as Node;
  if (!isChangeOf(assigned, change, declaration)) return undefined;
  // As in `limits.set("a", 1).set("b", 2)`.
  while (change.parent?.object === change && change.parent.parent?.callee === change.parent) {
    change = change.parent.parent as Node;
  }
  let whole = change;
  while (whole.parent?.type === "AwaitExpression" || whole.parent?.operator === "void") whole = whole.parent;
  return whole.parent?.type === "ExpressionStatement" || whole.parent?.body === whole ? change : undefined;
}

function isPartOfPattern(node: Node): boolean {
  const parent = node.parent as Node;
  return (
    /^(?:Array|Object)Pattern$/.test(parent.type) || (parent.value === node && parent.parent?.type === "ObjectPattern")
  );
}

function isChangeOf(target: Node, change: Node, declaration: Node): boolean {
  if (change.type === "AssignmentExpression") return change.left === target;
  if (change.type !== "CallExpression") return change.type === "UpdateExpression";
  if (change.callee !== target) return change.arguments[0] === target && keyOf(change.callee) === "assign";
  const method = keyOf(target) ?? "";
  // Any method of an instance may change it, as in `rules.ban("refund")`.
  const isInstance = declaration.parent?.init?.type === "NewExpression";
  return MUTATORS.test(method) || (isInstance && change.parent?.body !== change && !SET_UP_CALLERS.test(method));
}

/**
 * Whether `owner` runs during set-up: it is `scope`, the function that declares the variable, or it is called from
 * there.
 */
function isSetUp(owner: Node | undefined, scope: Node | undefined, visited: Set<Node>): boolean {
  if (owner === scope || owner === undefined) return true;
  if (visited.has(owner)) return false;
  visited.add(owner);
  const name = nameOf(owner);
  return (name ? referencesTo(name) : [owner]).some((use) => {
    const { callee } = use.parent as Node;
    const caller = callee?.name ?? (callee && keyOf(callee)) ?? "";
    if (/^before(?:All|Each)$/.test(caller)) return true;
    return (callee === use || SET_UP_CALLERS.test(caller)) && isSetUp(ancestorOf(use, isFunction), scope, visited);
  });
}

/** A function that stores its argument, and whose callers cannot all be seen in its own file. */
function isSetterForOthers(owner: Node, change: Node): boolean {
  const parameter = change.right?.type === "Identifier" ? declarationOf(change.right) : undefined;
  if (!owner.params.includes(parameter) || owner.parent?.callee) return false;
  const name = nameOf(owner);
  if (!name || ancestorOf(name, ({ type }) => type === "ExportNamedDeclaration")) return true;
  return referencesTo(name).some((use) => use.parent?.callee !== use);
}

function nameOf(owner: Node): Node | undefined {
  if (owner.type === "FunctionDeclaration") return owner.id ?? undefined;
  return owner.parent?.init === owner && owner.parent.id.type === "Identifier" ? owner.parent.id : undefined;
}
