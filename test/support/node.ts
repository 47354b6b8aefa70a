import { absent } from "./shared.ts";

/** The Node.js for tests that need one, whichever runtime is under test. */
export const NODE = process.env.PROOFMARK_TEST_NODE || Bun.which("node");

const version = NODE ? Bun.spawnSync([NODE, "-p", "process.versions.node"]).stdout.toString().trim() : "0.0.0";
export const noNode = absent("Node.js 22.15 or later", Bun.semver.satisfies(version, ">=22.15.0"));
