import { hashOf } from "../util/hash.ts";
import { startsEmpty } from "./call-logs.ts";
import { filesReadIn, jsonReadBy } from "./data-files.ts";
import { type Import, importOf, type Modules } from "./modules.ts";
import { mutationsOf } from "./mutations.ts";
import { ENTRY, ownerOfThis, type PropertyPath, readsOf, stepOf } from "./reads.ts";
import { declarationOf } from "./scope.ts";
import { hashOfNode, isCall, isFunction, keyOf, type Node, textOf } from "./syntax.ts";

/** A recursive function can make a path grow without end. */
const MAX_PATH_LENGTH = 8;

/** Methods that give entries of the list that they are called on. */
const SELECTORS = /^(?:filter|slice|sort|toSorted|reverse|toReversed|values|concat)$/;

/** Tells a trace which of several possible values a function was made with. */
export interface ValueChoices {
  /** Where a function is called or passed on. */
  usesOf(factory: Node): Node[];
  /** The entries of an array or object that the case was made from. There are none if that cannot be told. */
  entriesOf(table: Node): Node[];
}

/**
 * Gathers the code and the values that some code depends on, and nothing else of its files. Each part is labelled with
 * the name under which it is read, so that two constants cannot swap their values unnoticed.
 */
export class DependencyTrace {
  readonly nodes = new Set<Node>();
  private readonly parts = new Set<string>();
  private readonly visited = new Map<Node, Set<string>>();
  private readonly dataFiles = new Set<string>();
  private readsTable = false;
  /** Whether the trace has reached the case's own entry in some table. */
  private foundEntry = false;

  /**
   * A probe is not hashed. It only finds out whether some route to a value leads to the case's own entry in a table.
   */
  constructor(
    private readonly modules: Modules,
    private readonly choices?: ValueChoices,
    private readonly isProbe = false,
  ) {}

  hash(): string {
    // If the code loops over a table, a data file probably holds all the cases. It is left out then, so that adding a
    // case does not change the hashes of the others.
    return hashOf([...this.parts, ...(this.readsTable ? [] : this.dataFiles)].sort());
  }

  /** Adds the whole node to the trace, and follows what it reads from outside itself. */
  include(node: Node, label = ""): this {
    this.parts.add(`${label} ${hashOfNode(node)}`);
    if (this.nodes.has(node)) return this;
    this.nodes.add(node);
    for (const file of filesReadIn(node, this.modules)) this.dataFiles.add(`${label} ${this.modules.files.hash(file)}`);
    for (const { expression, name } of readsOf(node)) this.follow(expression, [], name);
    return this;
  }

  /** Follows an export of a file, or with an empty path the whole file. */
  followFile(file: string, path: PropertyPath, label = ""): this {
    const [name, ...rest] = path;
    const exported = typeof name === "string" ? this.modules.exportOf(file, name) : undefined;
    const tree = this.modules.treeOf(file);
    if (exported) this.follow(exported, rest, label);
    else if (!tree) this.parts.add(`${label} ${this.modules.files.hash(file)}`);
    else this.follow(tree, name === "default" ? rest : path, label);
    return this;
  }

  private follow(node: Node, path: PropertyPath, label: string): void {
    const key = `${label} ${path.map(String).join(".")}`;
    const keys = this.visited.get(node) ?? new Set();
    if (keys.has(key)) return;
    this.visited.set(node, keys.add(key));
    this.readsTable ||= path[0] === ENTRY;
    if (path.length > MAX_PATH_LENGTH) this.follow(node, [], label);
    else if (!this.followInto(node, path, label)) this.include(node, label);
  }

  /** Follows only the part of the node that the path reads. It returns false if there is no such part. */
  private followInto(node: Node, path: PropertyPath, label: string): boolean {
    const imported = importOf(node);
    if (imported) return this.followImport(imported, path, label);
    switch (node.type) {
      case "Identifier":
        return this.followVariable(node, path, label);
      case "ThisExpression":
        return this.followThis(node, label);
      case "AwaitExpression":
        return this.followAll([node.argument], path, label);
      case "MemberExpression": {
        const step = stepOf(node);
        return step !== undefined && this.followAll([node.object], [step, ...path], label);
      }
      case "ObjectExpression":
      case "ArrayExpression":
        return path[0] === ENTRY ? this.followEntries(node, path, label) : this.followProperty(node, path, label);
      case "NewExpression":
        return this.isEmptyLog(node, path);
      case "CallExpression":
        return this.isEmptyLog(node, path) || this.followCall(node, path, label);
      default:
        return false;
    }
  }

  private isEmptyLog(creation: Node, [key]: PropertyPath): boolean {
    return typeof key === "string" && startsEmpty(creation, key, this.modules);
  }

  private followAll(nodes: Node[], path: PropertyPath, label: string): true {
    for (const node of nodes) this.follow(node, path, label);
    return true;
  }

  /** Of several routes to a value, follows those that lead to the case's own entry in a table, or else all. */
  private followMostLikely(routes: Node[], follow: (trace: DependencyTrace, route: Node) => void): true {
    const findsEntry = (route: Node): boolean => {
      const probe = new DependencyTrace(this.modules, this.choices, true);
      follow(probe, route);
      return probe.foundEntry;
    };
    const mostLikely = routes.length > 1 && this.choices && !this.isProbe ? routes.filter(findsEntry) : [];
    for (const route of mostLikely.length > 0 ? mostLikely : routes) follow(this, route);
    return true;
  }

  private followImport({ source, name }: Import, path: PropertyPath, label: string): true {
    const file = this.modules.fileNamedBy(source);
    const inModule = name === undefined ? path : [name, ...path];
    if (file) this.followFile(file, inModule, label);
    else this.parts.add(`${label} ${packageNameOf(source)} ${inModule.map(String).join(".")}`);
    return true;
  }

  private followVariable(identifier: Node, path: PropertyPath, label: string): true {
    const declaration = declarationOf(identifier);
    if (!declaration) {
      this.parts.add(`${label} ${[identifier.name, ...path].map(String).join(".")}`);
      return true;
    }
    if (declaration !== identifier) return this.followAll([declaration], path, label);
    for (const { statement, key } of mutationsOf(declaration)) {
      if (key === undefined || typeof path[0] !== "string" || key === path[0]) this.include(statement, label);
    }
    return this.followPattern(declaration, path, label);
  }

  /** Climbs from a declared name, through any destructuring, to what gives it its value. */
  private followPattern(node: Node, path: PropertyPath, label: string): true {
    const parent = node.parent as Node;
    const loop = parent.parent?.parent;
    switch (parent.type) {
      case "AssignmentPattern":
        this.follow(parent.right, path, label);
        return this.followPattern(parent, path, label);
      case "Property": {
        const key = keyOf(parent);
        return this.followPattern(parent.parent as Node, key === undefined ? [] : [key, ...path], label);
      }
      case "ArrayPattern":
        return this.followPattern(parent, [String(parent.elements.indexOf(node)), ...path], label);
      case "RestElement":
        return this.followPattern(isFunction(parent.parent as Node) ? parent : (parent.parent as Node), [], label);
      case "TSParameterProperty":
        return this.followPattern(parent, path, label);
      case "VariableDeclarator":
        if (loop && loop.left === parent.parent) return this.followAll([loop.right], [ENTRY, ...path], label);
        return this.followAll(parent.init ? [parent.init] : [], path, label);
      default:
        if (parent.params?.includes(node)) this.followParameter(parent, node, path, label);
        else if (parent.id === node) this.include(parent, label);
        return true;
    }
  }

  /** A parameter of a function around the traced code has the values that this function is called with. */
  private followParameter(factory: Node, parameter: Node, path: PropertyPath, label: string): void {
    const uses = this.choices?.usesOf(factory) ?? [];
    this.followMostLikely(uses, (trace, use) =>
      trace.followArgument(use, factory.params.indexOf(parameter), parameter, path, label),
    );
  }

  private followArgument(use: Node, index: number, parameter: Node, path: PropertyPath, label: string): void {
    const { callee, arguments: given } = use.parent as Node;
    if (callee === use) {
      const isList = parameter.type === "RestElement" || given.some(({ type }: Node) => type === "SpreadElement");
      if (!isList) this.followAll(given.slice(index, index + 1), path, label);
      else for (const [position, each] of given.entries()) this.follow(each, [], `argument ${position}`);
    } else if (keyOf(callee) === "then") {
      this.follow(callee.object, path, label);
    } else if (isCall(callee)) {
      // As in `describe.each(table)(name, callback)`.
      this.followAll(callee.arguments, [ENTRY], label);
    } else if (index === 0 && callee.object) {
      // A callback of `map` or the like. Its other parameters are only positions.
      this.follow(keyOf(callee) === "from" ? given[0] : callee.object, [ENTRY, ...path], label);
    }
  }

  /** The object or class that `this` stands for, and the arguments that the class is constructed with. */
  private followThis(node: Node, label: string): true {
    const owner = ownerOfThis(node);
    if (owner) this.include(owner, label);
    const initializer = owner?.body?.children.find(({ kind }: Node) => kind === "constructor")?.value;
    for (const [index, parameter] of initializer?.params.entries() ?? []) {
      this.followParameter(initializer, parameter, [], `constructor ${index}`);
    }
    return true;
  }

  private followProperty(literal: Node, [key, ...rest]: PropertyPath, label: string): boolean {
    if (typeof key !== "string" || key in Object.prototype) return false;
    const spreads = literal.children.filter(({ type }) => type === "SpreadElement");
    if (literal.type === "ArrayExpression") {
      const element = spreads.length === 0 && /^\d+$/.test(key) && literal.elements[key];
      return Boolean(element) && this.followAll([element], rest, label);
    }
    if (literal.children.some((property) => property.key && keyOf(property) === undefined)) return false;
    const named = literal.children.findLast((property) => keyOf(property) === key);
    for (const { argument, start } of spreads) {
      if (start > (named?.start ?? -1)) this.follow(argument, [key, ...rest], label);
    }
    return this.followAll(named ? [named.value] : [], rest, label);
  }

  private followEntries(table: Node, path: PropertyPath, label: string): boolean {
    const entries = this.choices?.entriesOf(table) ?? [];
    this.foundEntry ||= entries.length > 0;
    for (const entry of entries) {
      if (entry.type === "Property") this.include(entry, label);
      else this.follow(entry, path.slice(1), label);
    }
    if (entries.length > 0) return true;
    const lists = table.children.flatMap(({ type, argument }) => (type === "SpreadElement" ? [argument] : []));
    this.followMostLikely(lists, (trace, list) => trace.follow(list, path, label));
    if (lists.length > 0 && this.foundEntry) return true;
    if (table.type !== "ArrayExpression" || path.length === 1) return false;
    // It could be any entry, but only one field of each is read.
    for (const [index, entry] of table.children.entries()) {
      if (entry.type !== "SpreadElement")
        this.follow(entry, path.slice(1), `${path.slice(1).map(String).join(".")} ${index}`);
    }
    return true;
  }

  private followCall(call: Node, path: PropertyPath, label: string): boolean {
    const { callee, arguments: given } = call;
    const json = jsonReadBy(call, this.modules);
    if (json) {
      this.followFile(json, ["default", ...path], label);
      return true;
    }
    const method = keyOf(callee) ?? "";
    const isOfObject = callee.object?.name === "Object";
    if (isOfObject && method === "freeze") return this.followAll(given, path, label);
    if (path[0] !== ENTRY) return false;
    if (isOfObject) return /^(?:entries|keys|values)$/.test(method) && this.followAll(given, [ENTRY], label);
    if (SELECTORS.test(method)) {
      const lists = [callee.object, ...(method === "concat" ? given : [])];
      return this.followMostLikely(lists, (trace, list) => trace.follow(list, path, label));
    }
    if (!/^(?:map|flatMap|entries)$/.test(method)) return false;
    for (const callback of given) this.follow(callback, [], label);
    return this.followAll([callee.object], [ENTRY], label);
  }
}

/** Moving a suite from Bun's test runner to Vitest changes its imports, which must not change its checks' hashes. */
function packageNameOf(source: Node): string | undefined {
  const name = textOf(source);
  return name === "proofmark/vitest" ? "proofmark" : name === "vitest" ? "bun:test" : name;
}
