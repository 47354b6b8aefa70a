import type * as Babel from "@babel/parser";
import { hashOfJson } from "../util/hash.ts";

/** An ESTree node without its types and comments, linked to its parent. */
export interface Node {
  type: string;
  start: number;
  end: number;
  parent?: Node;
  children: Node[];
  // biome-ignore lint/suspicious/noExplicitAny: each of ESTree's many types of node has fields of its own
  [field: string]: any;
}

/** The fields that hold code, in reading order. Naming them keeps hashes the same when the parser gains a field. */
const CHILD_FIELDS = `decorators label id key superClass params param init callee tag object property meta left test
  discriminant arguments argument right update consequent alternate value initializer declaration declarations
  specifiers imported local exported source expression quasi quasis expressions elements properties members cases block
  handler finalizer name attributes openingElement parameter body`.split(/\s+/);

const FIELD_ORDER = new Map(CHILD_FIELDS.map((field, index) => [field, index]));

/** Asking a node for each possible field is far slower than going through the few that it has. */
function fieldsOf(node: Node): string[] {
  const fields: string[] = [];
  for (const field in node) if (FIELD_ORDER.has(field) && node[field]) fields.push(field);
  return fields.length < 2 ? fields : fields.sort((a, b) => Number(FIELD_ORDER.get(a)) - Number(FIELD_ORDER.get(b)));
}

const FLAGS = ["operator", "kind", "computed", "async", "generator", "prefix", "delegate", "static", "await"];

const WRAPPERS = /^(?:TS(?:As|Satisfies|NonNull|Instantiation)Expression|TSTypeAssertion|ChainExpression)$/;
const NO_CODE = /^(?:TS(?:InterfaceDeclaration|TypeAliasDeclaration|DeclareFunction|IndexSignature)|EmptyStatement)$/;

/** `undefined` for text that cannot be parsed. The root of a JSON file is its value. */
export function parseFile(text: string, path: string): Node | undefined {
  const isTypeScript = /\.[cm]?tsx?$/.test(path);
  const hasJsx = !isTypeScript || path.endsWith("x");
  if (path.endsWith(".json")) return parseValue(text);
  return attempt(
    () =>
      babel().parse(text, {
        sourceType: "module",
        errorRecovery: true,
        attachComment: false,
        plugins: [
          "estree",
          "decorators-legacy",
          ...(isTypeScript ? ["typescript" as const] : []),
          ...(hasJsx ? ["jsx" as const] : []),
        ],
      }).program,
  );
}

/** Parses one JavaScript expression. */
export function parseValue(text: string): Node | undefined {
  return attempt(() =>
    babel().parseExpression(text, { sourceType: "module", errorRecovery: true, plugins: ["estree"] }),
  );
}

/** The parser is large, and most runs have no function to hash. */
function babel(): typeof Babel {
  return require("@babel/parser");
}

function attempt(parseText: () => unknown): Node | undefined {
  try {
    return simplify(parseText() as Node);
  } catch {
    return undefined;
  }
}

function simplify(parsed: Node, parent?: Node): Node {
  let node = parsed;
  while (WRAPPERS.test(node.type)) node = node.expression;
  const children: Node[] = [];
  const adopt = (child: Node): Node => {
    const simplified = simplify(child, node);
    children.push(simplified);
    return simplified;
  };
  // A JSX element has a field called `children` already.
  if (node.children) node.elements = node.children;
  for (const field of node.type === "Literal" || node.type === "TemplateElement" ? [] : fieldsOf(node)) {
    const value = node[field];
    if (Array.isArray(value)) node[field] = value.filter(isCode).map((each) => each && adopt(each));
    else if (value?.type) node[field] = adopt(value);
  }
  node.parent = parent;
  node.children = children;
  return node;
}

/** A hole in an array is `null`, and stays. */
function isCode(node: Node | null): boolean {
  return (
    !node || !(NO_CODE.test(node.type) || node.declare || node.importKind === "type" || node.exportKind === "type")
  );
}

/** Remembers what was worked out for a node. */
export function memoized<Value>(compute: (node: Node) => Value): (node: Node) => Value {
  const known = new WeakMap<Node, Value>();
  return (node) => {
    if (!known.has(node)) known.set(node, compute(node));
    return known.get(node) as Value;
  };
}

/**
 * A hash of a node that ignores comments, layout, quotes and type annotations. Baselines store it, so it must not
 * change.
 */
export const hashOfNode = memoized((node) => hashOfJson(JSON.stringify(outlineOf(node))));

function outlineOf(node: Node | null): unknown {
  if (!node) return null;
  if (node.type === "Literal") return node.regex ? `/${node.regex.pattern}/${node.regex.flags}` : literalText(node);
  if (node.type === "TemplateElement") return node.value.raw;
  const outline: unknown[] = [node.type];
  for (const flag of FLAGS) if (node[flag]) outline.push(flag, node[flag]);
  if (node.optional && /^(?:Member|Call)Expression$/.test(node.type)) outline.push("optional");
  for (const field of fieldsOf(node)) {
    const value = node[field];
    if (typeof value === "string") outline.push(value);
    else if (field === "key" && value && !node.computed) outline.push(field, keyOf(node));
    else if (Array.isArray(value) && value.length > 0) outline.push(field, value.map(outlineOf));
    else if (value?.type) outline.push(field, outlineOf(value));
  }
  return outline;
}

function literalText({ value, bigint }: Node): string {
  return bigint === undefined ? `${typeof value} ${value}` : `bigint ${bigint}`;
}

/** The node and all below it, in reading order. */
export function descendantsOf(node: Node, found: Node[] = []): Node[] {
  found.push(node);
  for (const child of node.children) descendantsOf(child, found);
  return found;
}

/** The nearest node above this one that passes the test. */
export function ancestorOf(node: Node, test: (ancestor: Node) => boolean): Node | undefined {
  let ancestor = node.parent;
  while (ancestor && !test(ancestor)) ancestor = ancestor.parent;
  return ancestor;
}

export function isWithin(node: Node, container: Node): boolean {
  return node === container || ancestorOf(node, (ancestor) => ancestor === container) !== undefined;
}

export function isFunction({ type }: Node): boolean {
  return type === "ArrowFunctionExpression" || type === "FunctionExpression" || type === "FunctionDeclaration";
}

/** Whether a file has an import or an export. Bun takes any other for CommonJS, and wraps it in a function. */
export function isModule(tree: Node): boolean {
  return tree.children.some(({ type }) => /^(?:Im|Ex)port/.test(type));
}

/** The tree of the file that holds a node. */
export function rootOf(node: Node): Node {
  return ancestorOf(node, ({ parent }) => !parent) ?? node;
}

export function isCall({ type }: Node): boolean {
  return type === "CallExpression" || type === "NewExpression";
}

/** The name of a property, a method or a member that is read; `undefined` when it is computed. */
export function keyOf(node: Node): string | undefined {
  const key: Node | undefined = node.key ?? node.property;
  if (key?.type === "Literal") return String(key.value);
  return node.computed ? undefined : key?.name;
}

/** The text of a string or number that is written out. */
export function textOf(node: Node | undefined): string | undefined {
  if (node?.type === "TemplateLiteral") return node.expressions.length === 0 ? node.quasis[0].value.cooked : undefined;
  return node?.type === "Literal" && ["string", "number"].includes(typeof node.value) ? String(node.value) : undefined;
}
