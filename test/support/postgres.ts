import { chownSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import pg from "pg";
import { absent } from "./shared.ts";

/** Debian keeps the server's programs off the PATH. */
function findPrograms() {
  const onPath = Bun.which("pg_ctl");
  if (onPath) return dirname(realpathSync(onPath));
  try {
    return [...new Bun.Glob("*/bin/pg_ctl").scanSync({ cwd: "/usr/lib/postgresql", absolute: true })]
      .map(dirname)
      .at(-1);
  } catch {
    return undefined;
  }
}

const PROGRAMS = findPrograms();
export const noPostgres = absent("PostgreSQL", PROGRAMS !== undefined);

/** For `describe.each`. */
export const DATABASES = noPostgres ? ["sqlite"] : ["sqlite", "postgres"];

/** PostgreSQL refuses to run as root. */
const NOBODY = 65534;
const OWNER = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

/** Runs a client program such as `psql`, and gives what it printed. */
export function runPostgresTool(name, args, input?) {
  const { success, stdout, stderr } = Bun.spawnSync([join(PROGRAMS, name), ...args], { stdin: input });
  if (!success) throw new Error(`${name} failed: ${stderr}`);
  return stdout;
}

export function freePort() {
  const listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  const { port } = listener;
  listener.stop(true);
  return port;
}

/** A private server on loopback: `await using cluster = await startPostgres()`. It ends with this process at the latest. */
export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), "proofmark-postgres-"));
  if (OWNER.uid) chownSync(folder, NOBODY, NOBODY);
  const options = { cwd: folder, stdout: "ignore", stderr: "pipe", ...OWNER };
  const initdb = [
    join(PROGRAMS, "initdb"),
    "-D",
    "data",
    "-U",
    "test",
    "-A",
    "trust",
    "-E",
    "UTF8",
    "--no-locale",
    "-N",
  ];
  const init = Bun.spawn(initdb, options);
  if ((await init.exited) !== 0) throw new Error(`initdb failed: ${await init.stderr.text()}`);
  const port = freePort();
  const urlOf = (name) => `postgres://test@127.0.0.1:${port}/${name}`;
  let server;
  let databases = 0;

  const self = {
    async start() {
      // The watchdog reads a pipe from this process, which closes however this process ends.
      const script = `exec 3<&0; "$@" & server=$!; (read _ <&3; kill -QUIT $server) & wait $server`;
      const postgres = [join(PROGRAMS, "postgres"), "-D", "data", "-h", "127.0.0.1", "-p", `${port}`, "-k", "", "-F"];
      server = Bun.spawn(["sh", "-c", script, "sh", ...postgres], { ...options, stdin: "pipe", stderr: "ignore" });
      server.unref();
      while (!(await self.query("postgres", "select 1").catch(() => false))) {
        if (server.exitCode !== null) throw new Error("PostgreSQL did not start");
        await Bun.sleep(50);
      }
    },
    /** As a crash does: no checkpoint, and every connection is cut. */
    async stop() {
      server.ref();
      server.stdin.end();
      await server.exited;
    },
    async query(database, text) {
      const client = new pg.Client(urlOf(database));
      try {
        await client.connect();
        return (await client.query(text)).rows;
      } finally {
        await client.end();
      }
    },
    /** The URL of a new, empty database. */
    async createDatabase() {
      const name = `test_${++databases}`;
      await self.query("postgres", `create database ${name}`);
      return urlOf(name);
    },
    async [Symbol.asyncDispose]() {
      await self.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await self.start();
  return self;
}
