// No runtime tells a program where a function was written, but each gives the function's transpiled text. That text
// only serves to find the function in the source files. It differs between runtimes, and is never hashed.
import { constantOf } from "./constants.ts";
import { isScript } from "./local-files.ts";
import { importOf, type Modules } from "./modules.ts";
import { declarationOf, isVariable } from "./scope.ts";
import { descendantsOf, hashOfNode, isFunction, memoized, type Node, parseValue } from "./syntax.ts";

/**
 * A transpiler renames, folds and reorders a little. A function that is less similar than this is not the one that is
 * sought.
 */
const MIN_SIMILARITY = 0.5;

/**
 * Parsing is slow, so a file is skipped unless it has this share of the function's names that the best-matching file
 * has.
 */
const MIN_WORD_SHARE = 0.7;

/**
 * Under Vitest, an imported `name` is rewritten to `__vi_import_0__.name`, and to `(0, __vi_import_0__.name)` in a
 * call.
 */
const VITE_IMPORT = /\(0,\s*__vi\w*_import_\d+__\.([\w$]+)\)|__vi\w*_import_\d+__\.([\w$]+)/g;

/** Finds a function's source among some files. */
export class FunctionFinder {
  private readonly words = new Map<string, Set<string>>();
  private readonly searches = new Map<string, FunctionSearch | undefined>();

  constructor(
    private readonly modules: Modules,
    private readonly paths: string[],
  ) {}

  /** `undefined` for a native or bound function, which has no text. */
  search(text: string): FunctionSearch | undefined {
    if (!this.searches.has(text)) {
      const wanted = parseFunction(text.replace(VITE_IMPORT, (_, called, read) => asVariable(called ?? read)));
      const trees = wanted && this.likelyFiles(wanted).flatMap((path) => this.modules.treeOf(path) ?? []);
      this.searches.set(text, wanted && trees && new FunctionSearch(wanted, trees));
    }
    return this.searches.get(text);
  }

  private likelyFiles(wanted: Node): string[] {
    const scripts = this.paths.filter(isScript);
    if (scripts.length === 1) return scripts;
    const names = [
      ...new Set(descendantsOf(wanted).flatMap(({ type, name }) => (type === "Identifier" ? [name] : []))),
    ];
    const counts = scripts.map((path) => names.filter((name) => this.wordsIn(path).has(name)).length);
    const least = Math.max(...counts) * MIN_WORD_SHARE;
    return scripts.filter((_, index) => (counts[index] as number) >= least);
  }

  private wordsIn(path: string): Set<string> {
    const words = this.words.get(path) ?? new Set(this.modules.files.text(path).split(/[^\w$\u0080-\uffff]+/));
    this.words.set(path, words);
    return words;
  }
}

/** The search for one transpiled function. */
class FunctionSearch {
  /**
   * The functions with exactly the same syntax. If there is none, these are all functions, in one set for each file.
   */
  readonly candidates: ReadonlySet<Node>[];
  private readonly isExact: boolean;

  constructor(
    readonly wanted: Node,
    trees: Node[],
  ) {
    const identical = trees.flatMap((tree) => functionsByShape(tree).get(shapeOf(wanted)) ?? []);
    this.isExact = identical.length > 0;
    this.candidates = this.isExact ? [new Set(identical)] : trees.map(functionsIn);
  }

  /** The candidates that are most like the function, if any is like it. */
  best(candidates: Node[]): Node[] {
    if (this.isExact) return candidates;
    const [terms] = termVariantsOf(this.wanted);
    const scores = candidates.map((node) => Math.max(...termVariantsOf(node).map((each) => similarityOf(terms, each))));
    const highest = scores.reduce((most, score) => Math.max(most, score), MIN_SIMILARITY);
    return candidates.filter((_, index) => scores[index] === highest);
  }
}

/** A method's text is not a valid expression, so it is parsed inside an object. */
export function parseFunction(text: string): Node | undefined {
  const expression = parseValue(text);
  return expression && isFunction(expression) ? expression : parseValue(`{${text}}`)?.children[0]?.value;
}

/** A hash of a function's syntax without its name, which a transpiler may add or change. */
const shapeOf = (node: Node): string => [...node.params, node.body].map(hashOfNode).join();

const functionsIn = memoized((tree) => new Set(descendantsOf(tree).filter(isFunction)));
const functionsByShape = memoized((tree) => Map.groupBy(functionsIn(tree), shapeOf));

/** A function's names, values and operators, alone and in neighbouring pairs, each with its count. */
function termsOf(node: Node, variant: Variant): Terms {
  const words = [...node.params, node.body].flatMap((part) => wordsOf(part, variant));
  const terms = [...words, ...words.map((word, index) => `${words[index - 1]} ${word}`)];
  const counts = new Map<string, number>();
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  return { counts, total: terms.length };
}

/**
 * The forms in which a transpiler may give a function: as it is `written`, with the values of constants `inlined`, as
 * Bun does, or with each import under the name that it is `exported` by, as Vite does.
 */
type Variant = "written" | "inlined" | "exported";

const termVariantsOf = memoized(
  (node) => [termsOf(node, "written"), termsOf(node, "inlined"), termsOf(node, "exported")] as const,
);

function wordsOf(node: Node, variant: Variant): string[] {
  const constant = constantOf(node, variant === "inlined");
  if (constant) return [String(constant.value)];
  const declaration = variant === "exported" && isVariable(node) ? declarationOf(node) : undefined;
  const imported = declaration && importOf(declaration)?.name;
  if (imported !== undefined) return [asVariable(imported)];
  // A transpiler numbers a variable that has a namesake in an outer scope.
  if (node.type === "Identifier") return [node.name.replace(/\$?\d+$/, "")];
  if (node.type === "TemplateElement") return [node.value.cooked];
  return [node.operator ?? [], ...node.children.map((child) => wordsOf(child, variant))].flat();
}

/** `default` names an export, but cannot name a variable. */
function asVariable(exportName: string): string {
  return exportName === "default" ? "_default" : exportName;
}

interface Terms {
  counts: Map<string, number>;
  total: number;
}

/** Dice's coefficient. */
function similarityOf(first: Terms, second: Terms): number {
  let shared = 0;
  for (const [term, count] of first.counts) shared += Math.min(count, second.counts.get(term) ?? 0);
  return (2 * shared) / (first.total + second.total);
}
