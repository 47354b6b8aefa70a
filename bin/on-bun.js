// Runs the command on Bun, when Node.js is too old or Bun's package runner started it.
import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";

const CONFIG_ERROR = 2;
const HARNESS_ERROR = 3;

const command = fileURLToPath(new URL("./proofmark.js", import.meta.url));
const bun = spawn("bun", [command, ...process.argv.slice(2)], { stdio: "inherit" });
bun.on("error", () => {
  console.error(
    `Proofmark needs Node.js 22.15 or later, or Bun. This is Node.js ${process.versions.node}: install either.`,
  );
  process.exit(CONFIG_ERROR);
});
bun.on("exit", (code) => process.exit(code ?? HARNESS_ERROR));
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) process.on(signal, () => bun.kill(signal));
