import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { entryPath } from "../../core/package.ts";

/** What to add to a command of `bun test`. Disposing of it removes the files. */
interface Unpacked extends Disposable {
  args: string[];
  env: Record<string, string>;
}

/**
 * The executable can act as Bun itself, and so as its test runner, but then cannot read the modules inside it. This
 * copies them to a private temporary folder.
 */
export function unpack(): Unpacked {
  const inside = dirname(entryPath("index"));
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "proofmark-")));
  const dist = join(folder, "dist");
  mkdirSync(dist);
  for (const name of readdirSync(inside)) {
    // The modules import each other by absolute paths.
    const code = readFileSync(join(inside, name), "utf8").replaceAll(`"${inside.replaceAll("\\", "/")}/`, '"./');
    writeFileSync(join(dist, name), code);
  }
  return {
    args: ["--no-install", "--preload", join(dist, "test-preload.js")],
    env: { BUN_BE_BUN: "1" },
    [Symbol.dispose]: () => rmSync(folder, { recursive: true, force: true }),
  };
}
