import { type Location, ProofmarkError } from "../errors.ts";
import type { Config } from "./config.ts";
import type { Files } from "./files.ts";

/** What an evaluation may reach. */
export interface Scope {
  files: Files;
  config: Config;
  /** False for a Definition that came over the API or from a model: it is data, not code. */
  trusted: boolean;
}

/** Guards commands, modules, environment variables and URLs. */
export function requireTrust(scope: Scope, action: string, at?: Location): void {
  if (!scope.trusted) throw new ProofmarkError("not_allowed", `This Definition may not ${action}`, { at });
}

/** The scope of an entry of `proofmark.yaml`, which the operator wrote whoever refers to it. */
export function operatorScope<S extends Scope>(scope: S): S {
  return { ...scope, files: scope.config.files, trusted: true };
}
