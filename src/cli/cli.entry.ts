import { TASK_VARIABLE } from "../authoring/typescript/protocol.ts";
import { EXIT_CODES } from "../core/model/run.ts";
import { blameOrigin } from "../core/user-code/modules.ts";

// Whatever escapes, even a module that fails to load, must not exit 0 or 1: those are verdicts.
function crash(error: unknown): never {
  console.error(`proofmark crashed: ${error instanceof Error ? error.stack : error} [internal_error]`);
  process.exit(EXIT_CODES.harness_error);
}
for (const event of ["uncaughtException", "unhandledRejection"]) {
  process.on(event, (error) => blameOrigin(error) || crash(error));
}
// Nor may a user's module that calls process.exit(0) pass the gate.
let code = EXIT_CODES.harness_error;
process.on("exit", () => {
  process.exitCode = code;
});

const isChild = process.env[TASK_VARIABLE] !== undefined && process.send !== undefined;
const { runProgram } = await (isChild ? import("./definition-child.ts") : import("./program.ts")).catch(crash);
code = await runProgram(process.argv.slice(2)).catch(crash);
// A user's module may have left a timer or socket open, and the verdict is in.
await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
process.exit(code);
