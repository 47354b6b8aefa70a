import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseLines, project, ROOT } from "./project.ts";

let built: string | undefined;

/** The path of the standalone executable. It is built once for the test run. */
export function builtExecutable() {
  if (built) return built;
  const folder = join(ROOT, ".proofmark/executable");
  mkdirSync(folder, { recursive: true });
  const build = Bun.spawnSync([process.execPath, join(ROOT, "scripts/build.ts"), join(folder, "proofmark")]);
  if (!build.success) throw new Error(`The executable was not built: ${build.stderr}`);
  built = build.stdout.toString().trim();
  return built;
}

/** A scratch project with no node_modules, whose commands are run by the executable with nothing on the PATH. */
export function standaloneProject(files = {}, env = {}) {
  const dir = project({}, { PATH: "/no-programs", ...env });
  rmSync(join(dir.path, "node_modules"), { recursive: true });
  for (const [name, content] of Object.entries(files)) dir.write(name, content);
  const cli = (...args) => dir.bun(args, {}, builtExecutable());
  return Object.assign(dir, {
    cli,
    /** `proofmark run --json`, with the runs by their suites' names. */
    async run(...args) {
      const result = await cli("run", "--json", ...args);
      return { ...result, runs: Object.fromEntries(parseLines(result.stdout).map((run) => [run.suite, run])) };
    },
    /** Starts a command that listens, and waits for its address. */
    async listen(...args) {
      const child = dir.spawn([...args, "--port", "0"], {}, builtExecutable());
      const log = child.stderr.text();
      const { value } = await child.stdout.getReader().read();
      if (!value) throw new Error(`${args[0]} did not start: ${await log}`);
      return Object.assign(child, { url: /http:\S+/.exec(Buffer.from(value).toString())[0] });
    },
  });
}
