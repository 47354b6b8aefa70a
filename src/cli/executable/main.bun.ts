// The standalone executable starts here. It is also the runtime of its own child processes, which name an entry point
// in their first argument, just as they would to Node.js or Bun.
import { basename } from "node:path";
import { entryPath } from "../../core/package.ts";

const [, , first = ""] = process.argv;
// Only our own children have a channel. The folder in the path is not ours if the parent runs from an unpacked copy.
const isChild = process.send !== undefined && first.endsWith(".js");
if (isChild) process.argv.splice(2, 1);
await import(entryPath(isChild ? basename(first, ".js") : "cli"));
