// The standalone executable starts here. It is also the runtime of child processes, ours and those that a user's code
// forks, which name a script in their first argument, just as they would to Node.js or Bun.
import { isAbsolute } from "node:path";
import { entryPath } from "../../core/package.ts";

/** No command has a dot or a slash in its name. */
const PATH = /^(?!-).*[./\\]/;

const [, , first = ""] = process.argv;
if (process.send !== undefined && PATH.test(first)) {
  // `fork` may have set this, and any other program that was compiled with Bun would then act as Bun.
  delete process.env.BUN_BE_BUN;
  const script = Bun.resolveSync(isAbsolute(first) ? first : `./${first}`, process.cwd());
  process.argv.splice(1, 2, script);
  Object.assign(Bun, { main: script });
  await import(script);
} else {
  await import(entryPath("cli"));
}
