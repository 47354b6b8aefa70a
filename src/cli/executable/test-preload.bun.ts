// Runs before an eval file when the executable acts as `bun test`. See unpack.ts.
import { provideLibrary } from "../../core/user-code/import/library.bun.ts";
import { ACT_AS_BUN } from "./act-as-bun.ts";

provideLibrary("index.bun");

// With this variable, a Proofmark that the user's code starts would act as Bun too.
delete process.env[ACT_AS_BUN];
// Unless they are given an environment, these two pass on the one that this process started with.
for (const name of ["spawn", "spawnSync"] as const) {
  const start: CallableFunction = Bun[name];
  const withEnv = (options?: { env?: object }): object => ({ ...options, env: options?.env ?? process.env });
  Object.assign(Bun, {
    [name]: (first: object, options?: object) =>
      Array.isArray(first) ? start(first, withEnv(options)) : start(withEnv(first)),
  });
}
