/** Recognises the code that Bun's transpiler optimises, and so does not print as it is written. */
import { declarationOf, isVariable, referencesTo } from "../scope.ts";
import { descendantsOf, isWithin, type Node } from "../syntax.ts";

const EXITS = /^(?:Return|Throw|Break|Continue)Statement$/;
const EFFECTS = /^(?:Call|Await|Assignment|Update)Expression$/;
const EQUALITY = /^[!=]==?$/;

/** The expression that Bun writes in place of a variable: that of a constant at the very start of its file or block. */
export function inlinedValueOf(node: Node): Node | undefined {
  const declarator = isVariable(node) ? declarationOf(node)?.parent : undefined;
  if (declarator?.type !== "VariableDeclarator" || !declarator.init || !isConstant(declarator.init)) return undefined;
  const declaration = declarator.parent as Node;
  const statement = declaration.parent?.type === "ExportNamedDeclaration" ? declaration.parent : declaration;
  const siblings = statement.parent?.children ?? [];
  const upToIt = siblings.slice(0, siblings.indexOf(statement) + 1);
  return upToIt.every((each) => (each.declaration ?? each).kind === "const") ? declarator.init : undefined;
}

/** Whether Bun may know an expression's value without running it. */
function isConstant(node: Node, depth = 0): boolean {
  if (node.type === "Literal") return !node.regex;
  if (node.type === "Identifier") {
    const init = declarationOf(node)?.parent?.init;
    if (!init) return /^(?:undefined|NaN|Infinity)$/.test(node.name);
    // A constant that is defined by another may be defined by itself in the end.
    return depth > 0 ? init.end < node.start && isConstant(init, depth + 1) : inlinedValueOf(node) !== undefined;
  }
  const isOperation = /^(?:(?:Unary|Binary|Logical)Expression|TemplateLiteral)$/.test(node.type);
  return isOperation && node.children.every((part) => part.type === "TemplateElement" || isConstant(part, depth + 1));
}

/**
 * Whether Bun may fold, drop or rearrange this node of the function `root`, in a way that the printer does not imitate.
 */
export function isRewritten(node: Node, root: Node): boolean {
  const { left, right, argument, operator, test } = node;
  if (test && node.type !== "SwitchCase" && (isKnown(test) || isSimplifiedAsCondition(test))) return true;
  switch (node.type) {
    case "Identifier": {
      if (!isVariable(node)) return false;
      if (node.name === "undefined" && isReturned(node)) return true;
      const [declaration, value] = [declarationOf(node), inlinedValueOf(node)];
      if (value) return value.type !== "Literal" || isWithin(value, root) || node.parent?.shorthand === true;
      if (declaration) return declaration.parent?.type.startsWith("TS") === true;
      return /^(?:require|module|exports|eval|Infinity|__dirname|__filename|this)$/.test(node.name);
    }
    case "BinaryExpression": {
      const isText = (side: Node): boolean => side.type === "TemplateLiteral" || isConstant(side);
      if (operator === "+" && isText(right) && isText(left.operator === "+" ? left.right : left)) return true;
      if (!EQUALITY.test(operator)) return isConstant(left) && isConstant(right);
      return isKnown(left) || (operator.length === 2 && right.name === "undefined") || right.value === "undefined";
    }
    case "LogicalExpression":
      return isKnown(left) || right.operator === operator || (operator === "||" && hasInOperator(node));
    case "UnaryExpression":
      if (operator === "-") return argument.type !== "Literal" && isConstant(argument);
      return operator === "void" || isKnown(argument) || /^[!=]==?$|^[-+!]$/.test(argument.operator ?? "");
    case "TemplateLiteral":
      return node.expressions.some((part: Node) => part.type === "TemplateLiteral" || isConstant(part));
    case "MemberExpression":
      if (node.computed)
        return isKnown(node.object) || (isConstant(node.property) && typeof node.property.value !== "number");
      return isConstant(node.object) || (isKnown(node.object) && !node.object.regex && node.parent?.callee !== node);
    case "NewExpression":
      if (node.callee.type !== "Identifier") return true;
      return (
        /^(?:Array|Object|Function)$/.test(node.callee.name) || (isReturned(node) && /Error$/.test(node.callee.name))
      );
    case "SpreadElement":
      return isKnown(argument);
    case "ExpressionStatement":
      return !EFFECTS.test(node.expression.type);
    case "VariableDeclaration":
      return node.declarations.some(isInlinedOnce) && !node.parent?.type.startsWith("For");
    case "BlockStatement":
      return node.body.slice(0, -1).some(({ type }: Node) => EXITS.test(type));
    default:
      return false;
  }
}

/** Whether Bun knows at least the type of an expression's value. */
function isKnown(node: Node): boolean {
  return isConstant(node) || node.regex !== undefined || /^(?:Array|Object|\w*Function)Expression$/.test(node.type);
}

function isReturned(node: Node): boolean {
  return node.parent?.type === "ReturnStatement" || node.parent?.body === node;
}

/** Bun puts `a in b` in parentheses in some places. */
function hasInOperator(node: Node): boolean {
  return descendantsOf(node).some(({ operator }) => operator === "in");
}

function isSimplifiedAsCondition({ type, left, right }: Node): boolean {
  return type === "LogicalExpression" && (isKnown(right) || isSimplifiedAsCondition(left));
}

/** A local variable that is read only once is replaced by its value, where that keeps the order of effects. */
function isInlinedOnce({ id, init, parent }: Node): boolean {
  if (id.type !== "Identifier" || !init) return init?.name === "undefined";
  const uses = referencesTo(id);
  const statements = parent?.parent?.children ?? [];
  const next = statements.find(({ start, type }) => start > id.start && type !== "VariableDeclaration");
  return uses.length === 1 && uses.every(({ start }) => start < (next?.end ?? Infinity));
}
