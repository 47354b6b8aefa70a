import type { Register } from "../command.ts";
import { type RunFlags, runSuites, withRunFlags } from "../run-suites.ts";

export const register: Register = (command, exit) => {
  withRunFlags(command).action(async (paths: string[], flags: RunFlags) => exit(await runSuites(paths, flags)));
};
