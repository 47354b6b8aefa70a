import { join } from "node:path";
import { openDatabase } from "../../src/storage/sql/open.ts";
import { createToken, ROLES } from "../../src/storage/sql/tables/tokens.ts";
import { startPostgres } from "./postgres.ts";
import { CLEAN_ENV, CLI, ON_NODE, parseLines, project } from "./project.ts";

export { DATABASES } from "./postgres.ts";

/** Resolves with the first truthy value of `probe`. */
export async function until(probe, what = "a condition", ms = 50_000) {
  for (const deadline = Date.now() + ms; Date.now() < deadline; await Bun.sleep(50)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/**
 * The service in a scratch project, with a token of each role:
 * `await using service = await startService({ database: "postgres", files: { "proofmark.yaml": … }, env })`.
 *
 * It runs in the test's own process, and `request` goes straight to its app. It also listens on `url`, for browsers
 * and the command line. It is a real `proofmark serve` with `ownProcess`, which `kill()` needs, with flags in `args`,
 * and whenever the product is tested on Node.js.
 */
export async function startService({
  database = "sqlite",
  files = {},
  env = {},
  args = [],
  ownProcess = ON_NODE || args.length > 0,
} = {}) {
  const dir = project(files, env);
  const cluster = database === "postgres" ? await startPostgres() : undefined;
  const where = { data: join(dir.path, "data"), database: await cluster?.createDatabase() };
  const storeFlags = ["--data", where.data, ...(cluster ? ["--database", where.database] : [])];
  const store = await openDatabase(where);
  const tokens = {};
  for (const role of ROLES) tokens[role] = await createToken(store.db, role, role);
  const processes = [];

  /** Starts `serve` or `worker` on the same data, and waits until it is ready. */
  async function launch(...command) {
    const child = dir.spawn([CLI, ...command, ...storeFlags]);
    let log = "";
    const logged = (async () => {
      for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) log += text;
    })();
    const started = {
      pid: child.pid,
      log: () => log,
      logs: () => parseLines(log),
      async kill(signal = "SIGKILL") {
        child.kill(signal);
        await logged;
        return child.exited;
      },
    };
    processes.push(started);
    const { value } = await child.stdout.getReader().read();
    if (!value) throw new Error(`${command[0]} did not start: ${await logged.then(() => log)}`);
    return Object.assign(started, { url: /http:\S+/.exec(Buffer.from(value).toString())?.[0] });
  }

  async function startInProcess(port) {
    const [{ startService: start }, { createLog }] = await Promise.all([
      import("../../src/service/start.ts"),
      import("../../src/service/log.ts"),
    ]);
    let log = "";
    const running = await start({
      ...where,
      configFile: {
        path: join(dir.path, "proofmark.yaml"),
        text: dir.exists("proofmark.yaml") ? dir.read("proofmark.yaml") : "",
      },
      // The empty keys hide those of a .env file in the checkout, which is this process's working folder.
      env: { ...CLEAN_ENV, KONTINENT_API_KEY: "", OPENAI_API_KEY: "", ...env },
      log: createLog("info", (line) => (log += line)),
      cacheDir: join(where.data, "judge-cache"),
      maxQueue: 1000,
      retentionMs: 90 * 86_400_000,
      ...{ host: "127.0.0.1", port, api: true, worker: true },
    });
    let stopped: Promise<void> | undefined;
    const stop = () => (stopped ??= running.stop());
    processes.push({ kill: stop });
    return {
      url: running.url,
      app: running.app,
      log: () => log,
      logs: () => parseLines(log),
      async kill(signal) {
        if (signal !== "SIGTERM") throw new Error("Only a service that was started with ownProcess can be killed");
        await stop();
        return 0;
      },
    };
  }

  const self = {
    ...{ dir, cluster, storeFlags, tokens, launch, db: store.db },
    server: undefined,
    get url() {
      return self.server.url;
    },
    /** Starts `serve` again, after `server.kill()`, on the same port. */
    async start() {
      const port = self.server ? new URL(self.url).port : "0";
      self.server = await (ownProcess ? launch("serve", "--port", port, ...args) : startInProcess(Number(port)));
    },
    /** An object is sent as JSON. `token` defaults to the admin's, and `null` sends none. */
    async request(method, path, body?, { token = tokens.admin, headers = {}, ...init } = {}) {
      const json = body?.constructor === Object;
      const response = await (self.server.app?.request ?? fetch)(`${self.url}${path}`, {
        method,
        body: json ? JSON.stringify(body) : body,
        headers: {
          host: new URL(self.url).host,
          ...(token && { authorization: `Bearer ${token}` }),
          ...(json && { "content-type": "application/json" }),
          ...headers,
        },
        ...init,
      });
      const text = await response.text();
      const isJson = /json/.test(response.headers.get("content-type") ?? "");
      return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
    },
    get: (path, options?) => self.request("GET", path, undefined, options),
    post: (path, body?, options?) => self.request("POST", path, body, options),
    /** Uploads a Definition with this `spec`, which must be accepted. */
    async put(name, spec) {
      const reply = await self.request("PUT", `/v1/evaluations/${name}`, {
        kind: "evaluation",
        metadata: { name },
        spec,
      });
      if (reply.status > 201) throw new Error(`The upload was refused: ${reply.text}`);
      return reply.body;
    },
    gate: (name, body = {}, options?) => self.post(`/v1/evaluations/${name}/gate`, body, options),
    /** Starts a background run, and gives its id. */
    begin: async (name, body = {}) => (await self.post(`/v1/evaluations/${name}/runs`, body)).body.id,
    finished: (id) =>
      until(async () => {
        const { body } = await self.get(`/v1/runs/${id}`);
        return body.status === "finished" && body;
      }, `run ${id}`),
    /** Every page of a run's cases. */
    async cases(id, query = "") {
      const cases = [];
      for (let cursor = ""; cursor !== undefined; ) {
        const { body } = await self.get(`/v1/runs/${id}/cases?limit=1000${cursor}${query && `&${query}`}`);
        cases.push(...body.cases);
        cursor = body.next === null ? undefined : `&cursor=${body.next}`;
      }
      return cases;
    },
    /** The command line, set up to reach this service as its admin. */
    cli: (...command) => dir.bun([CLI, ...command], { PROOFMARK_SERVER: self.url, PROOFMARK_TOKEN: tokens.admin }),
    async [Symbol.asyncDispose]() {
      await Promise.all(processes.map((each) => each.kill()));
      await store[Symbol.asyncDispose]();
      await cluster?.[Symbol.asyncDispose]();
      dir[Symbol.dispose]();
    },
  };
  try {
    await self.start();
  } catch (error) {
    await self[Symbol.asyncDispose]();
    throw error;
  }
  return self;
}
