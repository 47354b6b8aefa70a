export interface HttpRequest {
  method: string;
  /** Names are in lower case. */
  headers?: Record<string, string>;
  body?: string | Uint8Array<ArrayBuffer>;
  /** Ends the request and the reading of its body. There is no other time limit. */
  signal?: AbortSignal;
  /**
   * Keeps the connection for later requests. A server may close it just as it is reused, which looks the same as a
   * crash, so this is only for callers that can safely send the request again.
   */
  keepAlive?: boolean;
}

/** The part of `Headers` that we use. On Node.js, that class loads the whole of `fetch`, which is slow. */
export interface ResponseHeaders extends Iterable<[string, string]> {
  get(name: string): string | null;
  getSetCookie(): string[];
}

/** A response as a runtime gives it. Its body may be compressed, and its errors are the runtime's own. */
export interface RawResponse {
  status: number;
  headers: ResponseHeaders;
  chunks(): AsyncIterable<Uint8Array>;
  /** The whole body, however long. This is faster than reading its chunks. */
  bytes(): Promise<Uint8Array>;
  /** Closes the connection without reading the body. */
  discard(): void;
}
