import { dirname, resolve } from "node:path";
import { isFile } from "../util/is-file.ts";
import type { Modules } from "./modules.ts";
import { ancestorOf, descendantsOf, isFunction, keyOf, memoized, type Node, textOf } from "./syntax.ts";

export function filesReadIn(node: Node, modules: Modules): string[] {
  return readsIn(node).flatMap((call) => fileReadBy(call, modules) ?? []);
}

const readsIn = memoized((node) => descendantsOf(node).filter(isFileRead));

/**
 * The file that a call such as `readFileSync("banned.txt")` opens while its module loads. A file that a function opens
 * later is left out, since the subject may have written it.
 */
function fileReadBy(call: Node, modules: Modules): string | undefined {
  if (!isFileRead(call) || ancestorOf(call, isFunction)) return undefined;
  // `join(import.meta.dirname, "data", "banned.txt")` and its like.
  const parts = descendantsOf(call.arguments[0]).flatMap((node) =>
    node.type === "TemplateElement" ? [node.value.cooked] : node.type === "Literal" ? (textOf(node) ?? []) : [],
  );
  const name = `./${parts.join("/")}`;
  return [resolve(dirname(modules.pathOf(call)), name), resolve(name)].find(isFile);
}

function isFileRead({ type, callee, arguments: given }: Node): boolean {
  if (type !== "CallExpression" || given.length === 0) return false;
  const name = callee.name ?? keyOf(callee);
  return name === "readFileSync" || name === "readFile" || (name === "file" && callee.object?.name === "Bun");
}

/** The file whose value `JSON.parse(readFileSync("…"))` or `Bun.file("…").json()` gives. */
export function jsonReadBy({ callee, arguments: [text] }: Node, modules: Modules): string | undefined {
  const source: Node | undefined =
    callee.object?.name === "JSON" ? text : keyOf(callee) === "json" ? callee.object : undefined;
  const read = source && readsIn(source)[0];
  const file = read && fileReadBy(read, modules);
  return file?.endsWith(".json") ? file : undefined;
}
