#!/usr/bin/env node
// This file is not built, and uses nothing that an old Node.js lacks, so that it can say what is missing.
import module from "node:module";

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
if (process.versions.bun || major > 22 || (major === 22 && minor >= 13)) {
  module.enableCompileCache?.();
  import("../dist/cli.js");
} else {
  import("./on-bun.js");
}
