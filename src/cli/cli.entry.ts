import { loadDotEnvFiles } from "../gateway/environment.ts";
import { runMain } from "./run-main.ts";

void runMain(async () => {
  loadDotEnvFiles();
  // This is imported here so that a module that fails to load counts as a crash too.
  const { runProgram } = await import("./program.ts");
  return runProgram(process.argv.slice(2));
});
