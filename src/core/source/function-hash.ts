import { fileURLToPath } from "node:url";
import { hashOf } from "../hash.ts";
import { callStackOf, type Frame } from "./call-stack.ts";
import { type CaseTexts, checksOfCase, Entries, isInOtherCase } from "./case-match.ts";
import { isFile, isLocal, LOADED_FILES } from "./local-files.ts";
import { Locator, parseFunction } from "./locate.ts";
import { Modules } from "./modules.ts";
import { hashOfNode, isCall, isFunction, isWithin, memoized, type Node } from "./syntax.ts";
import { type Choices, Trace } from "./trace.ts";
import { Uses } from "./uses.ts";

export const LOADED_MODULES = new Modules(LOADED_FILES);

/** What is known of an eval file and the local files that it imports. */
interface Program {
  locator: Locator;
  uses: Uses;
  tree: Node | undefined;
  callsOf(maker: Node): Entries;
}

const programs = new Map<string, Program>();

function programOf(evalFile: string): Program {
  let program = programs.get(evalFile);
  if (!program) {
    const paths = LOADED_FILES.withImports(evalFile);
    const uses = new Uses(LOADED_MODULES, paths);
    const callsOf = memoized(
      (maker) =>
        new Entries(
          uses
            .of(maker)
            .map(callOf)
            .filter(({ arguments: given }) => !given.some(isFunction)),
        ),
    );
    program = {
      locator: new Locator(LOADED_MODULES, paths),
      uses,
      callsOf,
      tree: LOADED_MODULES.treeOf(paths[0] as string),
    };
    programs.set(evalFile, program);
  }
  return program;
}

const callOf = (use: Node): Node => use.parent as Node;
const entriesIn = memoized((table) => new Entries(table.children.filter(({ type }) => type !== "SpreadElement")));

/**
 * A hash of a function's source, and of the declarations, imports and arguments that it reaches. `texts` are those of
 * the case that the function belongs to, if it belongs to one.
 */
export function hashOfFunction(code: object, evalFile: string, texts?: CaseTexts): string {
  const program = programOf(evalFile);
  const closure = new Closure(code, program, texts);
  const trace = new Trace(LOADED_MODULES, closure);
  const text = Function.prototype.toString.call(code);
  const matches = closure.choose(program.locator.find(text), ({ node }) => node);
  const best = matches.reduce((most, { similarity }) => Math.max(most, similarity), 0);
  for (const { node, similarity } of matches) if (similarity === best) trace.include(node);
  if (matches.length > 0) return trace.hash();
  // A bound function, or one from a package, is known by the call that handed it over.
  const [call] = closure.calls();
  if (call) return trace.include(call).hash();
  const parsed = parseFunction(text);
  return parsed ? hashOfNode(parsed) : hashOf(Object(code).name);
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
    const uses = this.choose(this.program.uses.of(maker), (use) => use);
    if (uses.length < 2 || !this.texts) return uses;
    const ownCalls = this.program.callsOf(maker).matching(this.texts);
    const own = uses.filter((use) => ownCalls.includes(callOf(use)));
    return own.length > 0 ? own : uses;
  }

  entriesOf(table: Node): Node[] {
    return this.texts ? entriesIn(table).matching(this.texts) : [];
  }

  /** Keeps the options that the call stack leads to, or else the checks that are written in the case. */
  choose<Option>(options: Option[], nodeOf: (option: Option) => Node): Option[] {
    const { texts, program } = this;
    if (options.length < 2) return options;
    const possible = texts ? options.filter((option) => !isInOtherCase(nodeOf(option), texts)) : options;
    const ownChecks = texts && program.tree ? checksOfCase(program.tree, texts) : [];
    for (const starts of [...this.calls().map((call) => [call]), ownChecks]) {
      const reach = starts.flatMap(reachOf);
      const reached = possible.filter((option) => reach.some((node) => isWithin(nodeOf(option), node)));
      if (reached.length > 0) return reached;
    }
    return possible.length > 0 ? possible : options;
  }

  /** A tail call is left out, since it is on the stack under Node.js and not under Bun. */
  calls(): Node[] {
    this.knownCalls ??= callStackOf(this.code)
      .flatMap((frame) => callAt(frame) ?? [])
      .filter((call) => !isTailCall(call));
    return this.knownCalls;
  }
}

const reachOf = memoized((call) => [...new Trace(LOADED_MODULES).include(call).nodes]);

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
