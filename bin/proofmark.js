#!/usr/bin/env node
// This file is not built, and uses nothing that an old Node.js lacks, so that it can say what is missing.

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
const isSupported = major > 22 || (major === 22 && minor >= 15);
// `bun run proofmark` starts Node.js because of the line above. The project's own code expects Bun, so it gets Bun.
const startedByBun = (process.env.npm_config_user_agent || "").startsWith("bun/");
const builtCommand = new URL("../dist/cli.js", import.meta.url).href;

if (process.versions.bun || (isSupported && !startedByBun)) {
  // The compile cache speeds up every run but the first, which it slows. In CI, each run is the first.
  if (!process.env.CI) process.getBuiltinModule("node:module").enableCompileCache();
  import(builtCommand).catch(reportMissingBuild);
} else {
  import("./on-bun.js");
}

/** @param {Error} error */
function reportMissingBuild(error) {
  console.error(`Proofmark could not be loaded: ${error.message}`);
  console.error("If it was installed from git, allow its build script to run. With Bun: bun pm trust proofmark");
  process.exit(3);
}
