import { fileURLToPath } from "node:url";
import { hashOf } from "../util/hash.ts";
import { textUnderBun } from "./bun-text/print.ts";
import { callStackOf, type Frame } from "./call-stack.ts";
import { type CaseTexts, checksOfCase, Entries, isInOtherCase } from "./case-match.ts";
import { isFile, isLocal, LOADED_FILES } from "./local-files.ts";
import { Locator } from "./locate.ts";
import { Modules } from "./modules.ts";
import { descendantsOf, hashOfNode, isCall, isFunction, memoized, type Node } from "./syntax.ts";
import { type Choices, Trace } from "./trace.ts";
import { Uses } from "./uses.ts";

export const LOADED_MODULES = new Modules(LOADED_FILES);

/** What is known of an eval file and the local files that it imports. */
interface Program {
  path: string;
  /** Absent when the eval file cannot be parsed. */
  tree: Node | undefined;
  locator: Locator;
  uses: Uses;
  /** The calls of a factory, to be searched for a case's texts. */
  callsOf(maker: Node): Entries;
}

const programs = new Map<string, Program>();

function programOf(evalFile: string): Program {
  const program = programs.get(evalFile) ?? readProgram(LOADED_FILES.withImports(evalFile));
  programs.set(evalFile, program);
  return program;
}

function readProgram(paths: string[]): Program {
  const path = paths[0] as string;
  const uses = new Uses(LOADED_MODULES, paths);
  const callsOf = memoized((maker) => {
    const called = [...uses.of(maker)].filter((use) => callOf(use).callee === use);
    return new Entries(called.map(callOf));
  });
  return { path, tree: LOADED_MODULES.treeOf(path), locator: new Locator(LOADED_MODULES, paths), uses, callsOf };
}

const callOf = (use: Node): Node => use.parent as Node;
const entriesIn = memoized((table) => new Entries(table.children.filter(({ type }) => type !== "SpreadElement")));

/**
 * A hash of a function's source, and of the declarations, imports and arguments that it reaches. `texts` are those of
 * the case that the function belongs to, if it belongs to one.
 */
export function hashOfFunction(code: CallableFunction, evalFile: string, texts?: CaseTexts): string {
  const { program, closure, search, sources } = locate(code, evalFile, texts);
  const trace = new Trace(LOADED_MODULES, closure);
  // A bound function, or one from a package, is known by the call that handed it over.
  const nodes = sources.length > 0 ? sources : closure.calls().slice(0, 1);
  for (const node of nodes) trace.include(node);
  if (nodes.length > 0) return trace.hash();
  const unparsed = program.tree ? undefined : LOADED_FILES.text(program.path);
  return hashOf([search ? hashOfNode(search.wanted) : code.name, unparsed]);
}

/** The text that Bun gives for a function, or `undefined` if that cannot be told from its source. */
export function textOfFunctionUnderBun(
  code: CallableFunction,
  evalFile: string,
  texts?: CaseTexts,
): string | undefined {
  const [text, ...others] = new Set(locate(code, evalFile, texts).sources.map(textUnderBun));
  return others.length === 0 ? text : undefined;
}

/** Finds where a function is written. There are several `sources` if the same code is written in several places. */
function locate(code: CallableFunction, evalFile: string, texts?: CaseTexts) {
  const program = programOf(evalFile);
  const closure = new Closure(code, program, texts);
  const search = program.locator.search(Function.prototype.toString.call(code));
  const sources = search ? closure.choose(search.candidates, (candidates) => search.best(candidates)) : [];
  return { program, closure, search, sources };
}

/** Chooses the values that one function closed over, as far as its call stack and its case tell. In doubt, all count. */
class Closure implements Choices {
  private knownCalls: Node[] | undefined;

  constructor(
    private readonly code: object,
    private readonly program: Program,
    private readonly texts?: CaseTexts,
  ) {}

  usesOf(maker: Node): Node[] {
    const uses = this.choose([this.program.uses.of(maker)]);
    if (uses.length < 2 || !this.texts) return uses;
    const ownCalls = this.program.callsOf(maker).matching(this.texts);
    const own = uses.filter((use) => ownCalls.includes(callOf(use)));
    return own.length > 0 ? own : uses;
  }

  entriesOf(table: Node): Node[] {
    return this.texts ? entriesIn(table).matching(this.texts) : [];
  }

  /**
   * Picks among the options that the call stack leads to, or else the checks that are written in the case, or else
   * among all. What is written in another case is no option.
   */
  choose(options: ReadonlySet<Node>[], pick = (nodes: Node[]): Node[] => nodes): Node[] {
    const { texts, program } = this;
    const all = (): Node[] => options.flatMap((set) => [...set]);
    if (options.length === 1 && options[0]?.size === 1) return pick(all());
    const pickFrom = (nodes: Node[]): Node[] => pick(nodes.filter((node) => !texts || !isInOtherCase(node, texts)));
    const ownChecks = texts && program.tree ? checksOfCase(program.tree, texts) : [];
    for (const starts of [...this.calls().map((call) => [call]), ownChecks]) {
      const picked = pickFrom(
        starts.flatMap((start) => options.flatMap((set) => [...set.intersection(reachOf(start))])),
      );
      if (picked.length > 0) return picked;
    }
    const picked = pickFrom(all());
    return picked.length > 0 ? picked : pick(all());
  }

  /** A tail call is left out, since it is on the stack under Node.js and not under Bun. */
  calls(): Node[] {
    this.knownCalls ??= callStackOf(this.code)
      .flatMap((frame) => callAt(frame) ?? [])
      .filter((call) => !isTailCall(call));
    return this.knownCalls;
  }
}

/** Every node of an expression, and of the declarations that it reaches. */
const reachOf = memoized(
  (start) => new Set([...new Trace(LOADED_MODULES).include(start).nodes].flatMap((node) => descendantsOf(node))),
);

function callAt({ file, line, column }: Frame): Node | undefined {
  const path = file.startsWith("file:") ? fileURLToPath(file) : file;
  if (!isLocal(path) || !isFile(path)) return undefined;
  const holdsPlace = ({ loc: { start, end } }: Node): boolean =>
    (start.line < line || (start.line === line && start.column < column)) &&
    (end.line > line || (end.line === line && end.column >= column));
  let call: Node | undefined;
  for (let node = LOADED_MODULES.treeOf(path); node; node = node.children.find(holdsPlace)) {
    if (isCall(node)) call = node;
  }
  return call;
}

function isTailCall(node: Node): boolean {
  const parent = node.parent as Node;
  if (parent.type === "ConditionalExpression") return parent.test !== node && isTailCall(parent);
  if (parent.type === "LogicalExpression") return parent.right === node && isTailCall(parent);
  return parent.type === "ReturnStatement" || (isFunction(parent) && parent.body === node);
}
