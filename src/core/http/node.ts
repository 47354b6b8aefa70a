import type { Agent, IncomingMessage } from "node:http";
import type { HttpRequest, RawResponse, ResponseHeaders } from "./types.ts";

/** These accept what Bun does: long headers, and the bare line feeds that some small servers write. */
const PARSER_OPTIONS = { maxHeaderSize: 1024 * 1024, insecureHTTPParser: true };
/** Node.js otherwise gives each of a host's addresses a quarter of a second to connect, too little on a slow link. */
const CONNECT_OPTIONS = { autoSelectFamilyAttemptTimeout: 2000 };

/** By protocol, proxy and whether they keep connections alive. */
const agents = new Map<string, Promise<Agent>>();

/**
 * On Node.js, `fetch` costs four times what `node:http` does for each request. It also has time limits of its own,
 * refuses some ports and headers, and ignores the proxy variables.
 */
export async function send(url: URL, request: HttpRequest, proxy?: string): Promise<RawResponse> {
  const agent = await agentFor(url, proxy, request.keepAlive ?? false);
  const message = await exchange(url, request, agent);
  // An error that comes before the body is read must not end the process. The reader still gets it.
  message.on("error", () => {});
  return {
    status: message.statusCode ?? 0,
    headers: headersOf(message),
    chunks: () => message,
    async bytes() {
      const chunks: Buffer[] = [];
      for await (const chunk of message) chunks.push(chunk);
      return Buffer.concat(chunks);
    },
    discard: () => void message.destroy(),
  };
}

/** An `import` of `node:http` would also load `fetch`, which takes longer than all the rest. */
function moduleFor({ protocol }: URL): Pick<typeof import("node:http"), "Agent" | "request"> {
  return protocol === "https:" ? process.getBuiltinModule("node:https") : process.getBuiltinModule("node:http");
}

function agentFor(url: URL, proxy: string | undefined, keepAlive: boolean): Promise<Agent> {
  const key = `${url.protocol} ${proxy} ${keepAlive}`;
  const agent = agents.get(key) ?? createAgent(url, proxy, keepAlive);
  agents.set(key, agent);
  return agent;
}

async function createAgent(url: URL, proxy: string | undefined, keepAlive: boolean): Promise<Agent> {
  const options = { ...CONNECT_OPTIONS, keepAlive };
  if (proxy === undefined) return new (moduleFor(url).Agent)(options);
  if (!/^https?:/i.test(proxy)) throw errorWithCode("UnsupportedProxyProtocol");
  if (url.protocol === "https:") return new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, options);
  return new (await import("http-proxy-agent")).HttpProxyAgent(proxy, options);
}

function exchange(url: URL, request: HttpRequest, agent: Agent): Promise<IncomingMessage> {
  const { method, headers, signal } = request;
  // Given a string, Node.js would write the headers in UTF-8 along with it.
  const body = typeof request.body === "string" ? Buffer.from(request.body) : request.body;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const outgoing = moduleFor(url).request(url, { method, headers, agent, ...PARSER_OPTIONS });
    const abort = (): void => {
      reject(signal?.reason);
      outgoing.destroy();
    };
    signal?.addEventListener("abort", abort);
    outgoing.on("close", () => signal?.removeEventListener("abort", abort));
    const fail = (code: string, status?: number): void => {
      reject(errorWithCode(code, status));
      outgoing.destroy();
    };
    outgoing.on("upgrade", (_, socket) => {
      socket.destroy();
      fail("UnrequestedUpgrade");
    });
    // The agent would otherwise pass a proxy's refusal off as the server's response.
    outgoing.on("proxyConnect", ({ statusCode }) => {
      if (url.protocol === "https:" && statusCode !== 200) fail("ERR_PROXY_TUNNEL", statusCode);
    });
    outgoing.on("response", resolve).on("error", reject);
    outgoing.end(body);
  });
}

/** For the faults that Node.js does not report itself. The codes are Bun's. */
function errorWithCode(code: string, status?: number): Error {
  return Object.assign(new Error(code), { code, status });
}

function headersOf({ headers }: IncomingMessage): ResponseHeaders {
  const joined = (value: string | string[]): string => (Array.isArray(value) ? value.join(", ") : value);
  return {
    get(name) {
      const value = headers[name];
      return value === undefined ? null : joined(value);
    },
    getSetCookie: () => headers["set-cookie"] ?? [],
    *[Symbol.iterator]() {
      for (const [name, value = ""] of Object.entries(headers)) yield [name, joined(value)];
    },
  };
}
