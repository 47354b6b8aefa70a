// An agent is often an object that also records what it did, for a check to read: `bot.calls`. Such a check depends
// on that log, and not on the agent's code around it.

import type { Modules } from "./modules.ts";
import { mutationsOf } from "./mutations.ts";
import { declarationOf } from "./scope.ts";
import { ancestorOf, descendantsOf, isFunction, isWithin, keyOf, type Node } from "./syntax.ts";

/** Whether what a call or `new` makes has a property `key` that starts empty, whatever the arguments. */
export function startsEmpty(creation: Node, key: string, modules: Modules): boolean {
  const { callee } = creation;
  if (key === "mock") return /^(?:mock|fn|spyOn)$/.test(callee.name ?? keyOf(callee) ?? "");
  const definition = callee.type === "Identifier" ? modules.definitionOf(callee) : undefined;
  const factory = definition?.type === "Identifier" ? (definition.parent?.init ?? definition.parent) : definition;
  if (factory?.type.startsWith("Class")) return isEmptyField(factory, key);
  return factory !== undefined && isFunction(factory) && isEmptyInResult(factory, key);
}

function isEmptyField({ superClass, body }: Node, key: string): boolean {
  const members: Node[] = body.children;
  const setUp = members.filter(({ kind, value }) => kind === "constructor" || !value || !isFunction(value));
  const values = members.filter((member) => keyOf(member) === key && member.value).map(({ value }) => value);
  for (const self of setUp.flatMap((member) => descendantsOf(member)).filter(({ type }) => type === "ThisExpression")) {
    // Anything but `this.name = value` might fill the log.
    const [field, assignment] = [self.parent as Node, self.parent?.parent as Node];
    if (assignment.type !== "AssignmentExpression" || assignment.left !== field || !keyOf(field)) return false;
    if (keyOf(field) === key) values.push(assignment.right);
  }
  return !superClass && values.length > 0 && values.every(isEmpty);
}

function isEmptyInResult(factory: Node, key: string): boolean {
  const returns = descendantsOf(factory).filter(
    (node) => node.type === "ReturnStatement" && ancestorOf(node, isFunction) === factory,
  );
  const result: Node | undefined = returns.length === 1 ? returns[0]?.argument : factory.body;
  if (result?.type !== "ObjectExpression" || result.children.some((each) => !keyOf(each))) return false;
  const value: Node | undefined = result.children.findLast((each) => keyOf(each) === key)?.value;
  const variable = value?.type === "Identifier" ? declarationOf(value) : undefined;
  if (!variable) return isEmpty(value);
  return isWithin(variable, factory) && isEmpty(variable.parent?.init) && mutationsOf(variable).length === 0;
}

function isEmpty(value: Node | undefined): boolean {
  if (value?.type === "NewExpression") return /^(?:Map|Set)$/.test(value.callee.name) && value.arguments.length === 0;
  return /^(?:Array|Object)Expression$/.test(value?.type ?? "") && value?.children.length === 0;
}
