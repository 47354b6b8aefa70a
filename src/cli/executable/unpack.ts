import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import { entryPath } from "../../core/package.ts";
import { ACT_AS_BUN } from "./act-as-bun.ts";

interface Bunfig {
  test?: { preload?: string | string[] };
}

declare const Bun: { TOML: { parse(text: string): Bunfig; stringify(value: Bunfig): string } };

/**
 * The executable can act as Bun itself, and so as its test runner, but then cannot read the modules inside it. For that
 * time they are copied to a private temporary folder.
 */
export class UnpackedLibrary implements Disposable {
  private folder?: string;

  /** Gives what to add to the command `bun test`, or the reason why the files could not be written. */
  unpack(): { args: string[]; env: Record<string, string> } | ProofmarkError {
    try {
      this.folder = realpathSync(mkdtempSync(join(tmpdir(), "proofmark-")));
      const [dist, config] = [join(this.folder, "dist"), join(this.folder, "bunfig.toml")];
      copyModules(dist);
      writeFileSync(config, bunfigWith(join(dist, "test-preload.js")));
      return { args: ["--no-install", `--config=${config}`], env: { [ACT_AS_BUN]: "1" } };
    } catch (error) {
      const hint = `It needs a folder to write to, which TMPDIR names, and a valid bunfig.toml if there is one.`;
      return new ProofmarkError("eval_file_failed_to_load", `bun test could not start: ${messageOf(error)}`, { hint });
    }
  }

  [Symbol.dispose](): void {
    if (this.folder) rmSync(this.folder, { recursive: true, force: true });
  }
}

function copyModules(to: string): void {
  const inside = dirname(entryPath("index"));
  mkdirSync(to);
  for (const name of readdirSync(inside)) {
    // The modules import each other by absolute paths.
    const code = readFileSync(join(inside, name), "utf8").replaceAll(`"${inside.replaceAll("\\", "/")}/`, '"./');
    writeFileSync(join(to, name), code);
  }
}

/** The user's preloads may import the library, and would run before one that is given as a flag. */
function bunfigWith(preload: string): string {
  const config = existsSync("bunfig.toml") ? Bun.TOML.parse(readFileSync("bunfig.toml", "utf8")) : {};
  return Bun.TOML.stringify({
    ...config,
    test: { ...config.test, preload: [preload, config.test?.preload ?? []].flat() },
  });
}
