import { isJSONRPCRequest, ProtocolErrorCode, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { streamingFetch } from "../../../core/http/fetch.ts";
import { abortable } from "../../../core/util/abortable.ts";

export interface ServerEndpoint {
  url: URL;
  headers: Record<string, string>;
}

const END_SESSION_MS = 2000;

/** The SDK's transport on our HTTP client, so that proxies and connection errors are as for any other request. */
export class HttpTransport extends StreamableHTTPClientTransport {
  constructor({ url, headers }: ServerEndpoint) {
    super(url, { fetch: streamingFetch, requestInit: { headers } });
  }

  /** Fails a request whose stream ends without an answer, which the SDK would leave waiting for its timeout. */
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport["send"]>): Promise<void> {
    if (!isJSONRPCRequest(message)) return super.send(message, options);
    const error = { code: ProtocolErrorCode.InternalError, message: "the connection closed before the answer" };
    // The client ignores a second answer to a request.
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
    return super.send(message, { ...options, onRequestStreamEnd });
  }

  override async close(): Promise<void> {
    // Ending the session only frees the server's memory, so a failure is no fault of the case.
    await abortable(this.terminateSession(), AbortSignal.timeout(END_SESSION_MS)).catch(() => {});
    await super.close();
  }
}
