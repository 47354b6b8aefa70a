import { EXIT_CODES } from "../core/model/run.ts";
import { blameOrigin } from "../core/user-code/modules.ts";

/**
 * Runs the whole program of one of our processes, and exits with the code that it returns. Exit codes 0 and 1 are
 * verdicts, so every other way of ending gives 3: a crash, or a user's module that calls `process.exit(0)`.
 */
export async function runMain(main: () => Promise<number>): Promise<never> {
  let exitCode: number = EXIT_CODES.harness_error;
  process.on("exit", () => {
    process.exitCode = exitCode;
  });
  for (const event of ["uncaughtException", "unhandledRejection"]) {
    process.on(event, (error) => blameOrigin(error) || crash(error));
  }
  exitCode = await main().catch(crash);
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
  // A user's module may have left a timer or a socket open, which would keep the process alive.
  process.exit(exitCode);
}

function crash(error: unknown): never {
  console.error(`proofmark crashed: ${error instanceof Error ? error.stack : error} [internal_error]`);
  process.exit(EXIT_CODES.harness_error);
}
