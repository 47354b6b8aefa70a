import type { EvalConfig, Suite } from "./config.ts";

/** A program that loads eval files and runs their suites itself: the command line, or `bun test`. */
export interface Host {
  /** Takes over each call of `defineEval`. */
  define?(config: EvalConfig): Suite;
  /** True while the command line loads a file, which must then not start runs of its own. */
  forbidsRunEval(): boolean;
}

let host: Host | undefined;

export function setHost(next: Host): void {
  host = next;
}

/** In a plain script there is none. */
export function currentHost(): Host | undefined {
  return host;
}
