import { declarationOf, isVariable } from "./scope.ts";
import { keyOf, type Node } from "./syntax.ts";

/** They are typed for numbers, but `+` is also applied to strings. */
const OPERATORS: Record<string, (a: number, b: number) => unknown> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "**": (a, b) => a ** b,
};

/** Constants can be defined by each other in a circle. */
const MAX_DEPTH = 20;

/** The value that a transpiler may write in an expression's place. `inlined` also looks up constants and enums. */
export function constantOf(node: Node | undefined, inlined: boolean, depth = 0): { value: unknown } | undefined {
  if (!node || depth > MAX_DEPTH) return undefined;
  const inner = (part: Node | undefined): { value: unknown } | undefined => constantOf(part, inlined, depth + 1);
  switch (node.type) {
    case "Literal":
      return { value: node.value };
    case "TemplateLiteral":
      return node.expressions.length === 0 ? { value: node.quasis[0].value.cooked } : undefined;
    case "UnaryExpression": {
      const operand = inner(node.argument);
      if (operand && node.operator === "void") return { value: undefined };
      return operand && node.operator === "!" ? { value: !operand.value } : undefined;
    }
    case "BinaryExpression": {
      const operate = OPERATORS[node.operator];
      const left = operate && inner(node.left);
      const right = left && inner(node.right);
      const isPlain = [left, right].every((side) => ["number", "string"].includes(typeof side?.value));
      return isPlain ? { value: operate?.(left?.value as number, right?.value as number) } : undefined;
    }
    case "Identifier":
      return inlined && isVariable(node) ? inner(declarationOf(node)?.parent?.init) : undefined;
    case "MemberExpression": {
      const declaration = inlined && node.object.type === "Identifier" ? declarationOf(node.object)?.parent : undefined;
      const members: Node[] = declaration?.type === "TSEnumDeclaration" ? declaration.body.members : [];
      return inner(members.find(({ id }) => id.name === keyOf(node))?.initializer);
    }
    default:
      return undefined;
  }
}
