import { type Location, ProofmarkError } from "../errors.ts";
import type { WorkerLink } from "../workers/worker.ts";
import type { Config } from "./config.ts";
import type { Files } from "./files.ts";

/** The files and settings that an evaluation may use, and whether it may run code. */
export interface Scope {
  files: Files;
  config: Config;
  /** False for a Definition that came over the API or from a model: it is data, not code. */
  trusted: boolean;
  /** The pools of workers that a plan's subjects and checks have started, which they may share. */
  workers?: Map<string, { close(): Promise<void> }>;
  /** The workers that are still starting. The plan goes on meanwhile, and waits for them at its end. */
  startUps?: Promise<void>[];
  /**
   * The Python program that started us, if it serves functions. The Definition names it as this `module`.
   * @internal Its streams would make the package's declarations depend on `@types/node`.
   */
  host?: { module: string; launch(): WorkerLink };
}

/** Call it before starting a command, loading a module, reading an environment variable or fetching a URL. */
export function requireTrust(scope: Scope, action: string, at?: Location): void {
  if (!scope.trusted) throw new ProofmarkError("not_allowed", `This Definition may not ${action}`, { at });
}

/** The scope of an entry of `proofmark.yaml`. The operator wrote the entry, so it is trusted whoever refers to it. */
export function operatorScope<S extends Scope>(scope: S): S {
  return { ...scope, files: scope.config.files, trusted: true };
}
