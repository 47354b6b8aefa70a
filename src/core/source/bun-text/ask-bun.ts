// Where the text of a function cannot be printed here, an installed Bun can give it. Bun only transpiles the file, so
// none of the user's code runs.
import { spawnSync } from "node:child_process";
import { devNull, tmpdir } from "node:os";
import { extname } from "node:path";
import { descendantsOf, isFunction, isModule, type Node, parseFile } from "../syntax.ts";

const TIMEOUT_MS = 20_000;

/** These are the options with which Bun transpiles a module that it is about to run. */
const TRANSPILE = `
const transpiler = new Bun.Transpiler({
  loader: process.argv[1],
  target: "bun",
  inline: true,
  trimUnusedImports: true,
  minify: { syntax: true },
  define: { "process.env.NODE_ENV": "process.env.NODE_ENV" },
});
await Bun.write(Bun.stdout, transpiler.transformSync(await Bun.stdin.text()));`;

/** Each function gets a numbered first parameter, by which it is found in what Bun prints. */
const MARKER = "$proofmark$";
const MARKERS = /\$proofmark\$\d+(?:, )?/g;

/** Bun's text of each function in a file. It is empty if Bun is not installed, or cannot read the file. */
export function askBunForTexts(tree: Node, source: string, path: string): Map<Node, string> {
  const functions = descendantsOf(tree).filter(takesMarker);
  const printed = isModule(tree) ? transpile(withMarkers(source, functions), path) : undefined;
  const printedTree = printed === undefined ? undefined : parseFile(printed, "printed.js");
  const texts = new Map<Node, string>();
  for (const node of printedTree ? descendantsOf(printedTree).filter(isFunction) : []) {
    const name: string = node.params[0]?.name ?? "";
    const written = name.startsWith(MARKER) ? functions[Number(name.slice(MARKER.length))] : undefined;
    const { start, end } = isMethod(node) ? (node.parent as Node) : node;
    if (!written || isRewrittenOnLoad(written, source)) continue;
    texts.set(written, (printed as string).slice(start, end).replace(MARKERS, ""));
  }
  return texts;
}

/** When Bun runs a module, it rewrites a tagged template that is not ASCII. Its transpiler alone does not. */
function isRewrittenOnLoad(node: Node, source: string): boolean {
  return descendantsOf(node).some(
    ({ type, quasi }) => type === "TaggedTemplateExpression" && /\P{ASCII}/u.test(source.slice(quasi.start, quasi.end)),
  );
}

function isMethod({ parent }: Node): boolean {
  return parent?.method === true || parent?.type === "MethodDefinition";
}

/** An accessor has a fixed number of parameters, and TypeScript's `this` must stay the first. */
function takesMarker(node: Node): boolean {
  return isFunction(node) && !/^(?:get|set|constructor)$/.test(node.parent?.kind) && node.params[0]?.name !== "this";
}

function withMarkers(source: string, functions: Node[]): string {
  const insertions = functions.flatMap((node, index) => markerInsertions(source, node, MARKER + index));
  insertions.sort(([a], [b]) => a - b);
  const pieces = insertions.map(([at, text], index) => source.slice(insertions[index - 1]?.[0] ?? 0, at) + text);
  return pieces.join("") + source.slice(insertions.at(-1)?.[0] ?? 0);
}

function markerInsertions(source: string, node: Node, marker: string): [at: number, text: string][] {
  const [first]: (Node | undefined)[] = node.params;
  const opening = source.indexOf("(", (node.typeParameters ?? node.id)?.end ?? node.start);
  if (!first) return [[opening + 1, marker]];
  if (opening !== -1 && opening < first.start) return [[first.start, `${marker}, `]];
  return [
    [first.start, `(${marker}, `],
    [first.end, ")"],
  ];
}

function transpile(source: string, path: string): string | undefined {
  const loader = extname(path).replace(/^\.[cm]?/, "");
  // Bun must not find a bunfig.toml, whose preloads it would run.
  const options = { cwd: tmpdir(), input: source, encoding: "utf8", timeout: TIMEOUT_MS, maxBuffer: Infinity } as const;
  const { status, stdout } = spawnSync("bun", [`--config=${devNull}`, "--eval", TRANSPILE, loader], options);
  return status === 0 ? stdout : undefined;
}
