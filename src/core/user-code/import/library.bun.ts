import { entryPath } from "../../package.ts";

let isProvided = false;

/**
 * Makes a user's import of "proofmark" give the executable's own copy, whose main entry is `index`. The project may
 * have none, and a second copy would have its own list of suites, secrets and guards. The first call in a thread counts.
 */
export function provideLibrary(index: "index" | "index.bun"): void {
  if (isProvided) return;
  isProvided = true;
  const entries = { proofmark: index, "proofmark/vitest": index, "proofmark/testing": "testing" };
  Bun.plugin({
    name: "proofmark",
    setup(build) {
      for (const [specifier, name] of Object.entries(entries)) {
        build.module(specifier, () => ({ loader: "object", exports: import.meta.require(entryPath(name)) }));
      }
    },
  });
}
