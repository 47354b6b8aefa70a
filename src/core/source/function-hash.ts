/**
 * Hashes a user's function by its source, so that a baseline can tell when a check has changed. There are two steps:
 * `locate.ts` finds where the function is written, and `trace.ts` gathers the code and the values that it depends on.
 * The hash is the same on every runtime. Baselines store it, so it must not change.
 */
import { fileURLToPath } from "node:url";
import { hashOf, type ModuleExport } from "../util/hash.ts";
import { isFile } from "../util/is-file.ts";
import { askBunForTexts } from "./bun-text/ask-bun.ts";
import { textUnderBun } from "./bun-text/print.ts";
import { callStackOf, type Frame } from "./call-stack.ts";
import { type CaseTexts, checksOfCase, EntryIndex, isInOtherCase } from "./case-match.ts";
import { isLocal, LOADED_FILES } from "./local-files.ts";
import { FunctionFinder } from "./locate.ts";
import { Modules } from "./modules.ts";
import { descendantsOf, hashOfNode, isCall, isFunction, memoized, type Node, rootOf } from "./syntax.ts";
import { DependencyTrace, type ValueChoices } from "./trace.ts";
import { UseFinder } from "./uses.ts";

export const LOADED_MODULES = new Modules(LOADED_FILES);

/** What is known of an eval file and the local files that it imports. */
interface EvalFileSource {
  path: string;
  /** Absent when the eval file cannot be parsed. */
  tree: Node | undefined;
  finder: FunctionFinder;
  uses: UseFinder;
  /** The calls of a function that makes checks, indexed by the texts in their arguments. */
  callsOf(factory: Node): EntryIndex;
}

const sourcesByFile = new Map<string, EvalFileSource>();

function sourceOf(evalFile: string): EvalFileSource {
  const program = sourcesByFile.get(evalFile) ?? readSource(LOADED_FILES.withImports(evalFile));
  sourcesByFile.set(evalFile, program);
  return program;
}

function readSource(paths: string[]): EvalFileSource {
  const path = paths[0] as string;
  const uses = new UseFinder(LOADED_MODULES, paths);
  const callsOf = memoized((factory) => {
    const called = [...uses.of(factory)].filter((use) => callOf(use).callee === use);
    return new EntryIndex(called.map(callOf));
  });
  return { path, tree: LOADED_MODULES.treeOf(path), finder: new FunctionFinder(LOADED_MODULES, paths), uses, callsOf };
}

const callOf = (use: Node): Node => use.parent as Node;
const entriesIn = memoized((table) => new EntryIndex(table.children.filter(({ type }) => type !== "SpreadElement")));

/**
 * A hash of a function's source, and of the declarations, imports and arguments that it reaches. `texts` are those of
 * the case that the function belongs to, if it belongs to one.
 */
export function hashOfFunction(code: CallableFunction, evalFile: string, texts?: CaseTexts): string {
  const { program, closure, search, sources } = locate(code, evalFile, texts);
  const trace = new DependencyTrace(LOADED_MODULES, closure);
  // A bound function, or one from a package, has no source here, so the call that passed it to Proofmark is hashed.
  const nodes = sources.length > 0 ? sources : closure.calls().slice(0, 1);
  for (const node of nodes) trace.include(node);
  if (nodes.length > 0) return trace.hash();
  const unparsed = program.tree ? undefined : LOADED_FILES.text(program.path);
  return hashOf([search ? hashOfNode(search.wanted) : code.name, unparsed]);
}

/** Where a function is written, and the declarations and arguments that it reaches from there. */
export function sourceOfFunction(
  code: CallableFunction,
  evalFile: string,
  texts?: CaseTexts,
): { own: Node[]; reached: Node[] } {
  const { closure, sources } = locate(code, evalFile, texts);
  const trace = new DependencyTrace(LOADED_MODULES, closure);
  for (const node of sources) trace.include(node);
  return { own: sources, reached: [...trace.nodes.difference(new Set(sources))] };
}

/** What a module's export reaches in other files. */
export function importedBy({ path, name }: ModuleExport): Node[] {
  const { nodes } = new DependencyTrace(LOADED_MODULES).followFile(path, [name]);
  return [...nodes].filter((node) => LOADED_MODULES.pathOf(node) !== path);
}

/**
 * The text that Bun gives for a function, or `undefined` if that cannot be told from its source. With `mayAskBun`, an
 * installed Bun is asked for what cannot be printed here.
 */
export function textOfFunctionUnderBun(
  code: CallableFunction,
  evalFile: string,
  texts: CaseTexts | undefined,
  mayAskBun: boolean,
): string | undefined {
  const textOf = (node: Node): string | undefined =>
    textUnderBun(node) ?? (mayAskBun ? textsFromBun(rootOf(node)).get(node) : undefined);
  const [text, ...others] = new Set(locate(code, evalFile, texts).sources.map(textOf));
  return others.length === 0 ? text : undefined;
}

const textsFromBun = memoized((tree) => {
  const path = LOADED_MODULES.pathOf(tree);
  return askBunForTexts(tree, LOADED_FILES.text(path), path);
});

/** Finds where a function is written. There are several `sources` if the same code is written in several places. */
function locate(code: CallableFunction, evalFile: string, texts?: CaseTexts) {
  const program = sourceOf(evalFile);
  const closure = new ClosureValues(code, program, texts);
  const search = program.finder.search(Function.prototype.toString.call(code));
  const sources = search ? closure.choose(search.candidates, (candidates) => search.best(candidates)) : [];
  return { program, closure, search, sources };
}

/**
 * Works out which values a function closed over, from its call stack and its case. If that is unclear, all of them
 * count.
 */
class ClosureValues implements ValueChoices {
  private knownCalls: Node[] | undefined;

  constructor(
    private readonly code: object,
    private readonly program: EvalFileSource,
    private readonly texts?: CaseTexts,
  ) {}

  usesOf(factory: Node): Node[] {
    const uses = this.choose([this.program.uses.of(factory)]);
    if (uses.length < 2 || !this.texts) return uses;
    const ownCalls = this.program.callsOf(factory).matching(this.texts);
    const own = uses.filter((use) => ownCalls.includes(callOf(use)));
    return own.length > 0 ? own : uses;
  }

  entriesOf(table: Node): Node[] {
    return this.texts ? entriesIn(table).matching(this.texts) : [];
  }

  /**
   * Applies `pick` to the most likely options. Those are the ones that the call stack leads to. Failing that, they are
   * the ones that the case's own checks lead to, and failing that, all. Code that is written in another case is left
   * out.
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

  /**
   * The calls in the user's files that led to the function. Tail calls are left out, because Bun drops them from the
   * stack.
   */
  calls(): Node[] {
    this.knownCalls ??= callStackOf(this.code)
      .flatMap((frame) => callAt(frame) ?? [])
      .filter((call) => !isTailCall(call));
    return this.knownCalls;
  }
}

/** Every node of an expression, and of the declarations that it reaches. */
const reachOf = memoized(
  (start) =>
    new Set([...new DependencyTrace(LOADED_MODULES).include(start).nodes].flatMap((node) => descendantsOf(node))),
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
