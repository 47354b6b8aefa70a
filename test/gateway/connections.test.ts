// Each runtime has its own HTTP stack, so these go through the command line, and must give the same results on both.
import { describe, expect, test } from "bun:test";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { proxyFor } from "../../src/core/http/proxy.ts";
import { evaluate } from "../subjects/support.ts";
import { project } from "../support/project.ts";

const REPLY = JSON.stringify({
  choices: [{ message: { role: "assistant", content: "Grüße" }, finish_reason: "stop" }],
});
const KEY = "sk-connections-0123456789";

function response(body: string | Buffer = REPLY, headers = "", status = "200 OK") {
  const length = /length|chunked|close/.test(headers) ? "" : `content-length: ${Buffer.byteLength(body)}\r\n`;
  const head = `HTTP/1.1 ${status}\r\ncontent-type: application/json\r\n${headers}${length}\r\n`;
  return Buffer.concat([Buffer.from(head), Buffer.from(body)]);
}

/** A TCP server on loopback. `answer` gets each whole request, and how many its connection has had before it. */
async function rawServer(answer) {
  const [sockets, requests] = [[], []];
  const server = createServer((socket) => {
    let [pending, count] = ["", 0];
    sockets.push(socket.on("error", () => {}));
    socket.on("data", function read(data) {
      pending += data.toString("latin1");
      const bodyStart = pending.indexOf("\r\n\r\n") + 4;
      const length = Number(/content-length: (\d+)/i.exec(pending)?.[1] ?? 0);
      const isTlsHello = data[0] === 0x16;
      if (!isTlsHello && (bodyStart < 4 || pending.length < bodyStart + length)) return;
      const request = pending;
      pending = "";
      requests.push(request);
      if (request.startsWith("CONNECT")) socket.off("data", read);
      answer(socket, request, count++);
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as { port: number };
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return { port, url: `http://127.0.0.1:${port}`, sockets, requests, [Symbol.dispose]: close };
}

function tlsServer() {
  const dir = project();
  const subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1,DNS:*.proxied.test"];
  const files = ["-keyout", "key.pem", "-out", "cert.pem"];
  Bun.spawnSync(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", ...files, ...subject], { cwd: dir.path });
  const tls = { key: dir.read("key.pem"), cert: dir.read("cert.pem") };
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, tls, fetch: () => Response.json(JSON.parse(REPLY)) });
  return {
    port: server.port,
    url: `https://127.0.0.1:${server.port}`,
    trust: { NODE_EXTRA_CA_CERTS: `${dir.path}/cert.pem` },
    [Symbol.dispose]() {
      server.stop(true);
      dir[Symbol.dispose]();
    },
  };
}

/** What came of a run: its answers, and the code and message of its first error. */
async function outcomeOf(spec) {
  const { cases, run, exitCode, transcripts, stderr } = await evaluate(spec);
  const error = cases.find((each) => each.error)?.error ?? run.reasons[0];
  const answers = transcripts.map((transcript) => transcript?.finalText);
  return { exitCode, answers, stderr, error: error && `${error.code}: ${error.message}` };
}

const callModel = (url, { env = {}, calls = {}, ...spec } = {}) =>
  outcomeOf({
    subject: { kind: "model", ref: "m" },
    env: { KONTINENT_BASE_URL: url, KONTINENT_API_KEY: KEY, ...env },
    files: { "proofmark.yaml": JSON.stringify({ calls: { retries: 0, ...calls } }) },
    ...spec,
  });

const callBot = (url, subject = {}) => outcomeOf({ subject: { kind: "bot", url, ...subject } });

test("every way to frame or compress a reply is read", async () => {
  const encoded = (name, compress) => (socket) =>
    socket.write(response(compress(REPLY), `content-encoding: ${name}\r\n`));
  const chunked = `${Buffer.byteLength(REPLY).toString(16)}\r\n${REPLY}\r\n0\r\n\r\n`;
  const forms = [
    encoded("gzip", gzipSync),
    encoded("br", brotliCompressSync),
    encoded("deflate", deflateSync),
    encoded("deflate", deflateRawSync),
    (socket) => socket.write(response(chunked, "transfer-encoding: chunked\r\n")),
    (socket) => socket.end(response(REPLY, "connection: close\r\n")),
    (socket) => socket.write(response(`\uFEFF${REPLY}`)),
    (socket) => socket.write(response(REPLY, `x-long: ${"a".repeat(50_000)}\r\n`)),
    (socket) => socket.write(response().toString().replaceAll("\r\n", "\n")),
    (socket) => socket.write(`HTTP/1.1 103 Early Hints\r\n\r\n${response()}`),
  ];
  using server = await rawServer((socket, request) => forms[Number(/form (\d+)/.exec(request)[1])](socket));
  const rows = forms.map((_, index) => ({ input: `form ${index}` }));
  const expected = { exitCode: 0, answers: forms.map(() => "Grüße") };
  expect(await callModel(server.url, { rows })).toMatchObject(expected);
  expect(await outcomeOf({ subject: { kind: "bot", url: server.url }, rows })).toMatchObject(expected);
});

describe("a connection that fails", () => {
  const GZIP = "content-encoding: gzip\r\n";
  test.each([
    ["is reset", (socket) => socket.resetAndDestroy()],
    ["is closed", (socket) => socket.end()],
    ["ends within the body", (socket) => socket.end(response(REPLY, "content-length: 5000\r\n"))],
    ["ends between chunks", (socket) => socket.end(response("2\r\n{}\r\n", "transfer-encoding: chunked\r\n"))],
    ["ends within compressed data", (socket) => socket.write(response(gzipSync(REPLY).subarray(0, -9), GZIP))],
    ["is not compressed as it says", (socket) => socket.write(response(REPLY, GZIP))],
    ["does not speak HTTP", (socket) => socket.end("SSH-2.0\r\n\r\n")],
    ["changes protocol", (socket) => socket.write("HTTP/1.1 101 Go\r\nconnection: upgrade\r\nupgrade: x\r\n\r\n")],
  ])("one that %s is the harness's fault", async (_, answer) => {
    using server = await rawServer(answer);
    const [model, bot] = await Promise.all([callModel(server.url), callBot(server.url)]);
    expect(model).toMatchObject({ exitCode: 3, error: expect.stringMatching(/^gateway_error: .*connection broke/) });
    expect(bot).toMatchObject({ exitCode: 3, error: expect.stringMatching(/^subject_unavailable: .*connection/) });
    expect(server.requests).toHaveLength(2);
  });

  test("one that never comes about means that the gateway is down", async () => {
    using plain = await rawServer((socket) => socket.end(response("", "", "400 Bad Request")));
    const closed = await rawServer(() => {});
    closed[Symbol.dispose]();
    for (const [url, cause] of [
      [closed.url, "it was refused"],
      [`https://127.0.0.1:${plain.port}`, "the TLS handshake failed"],
      // A label this long cannot be put in a DNS query, so none is sent.
      [`http://${"a".repeat(70)}.localhost:${closed.port}`, "the host was not found"],
    ]) {
      const { exitCode, error } = await callModel(url);
      expect(error).toMatch(new RegExp(`^gateway_down: .*no connection: ${cause}`));
      expect(exitCode).toBe(3);
    }
  });

  test("a certificate must be trusted", async () => {
    using server = tlsServer();
    const { exitCode, error } = await callModel(server.url);
    expect([exitCode, error]).toEqual([2, expect.stringMatching(/^bad_gateway_url: .*certificate is not trusted/)]);
    expect((await callModel(server.url, { env: server.trust })).answers).toEqual(["Grüße"]);
  });

  test.each([
    ["before its headers", () => {}],
    ["within a body of no stated length", (socket) => socket.write(response(REPLY, "connection: close\r\n"))],
    ["within compressed data", (socket) => socket.write(response(gzipSync(REPLY), `${GZIP}content-length: 999\r\n`))],
  ])("one that stalls %s times out", async (_, answer) => {
    using server = await rawServer(answer);
    const [model, bot] = await Promise.all([
      callModel(server.url, { calls: { timeout_ms: 1000 } }),
      callBot(server.url, { timeout: "1s" }),
    ]);
    expect([model.exitCode, model.error]).toEqual([3, expect.stringMatching(/^gateway_timeout/)]);
    expect([bot.exitCode, bot.error]).toEqual([3, expect.stringMatching(/^subject_timeout/)]);
  });

  test("a body that is too large once decompressed is refused", async () => {
    const large = response(gzipSync(Buffer.alloc(40 * 2 ** 20, " ")), GZIP);
    using server = await rawServer((socket) => socket.write(large));
    expect((await callModel(server.url)).error).toMatch(/^gateway_error: .*over 32 MiB/);
    expect((await callBot(server.url)).error).toMatch(/^subject_bad_reply: .*more than 32 MiB/);
  });

  test("a redirect is not followed", async () => {
    using server = await rawServer((socket) => socket.write(response("", "location: /other\r\n", "307 Moved")));
    expect((await callModel(server.url)).error).toMatch(/^bad_gateway_url: .*redirect to \/other/);
    expect((await callBot(server.url)).error).toMatch(/^subject_bad_reply: .*redirects to "\/other"/);
    expect(server.requests).toHaveLength(2);
  });
});

test("a gateway's connection is reused, and replaced when stale; a bot gets a new one for each request", async () => {
  const answer = (socket, _, earlier) => (earlier === 2 ? socket.resetAndDestroy() : socket.write(response()));
  const rows = ["a", "b", "c", "d"].map((input) => ({ input }));
  const args = ["--concurrency", "1"];
  using gateway = await rawServer(answer);
  expect((await callModel(gateway.url, { rows, args, calls: { retries: 1 } })).exitCode).toBe(0);
  expect([gateway.requests.length, gateway.sockets.length]).toEqual([5, 2]);
  using bot = await rawServer(answer);
  expect((await outcomeOf({ subject: { kind: "bot", url: bot.url }, rows, args })).exitCode).toBe(0);
  expect([bot.requests.length, bot.sockets.length]).toEqual([4, 4]);
});

test("a bot is sent the headers that it asks for, and the true length of the body", async () => {
  using server = await rawServer((socket) => socket.write(response()));
  const headers = { Host: "bot.test", Origin: "https://bot.test", "X-Name": "é", "Content-Length": "7" };
  const url = server.url.replace("//", "//ann:pass%3Aword@");
  expect((await callBot(url, { headers, request: { q: "{{ input }}é" } })).exitCode).toBe(0);
  const lines = server.requests[0].split("\r\n").map((line) => line.replace(/^[^:]+/, (name) => name.toLowerCase()));
  expect(lines).toEqual(
    expect.arrayContaining([
      "host: bot.test",
      "origin: https://bot.test",
      "x-name: é",
      "content-length: 12",
      "user-agent: proofmark",
      `authorization: Basic ${btoa("ann:pass:word")}`,
    ]),
  );
});

describe("proxies", () => {
  // Only a proxy can reach this host: a label this long cannot be put in a DNS query.
  const HOST = `${"a".repeat(70)}.proxied.test`;
  const PROXY = "http://127.0.0.1:3128";

  test.each([
    ["ALL_PROXY", "0.1,10.0.0.1:1", "http://10.0.0.1", true],
    ["HTTPS_PROXY", "", "http://a.test", false],
    ["http_proxy", "example.test, 10.0.0.1", "http://10.0.0.1", false],
    ["HTTP_PROXY", "a.test", "http://api.a.test", false],
    ["HTTP_PROXY", "10.0.0.0/8", "http://10.0.0.1", false],
    ["HTTP_PROXY", "*", "http://a.test", false],
    ...["localhost", "app.localhost", "127.1.2.3", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"].map((host) => [
      "HTTP_PROXY",
      "",
      `http://${host}:8080`,
      false,
    ]),
    ...["localhost.test", "notlocalhost", "127.0.0.1.test"].map((host) => ["HTTP_PROXY", "", `http://${host}`, true]),
  ])("%s with NO_PROXY=%s is used for %s: %p", (variable, exempt, url, isProxied) => {
    expect(proxyFor(new URL(url), { [variable]: PROXY, NO_PROXY: exempt })).toBe(isProxied ? PROXY : undefined);
  });

  test("a gateway on this machine is called directly, and any other through the proxy", async () => {
    using target = await rawServer((socket) => socket.write(response()));
    using proxy = await rawServer((socket) => socket.write(response()));
    const env = { HTTP_PROXY: proxy.url, NO_PROXY: "" };
    for (const url of [target.url, `http://${HOST}`]) expect((await callModel(url, { env })).exitCode).toBe(0);
    expect(target.requests).toHaveLength(1);
    expect(proxy.requests).toEqual([expect.stringContaining(`POST http://${HOST}/v1/chat/completions `)]);
  });

  test("HTTPS goes through a tunnel, so the proxy never sees the key", async () => {
    using target = tlsServer();
    using proxy = await rawServer((socket, request) => {
      if (!request.includes(btoa("ann:open-sesame"))) return socket.end(response("", "", "407 Who"));
      const onward = connect(target.port, "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"));
      socket.pipe(onward.on("error", () => {})).pipe(socket);
    });
    const through = (url) => callModel(`https://${HOST}`, { env: { ...target.trust, HTTPS_PROXY: url } });
    expect((await through(proxy.url.replace("//", "//ann:open-sesame@"))).answers).toEqual(["Grüße"]);
    expect((await through(proxy.url)).error).toMatch(/^proxy_refused: .*user and password/);
    expect(proxy.requests.join()).not.toContain(KEY);
  });

  test.each([
    ["https", "403 No", "text/html", /^proxy_refused: .*proxy \(HTTP 403/],
    ["https", "503 Down", "text/html", /^gateway_down: .*through the proxy/],
    ["http", "403 No", "text/plain", /^proxy_refused: .*proxy \(HTTP 403/],
    ["http", "403 No", "application/json", /^bad_key/],
  ])("an %s call that gets %s as %s", async (scheme, status, type, expected) => {
    const answer = `HTTP/1.1 ${status}\r\ncontent-type: ${type}\r\ncontent-length: 2\r\n\r\n{}`;
    using proxy = await rawServer((socket) => socket.end(answer));
    expect((await callModel(`${scheme}://${HOST}`, { env: { ALL_PROXY: proxy.url } })).error).toMatch(expected);
  });

  test("its refusal is not blamed on a bot's case", async () => {
    using proxy = await rawServer((socket) => socket.end(response("", "", "407 Who")));
    const { error } = await outcomeOf({
      subject: { kind: "bot", url: `http://${HOST}` },
      env: { HTTP_PROXY: proxy.url },
    });
    expect(error).toMatch(/^subject_unavailable: .*the proxy wants/);
  });
});
