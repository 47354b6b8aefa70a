// Builds the package: its JavaScript and its declarations. Package managers run this after installing in a checkout,
// before packing, and when they install from a git URL.
import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const compiler = join(root, "node_modules/typescript/bin/tsc");
/** @type {import("node:child_process").ExecFileSyncOptions} */
const options = { cwd: root, stdio: ["ignore", process.stderr, process.stderr] };

// Unlike npm and pnpm, Bun does not install the devDependencies of a package that comes from git.
if (!existsSync(compiler) && process.env.npm_config_user_agent?.startsWith("bun/")) {
  execFileSync("bun", ["install", "--frozen-lockfile", "--ignore-scripts"], options);
}
rmSync(join(root, "dist"), { recursive: true, force: true });
execFileSync(process.execPath, ["scripts/bundle.js"], options);
execFileSync(process.execPath, [compiler, "--project", "tsconfig.build.json"], options);
