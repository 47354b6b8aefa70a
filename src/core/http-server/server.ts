export type Handler = (request: Request) => Response | Promise<Response>;

/** What each runtime's `serve` returns. */
export interface Server {
  port: number;
  /** Closes the port at once, and resolves when the requests under way have been answered. */
  close(): Promise<void>;
  /** Closes the port, and drops the connections that are still open. */
  destroy(): void;
}

/** Longer than the minute for which proxies usually keep an idle connection, so that they never reuse a closed one. */
export const KEEP_ALIVE_SECONDS = 75;
