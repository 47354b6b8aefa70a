import { parseFunction } from "./locate.ts";
import { referencesTo } from "./scope.ts";
import { keyOf, type Node } from "./syntax.ts";

/**
 * The fields that a check reads from the `output` of its sample, which is the parameter at this index. There are none
 * if it also uses the output in any other way, since it may then have tested what the output is.
 */
export function fieldsReadFromOutput(check: CallableFunction, index: number): string[] {
  const sample: Node | undefined = parseFunction(Function.prototype.toString.call(check))?.params[index];
  const outputs = (sample ? partsOf(sample) : []).filter((part) => part?.key === "output");
  const fields = outputs.flatMap((part) => partsOf(part?.node as Node));
  return fields.every((field) => field !== undefined) ? fields.map(({ key }) => key) : [];
}

/** Each field that is taken from a variable, a pattern or an expression, and `undefined` for each other use of it. */
function partsOf(node: Node): ({ key: string; node: Node } | undefined)[] {
  const part = (holder: Node, value: Node): { key: string; node: Node } | undefined => {
    const key = keyOf(holder);
    return key === undefined ? undefined : { key, node: value };
  };
  if (node.type === "ObjectPattern") return node.children.map((property) => part(property, property.value));
  const uses = node.type === "Identifier" ? referencesTo(node) : [node];
  return uses.flatMap((use) => {
    const parent = use.parent as Node;
    if (parent.type === "MemberExpression" && parent.object === use) return [part(parent, parent)];
    return parent.type === "VariableDeclarator" && parent.init === use ? partsOf(parent.id) : [undefined];
  });
}
