import { Kysely, PostgresDialect, sql } from "kysely";
import pg from "pg";
import { registerSecret } from "../../../core/util/redact.ts";
import { postgresQueue } from "../queue/postgres-queue.ts";
import type { Db, Tables } from "../schema.ts";
import { ChangeNotifier } from "./change-notifier.ts";
import type { Database } from "./database.ts";

const CHANNEL = "proofmark";
const RECONNECT_MS = 500;

export function openPostgres(url: string): Database {
  const settings = {
    connectionString: url,
    application_name: "proofmark",
    connectionTimeoutMillis: 5000,
    keepAlive: true,
  };
  registerSecret(String(new pg.Client(settings).password ?? ""));
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({ ...settings, types, max: 10 });
  // A lost connection fails the query that was on it; these events only repeat that.
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });
  let joined: { queue: AsyncDisposable; listener: Disposable } | undefined;
  return {
    db,
    shared: true,
    columns: {
      bytes: "bytea",
      serial: (name) => (table) => table.addColumn(name, "bigserial", (column) => column.primaryKey()),
    },
    lock,
    withoutSync: (write) => write(db),
    async join(onError) {
      const queue = await postgresQueue({ db, lock }, pool, onError);
      const signals = new ChangeNotifier(
        (topic) => void pool.query("select pg_notify($1, $2)", [CHANNEL, topic]).catch(ignore),
      );
      joined = { queue, listener: listen(settings, signals) };
      return { queue, signals };
    },
    async [Symbol.asyncDispose]() {
      if (pool.ending) return;
      try {
        joined?.listener[Symbol.dispose]();
        await joined?.queue[Symbol.asyncDispose]();
      } finally {
        await pool.end();
      }
    },
  };
}

async function lock(tx: Db, name: string): Promise<void> {
  await sql`select pg_advisory_xact_lock(hashtext(${name}))`.execute(tx);
}

/** Keeps one connection listening, through restarts of the server. */
function listen(settings: pg.ClientConfig, signals: ChangeNotifier): Disposable {
  let client: pg.Client;
  let closed = false;
  const connect = (): void => {
    if (closed) return;
    const current = new pg.Client(settings);
    client = current;
    current.on("notification", ({ payload = "" }) => signals.deliver(payload));
    current.on("error", ignore).once("end", () => setTimeout(connect, RECONNECT_MS).unref());
    current
      .connect()
      .then(() => current.query(`listen ${CHANNEL}`))
      .catch(() => current.end());
  };
  connect();
  return {
    [Symbol.dispose]() {
      closed = true;
      client.end().catch(ignore);
    },
  };
}

function ignore(): void {}
