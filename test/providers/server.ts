// A loopback server that speaks one provider's API. The dialects follow the providers' documents and error reports.
export const KEY = "sk-conformance-0123456789";
export const SIGNATURE = "c2lnbmVkIHRoaW5raW5n";
/** Every reply uses 1,000 tokens of input, of which 600 come from a cache, and 50 of output, of which 30 are reasoning. */
export const TOKENS = { input: 1000, cached: 600, output: 50, reasoning: 30 };
/** A stream's pause before its first text, and again before its end. */
export const PAUSE_MS = 250;

/** A request that the provider would refuse with a 400. */
export class Invalid extends Error {}

export function check(condition, message) {
  if (!condition) throw new Invalid(message);
}

export function onlyFields(object, names, message = (name) => `${name}: Extra inputs are not permitted`) {
  for (const name of Object.keys(object ?? {})) check(names.split(" ").includes(name), message(name));
}

export const json = (status, body, headers = {}) => Response.json(body, { status, headers });
/** An id that a JavaScript number would round. */
export const LONG_ID = "12345678901234567891";
export const sse = (data) => `${data.type ? `event: ${data.type}\n` : ""}data: ${JSON.stringify(data)}\n\n`;
export const vectorOf = (text) => (/Paris/.test(text) ? [1, 0] : [0, 1]);

/**
 * `script` gets what the model was asked, in no provider's words: `{ text, system, results, media, wantsJson }`. It
 * returns `{ text, call, end }`, or `{ error }` with the name of one of the dialect's errors.
 */
export function providerServer(dialect, script) {
  const requests = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const raw = await request.text();
      const url = new URL(request.url);
      const seen = {
        url,
        path: decodeURIComponent(url.pathname),
        headers: request.headers,
        raw,
        body: JSON.parse(raw),
      };
      requests.push(seen);
      if (!(await dialect.authorizes(seen))) return dialect.errors.bad_key();
      try {
        const embedded = dialect.embed?.(seen);
        if (embedded) return json(200, embedded);
        const asked = Object.assign(seen, dialect.read(seen));
        if (asked.model === "missing") return dialect.errors.unknown_model();
        const turn = script(asked);
        if (turn instanceof Response) return turn;
        if (turn.error) return dialect.errors[turn.error]();
        return asked.streams ? streamed(dialect, turn, asked) : json(200, dialect.reply(turn, asked));
      } catch (error) {
        if (error instanceof Invalid) return dialect.errors.invalid(error.message);
        throw error;
      }
    },
  });
  const url = server.url.origin;
  return { url, requests, ...dialect.setUp(url), [Symbol.dispose]: () => void server.stop(true) };
}

/** A dialect's stream has three parts: what comes before the text, the text, and the end. */
function streamed(dialect, turn, asked) {
  const [opening, text, ending] = dialect.stream(turn, asked);
  async function* chunks() {
    yield* opening;
    await Bun.sleep(PAUSE_MS);
    yield* text;
    await Bun.sleep(PAUSE_MS);
    if (turn.end === "overloaded") yield dialect.streamError;
    else if (turn.end !== "broken") yield* ending;
  }
  return new Response(chunks(), { headers: { "content-type": dialect.streamType ?? "text/event-stream" } });
}
