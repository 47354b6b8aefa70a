import { basename, dirname } from "node:path";
import { getOrCreate } from "../util/collections.ts";
import { git, isTracked } from "../util/git.ts";
import { LOADED_MODULES } from "./function-hash.ts";
import { descendantsOf, hashOfNode, isFunction, type Node, parseFile } from "./syntax.ts";

/** The user's source files as they were at a commit. */
export class SourceAtCommit {
  private readonly hashesByFile = new Map<string, Set<string>>();

  constructor(private readonly commit: string) {}

  /**
   * Whether the node was in its file then, in any layout. A value counts with the declaration or call around it. A file
   * that git does not track, such as a generated one, has no history and counts as unchanged.
   */
  had(node: Node): boolean {
    const standsAlone = isFunction(node) || /(?:Statement|Declaration)$/.test(node.type);
    const path = LOADED_MODULES.pathOf(node);
    const hashes = getOrCreate(this.hashesByFile, path, () => this.hashesIn(path));
    if (hashes.size === 0) return !isTracked(path);
    return hashes.has(hashOfNode(standsAlone ? node : (node.parent ?? node)));
  }

  private hashesIn(path: string): Set<string> {
    const stored = git(dirname(path), "cat-file", "blob", `${this.commit}:./${basename(path)}`);
    const tree = stored?.success ? parseFile(stored.stdout.toString().replaceAll("\r\n", "\n"), path) : undefined;
    return new Set(tree && descendantsOf(tree).map(hashOfNode));
  }
}
