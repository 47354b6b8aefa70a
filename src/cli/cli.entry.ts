import { runMain } from "./run-main.ts";

// The program is imported inside runMain, so that a module that fails to load counts as a crash too.
void runMain(async () => (await import("./program.ts")).runProgram(process.argv.slice(2)));
