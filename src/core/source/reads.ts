import { importOf } from "./modules.ts";
import { declarationOf, isVariable } from "./scope.ts";
import { ancestorOf, descendantsOf, isCall, isFunction, isWithin, keyOf, memoized, type Node } from "./syntax.ts";

/** In a path, this stands for whichever entry of an array or object a loop is at. */
export const ENTRY = Symbol("entry");

/** The part of a value that is read: `["limits", "max"]` for `config.limits.max`. */
export type PropertyPath = readonly (string | typeof ENTRY)[];

/** `table[index]`, with the variable of a loop as its index, reads that loop's entry. */
export function stepOf(member: Node): PropertyPath[number] | undefined {
  const index = member.property.type === "Identifier" && member.computed ? declarationOf(member.property) : undefined;
  const isOfLoop = index?.parent?.parent?.parent?.type.startsWith("For") || isCallback(index?.parent);
  return isOfLoop ? ENTRY : keyOf(member);
}

function isCallback(node: Node | undefined): boolean {
  return node !== undefined && isFunction(node) && isCall(node.parent as Node);
}

/** The object literal or class that `this` stands for. */
export function ownerOfThis(node: Node): Node | undefined {
  const member = ancestorOf(
    node,
    ({ key, value, type }) => key && (type !== "Property" || value.type === "FunctionExpression"),
  );
  return member?.type === "Property" ? member.parent : member?.parent?.parent;
}

/** An expression that reads something from outside a node, such as `config.limit`. */
interface Read {
  expression: Node;
  name: string;
}

export const readsOf = memoized((node): Read[] => {
  const isOutside = (declaration: Node | undefined): boolean =>
    declaration !== undefined && (!isWithin(declaration, node) || importOf(declaration) !== undefined);
  const reads = (each: Node): boolean => {
    if (each.type === "ThisExpression") return isOutside(ownerOfThis(each));
    if (isVariable(each)) return !importOf(each) && isOutside(declarationOf(each));
    return importOf(each) !== undefined && !each.specifiers?.length;
  };
  return descendantsOf(node)
    .filter(reads)
    .map((start) => {
      const read = { expression: start, name: start.name ?? start.type };
      for (let member = start.parent; member?.object === read.expression; member = member.parent) {
        const step = stepOf(member);
        if (step === undefined || (step === ENTRY && !isOutside(declarationOf(member.property)))) break;
        read.expression = member;
        read.name += `.${String(step)}`;
      }
      return read;
    });
});
