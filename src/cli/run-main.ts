import { EXIT_CODES } from "../core/model/run.ts";
import { blameCurrentCase } from "../core/user-code/case-context.ts";

/**
 * Runs the whole program of one of our processes, and exits with the code that it returns. If it never returns, as
 * after a crash or a `process.exit(0)` in a user's module, the code is 3, which CI cannot take for a verdict.
 */
export async function runMain(main: () => Promise<number>): Promise<never> {
  let exitCode: number = EXIT_CODES.harness_error;
  process.on("exit", () => {
    process.exitCode = exitCode;
  });
  for (const event of ["uncaughtException", "unhandledRejection"]) {
    process.on(event, (error) => blameCurrentCase(error) || crash(error));
  }
  const outputs = [process.stdout, process.stderr];
  // A reader that leaves early, as `head` does, changes nothing about the verdict.
  for (const stream of outputs) stream.on("error", (error: NodeJS.ErrnoException) => isClosed(error) || crash(error));
  exitCode = await main().catch(crash);
  await Promise.all(outputs.map(flush));
  // A user's module may have left a timer or a socket open, which would keep the process alive.
  process.exit(exitCode);
}

/** Waits until a slow reader has taken all that was written. Exiting before that would cut the output short. */
function flush(stream: NodeJS.WriteStream): Promise<unknown> {
  // Bun waits only in `end`. In Node.js, `end` would shut down a socket that the calling shell still writes to.
  return new Promise((done) => (process.versions.bun ? stream.end(() => done(undefined)) : stream.write("", done)));
}

function isClosed({ code = "" }: NodeJS.ErrnoException): boolean {
  return ["EPIPE", "ECONNRESET", "ERR_STREAM_WRITE_AFTER_END", "ERR_STREAM_DESTROYED"].includes(code);
}

function crash(error: unknown): never {
  console.error(`proofmark crashed: ${error instanceof Error ? error.stack : error} [internal_error]`);
  process.exit(EXIT_CODES.harness_error);
}
