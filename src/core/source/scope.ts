import { ancestorOf, descendantsOf, isFunction, memoized, type Node } from "./syntax.ts";

/** The identifier that declares the variable which this one names; `undefined` for a global. */
export const declarationOf = memoized((identifier): Node | undefined => {
  const scope = ancestorOf(identifier, (ancestor) => namesIn(ancestor).has(identifier.name));
  return scope && namesIn(scope).get(identifier.name);
});

/** The other identifiers in its file that name the variable which this one declares. */
export function referencesTo(declaration: Node): Node[] {
  const root = ancestorOf(declaration, ({ parent }) => !parent) as Node;
  const namesakes = variablesIn(root).get(declaration.name) ?? [];
  return namesakes.filter((each) => each !== declaration && declarationOf(each) === declaration);
}

const variablesIn = memoized((root) => Map.groupBy(descendantsOf(root).filter(isVariable), ({ name }) => name));

/** Whether a node names a variable, and not a property or a label. */
export function isVariable(node: Node): boolean {
  const { type, parent } = node;
  if (type !== "Identifier" || !parent) return type === "Identifier";
  if (parent.key === node || parent.property === node) return parent.computed === true;
  return parent.label !== node && parent.imported !== node && parent.exported !== node && parent.meta !== node;
}

/** The variables that a node declares for the code inside it. */
export const namesIn = memoized((scope): ReadonlyMap<string, Node> => {
  const declared = patternsIn(scope).flatMap(identifiersIn);
  return declared.length === 0 ? NO_NAMES : new Map(declared.reverse().map((each) => [each.name, each]));
});

const NO_NAMES: ReadonlyMap<string, Node> = new Map();

function patternsIn(scope: Node): (Node | null)[] {
  if (isFunction(scope)) {
    return [...scope.params, ...hoistedIn(scope.body), scope.type === "FunctionExpression" ? scope.id : null];
  }
  switch (scope.type) {
    case "Program":
      return [...scope.body.flatMap(declaredBy), ...hoistedIn(scope)];
    case "BlockStatement":
    case "StaticBlock":
    case "TSModuleBlock":
      return scope.body.flatMap(declaredBy);
    case "SwitchStatement":
      return scope.cases.flatMap(({ consequent }: Node) => consequent.flatMap(declaredBy));
    case "ForStatement":
    case "ForInStatement":
    case "ForOfStatement":
      return declaredBy(scope.init ?? scope.left);
    case "CatchClause":
      return [scope.param];
    default:
      return [];
  }
}

/** The patterns of the variables that a statement declares. */
function declaredBy(statement: Node | null | undefined): (Node | null)[] {
  if (!statement) return [];
  if (statement.type.startsWith("Export")) return declaredBy(statement.declaration);
  if (statement.type === "ImportDeclaration") return statement.specifiers.map(({ local }: Node) => local);
  if (statement.type === "VariableDeclaration") return statement.declarations.map(({ id }: Node) => id);
  return statement.type.endsWith("Declaration") ? [statement.id] : [];
}

function hoistedIn(node: Node): (Node | null)[] {
  if (node.type === "VariableDeclaration") return node.kind === "var" ? declaredBy(node) : [];
  return isFunction(node) || node.type.endsWith("Expression") ? [] : node.children.flatMap(hoistedIn);
}

function identifiersIn(pattern: Node | null | undefined): Node[] {
  if (!pattern) return [];
  if (pattern.type === "Identifier") return [pattern];
  const inner: Node | undefined = pattern.left ?? pattern.argument ?? pattern.parameter ?? pattern.value;
  return inner ? identifiersIn(inner) : pattern.children.flatMap(identifiersIn);
}
