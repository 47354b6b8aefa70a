/**
 * The first release hashed a function by the text that Bun's transpiler had printed for it. To compare with that
 * release's baselines on Node.js, this prints the same text from the function's source. It covers ordinary code, and
 * gives up on whatever Bun would optimise.
 */
import { declarationOf } from "../scope.ts";
import { descendantsOf, isFunction, isModule, keyOf, memoized, type Node, rootOf } from "../syntax.ts";
import { escapeText, printNumber, printRegExp, printString } from "./literals.ts";
import { inlinedValueOf, isRewritten } from "./rewrites.ts";

/** `undefined` if the text cannot be reproduced. */
export const textUnderBun = memoized((root): string | undefined => {
  const indent = indentOf(root);
  if (!isModule(rootOf(root)) || indent === undefined || descendantsOf(root).some((node) => isRewritten(node, root)))
    return undefined;
  const method = root.parent?.method ? root.parent : undefined;
  const text = method ? printProperty(method, indent) : print(root, indent);
  return text.includes(UNSUPPORTED) ? undefined : text;
});

/** Stands for syntax that is not covered. Bun escapes this character, so no real text has it. */
const UNSUPPORTED = "\0";

/** Bun indents the lines of a function's text by how deeply the function is nested in its file. */
function indentOf(node: Node): string | undefined {
  const { parent } = node;
  if (!parent) return "";
  if (/^(?:Switch|Class|TSModule|Labeled)/.test(parent.type)) return undefined;
  const outer = indentOf(parent);
  const isBody = [parent.body, parent.consequent, parent.alternate].includes(node) && node.type.endsWith("Statement");
  const isBareBody = isBody && node.type !== "BlockStatement" && !isElseIf(node);
  const isNested = parent.type === "BlockStatement" ? !isElseIf(node) : isBareBody || isMultiline(parent);
  return outer === undefined || !isNested ? outer : `${outer}  `;
}

function isElseIf(node: Node): boolean {
  const branch = node.parent?.parent?.alternate === node.parent ? node.parent : node;
  return node.type === "IfStatement" && branch?.parent?.alternate === branch && withoutBraces(branch as Node) === node;
}

/** An object or array is printed on several lines if its source has a line break between its parts. */
function isMultiline({ type, loc, children }: Node): boolean {
  if (!/^(?:Object|Array)(?:Expression|Pattern)$/.test(type) || children.length === 0) return false;
  const ends = [loc.start.line, ...children.map((child) => child.loc.end.line)];
  return [...children.map((child) => child.loc.start.line), loc.end.line].some((line, index) => line !== ends[index]);
}

/** The binary operators, from the one that binds least to the one that binds most. */
const BINARY = [
  "??",
  "||",
  "&&",
  "|",
  "^",
  "&",
  "== != === !==",
  "< > <= >= in instanceof",
  "<< >> >>>",
  "+ -",
  "* / %",
  "**",
];
const [ASSIGNMENT, CONDITIONAL, FIRST_BINARY] = [0, 1, 2];
const PREFIX = FIRST_BINARY + BINARY.length;
const PRIMARY = PREFIX + 1;

function precedenceOf({ type, operator, value, name }: Node): number {
  if (/^(?:Binary|Logical)/.test(type))
    return FIRST_BINARY + BINARY.findIndex((row) => row.split(" ").includes(operator));
  if (/^(?:Unary|Await|Update)/.test(type) || typeof value === "boolean" || name === "undefined") return PREFIX;
  if (type === "ConditionalExpression") return CONDITIONAL;
  return /^(?:AssignmentExpression|Arrow)/.test(type) ? ASSIGNMENT : PRIMARY;
}

/** Prints an expression or a pattern, in parentheses if it binds less than `minimum`. */
function print(node: Node | null, indent: string, minimum = ASSIGNMENT): string {
  if (!node) return UNSUPPORTED;
  const text = printBare(inlinedValueOf(node) ?? node, indent);
  return precedenceOf(node) < minimum ? `(${text})` : text;
}

function printBare(node: Node, indent: string): string {
  const part = (child: Node, minimum?: number): string => print(child, indent, minimum);
  const list = (children: Node[]): string => children.map((child) => part(child)).join(", ");
  const { left, right, operator, argument, callee, property } = node;
  if (isFunction(node)) return printFunction(node, indent);
  switch (node.type) {
    case "Identifier":
      return node.name === "undefined" ? "void 0" : /^[\w$]+$/.test(node.name) ? node.name : UNSUPPORTED;
    case "Literal":
      if (node.regex) return printRegExp(node.regex);
      if (typeof node.value === "boolean") return node.value ? "!0" : "!1";
      if (typeof node.value === "string") return printString(node.value);
      return typeof node.value === "number" ? printNumber(node.value) : node.raw;
    case "TemplateLiteral": {
      if (node.expressions.length === 0) return printString(node.quasis[0].value.cooked);
      const parts = node.quasis.map(({ value, tail }: Node, index: number) =>
        escapeText(value.cooked, "`").concat(tail ? "" : `\${${part(node.expressions[index])}}`),
      );
      return `\`${parts.join("")}\``;
    }
    case "ArrayExpression":
    case "ArrayPattern":
      return `[${printItems(node, node.elements, indent, print)}]`;
    case "ObjectExpression":
    case "ObjectPattern": {
      const items = printItems(node, node.properties, indent, printProperty);
      return items === "" || isMultiline(node) ? `{${items}}` : `{ ${items} }`;
    }
    case "SpreadElement":
    case "RestElement":
      return `...${part(argument)}`;
    case "AssignmentPattern":
    case "AssignmentExpression":
      return `${part(left)} ${operator ?? "="} ${part(right)}`;
    case "BinaryExpression":
    case "LogicalExpression": {
      const level = precedenceOf(node);
      if (operator === "**") return `${part(left, PRIMARY)} ** ${part(right, level)}`;
      // `??` cannot be mixed with `||` or `&&` without parentheses.
      const isMixed = (side: Node): boolean => operator === "??" && /^(?:\|\||&&)$/.test(side.operator);
      return `${part(left, isMixed(left) ? PRIMARY : level)} ${operator} ${part(right, isMixed(right) ? PRIMARY : level + 1)}`;
    }
    case "UnaryExpression":
      return `${operator}${operator.length > 1 ? " " : ""}${part(argument, PREFIX)}`;
    case "AwaitExpression":
      return `await ${part(argument, PREFIX)}`;
    case "UpdateExpression":
      return node.prefix ? operator + part(argument) : part(argument) + operator;
    case "ConditionalExpression":
      return `${part(node.test, FIRST_BINARY)} ? ${part(node.consequent)} : ${part(node.alternate)}`;
    case "MemberExpression": {
      const access = node.computed
        ? `${node.optional ? "?." : ""}[${part(property)}]`
        : `${node.optional ? "?" : ""}.${property.name}`;
      return part(node.object, PRIMARY) + access;
    }
    case "CallExpression":
      if (isFunction(callee)) return UNSUPPORTED;
      return `${part(callee, PRIMARY)}${node.optional ? "?." : ""}(${list(node.arguments)})`;
    case "NewExpression": {
      const call = `${part(callee, PRIMARY)}(${list(node.arguments)})`;
      if (/^(?:Type|Range|Syntax)?Error$/.test(callee.name) && !declarationOf(callee)) return call;
      return `new ${node.arguments.length > 0 || node.parent?.object === node ? call : part(callee, PRIMARY)}`;
    }
    default:
      return UNSUPPORTED;
  }
}

function printItems(node: Node, items: Node[], indent: string, printItem: typeof printProperty): string {
  if (!isMultiline(node)) return items.map((item) => printItem(item, indent)).join(", ");
  return `${items.map((item) => `\n${indent}  ${printItem(item, `${indent}  `)}`).join(",")}\n${indent}`;
}

function printProperty(node: Node, indent: string): string {
  if (node.type !== "Property") return print(node, indent);
  const { key, value, computed, method, kind } = node;
  const name = keyOf(node) ?? "";
  if (kind !== "init" || (computed && key.type === "Literal")) return UNSUPPORTED;
  const isBare = /^[a-z_$][\w$]*$/i.test(name) || typeof key.value === "number";
  const label = computed ? `[${print(key, indent)}]` : isBare ? name : printString(name, false);
  if (method) return printFunction(value, indent, label);
  const isShorthand = !computed && (value.type === "AssignmentPattern" ? value.left : value).name === name;
  return isShorthand ? print(value, indent) : `${label}: ${print(value, indent)}`;
}

function printFunction({ type, async, generator, id, params, body }: Node, indent: string, method?: string): string {
  if (generator) return UNSUPPORTED;
  const [prefix, parameters] = [async ? "async " : "", params.map((each: Node) => print(each, indent)).join(", ")];
  if (type !== "ArrowFunctionExpression") {
    return `${prefix}${method ?? (id ? `function ${id.name}` : "function")}(${parameters}) ${printBlock(body, indent)}`;
  }
  if (body.type === "BlockStatement") return `${prefix}(${parameters}) => ${printBlock(body, indent)}`;
  return `${prefix}(${parameters}) => ${body.type === "ObjectExpression" ? `(${print(body, indent)})` : print(body, indent)}`;
}

function printBlock({ body }: Node, indent: string): string {
  const inner = `${indent}  `;
  const lines: string[] = [];
  for (const [index, statement] of body.entries()) {
    const text = printStatement(statement, inner);
    // Neighbouring declarations of one kind are joined into one.
    const joins = statement.kind && statement.kind === body[index - 1]?.kind;
    lines.push(joins ? `${lines.pop()?.slice(0, -1)},${text.slice(statement.kind.length)}` : inner + text);
  }
  return lines.length === 0 ? "{}" : `{\n${lines.join("\n")}\n${indent}}`;
}

function printStatement(node: Node, indent: string): string {
  const part = (child: Node): string => print(child, indent);
  const header = (child: Node | null): string =>
    !child ? "" : child.type === "VariableDeclaration" ? printStatement(child, indent).slice(0, -1) : part(child);
  switch (node.type) {
    case "ExpressionStatement":
      return `${part(node.expression)};`;
    case "ReturnStatement":
      return node.argument ? `return ${part(node.argument)};` : "return;";
    case "ThrowStatement":
      return `throw ${part(node.argument)};`;
    case "BreakStatement":
    case "ContinueStatement":
      return node.label ? UNSUPPORTED : `${node.type.replace("Statement", "").toLowerCase()};`;
    case "VariableDeclaration": {
      const declared = node.declarations.map(({ id, init }: Node) => part(id) + (init ? ` = ${part(init)}` : ""));
      return /^(?:const|let)$/.test(node.kind) ? `${node.kind} ${declared.join(", ")};` : UNSUPPORTED;
    }
    case "IfStatement": {
      const first = `if (${part(node.test)})${printBody(node.consequent, indent)}`;
      if (!node.alternate) return first;
      const [consequent, alternate] = [withoutBraces(node.consequent), withoutBraces(node.alternate)];
      if (/^(?:If|For|While)/.test(consequent.type)) return UNSUPPORTED;
      const second =
        alternate.type === "IfStatement" ? ` ${printStatement(alternate, indent)}` : printBody(alternate, indent);
      return `${first}${consequent.type === "BlockStatement" ? " " : `\n${indent}`}else${second}`;
    }
    case "ForOfStatement":
      return `for ${node.await ? "await " : ""}(${header(node.left)} of ${part(node.right)})${printBody(node.body, indent)}`;
    case "ForStatement":
      return `for (${header(node.init)};${header(node.test)}; ${header(node.update)})${printBody(node.body, indent)}`;
    case "WhileStatement":
      return `while (${part(node.test)})${printBody(node.body, indent)}`;
    case "TryStatement": {
      const { block, handler, finalizer } = node;
      const caught = handler
        ? ` catch ${handler.param ? `(${part(handler.param)}) ` : ""}${printBlock(handler.body, indent)}`
        : "";
      return `try ${printBlock(block, indent)}${caught}${finalizer ? ` finally ${printBlock(finalizer, indent)}` : ""}`;
    }
    default:
      return UNSUPPORTED;
  }
}

/** The body of a loop or a branch. */
function printBody(written: Node, indent: string): string {
  const body = withoutBraces(written);
  if (body.type !== "BlockStatement") return `\n${indent}  ${printStatement(body, `${indent}  `)}`;
  return body.body.length === 0 ? UNSUPPORTED : ` ${printBlock(body, indent)}`;
}

function withoutBraces(node: Node): Node {
  const [only, other] = node.type === "BlockStatement" ? node.body : [];
  return only && !other && !only.type.endsWith("Declaration") ? only : node;
}
