import { expect, test } from "bun:test";
import { join } from "node:path";
import { ON_NODE, project, ROOT } from "../support/project.ts";

/** Runs a script on the runtime under test, with `connect` from that runtime's build of `#sqlite`. */
async function withSqlite(body) {
  const driver = JSON.stringify(join(ROOT, "dist/core/sqlite", ON_NODE ? "node.js" : "bun.js"));
  using dir = project({ "script.mjs": `import { connect } from ${driver};\n${body}`, "text.db": "text ".repeat(99) });
  const { stdout, stderr } = await dir.script(["script.mjs"]);
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

test("values come back alike on both runtimes", async () => {
  const read = await withSqlite(`
    const db = connect(":memory:");
    db.exec("create table t (text text, flag integer, absent text, bytes blob, empty blob, time integer, big integer, real real)");
    const values = [5, true, undefined, Buffer.from([0, 255]), await new Blob().bytes(), 1800000000000, 2n ** 60n, 0.5];
    const { changes } = db.run("insert into t values (?, ?, ?, ?, ?, ?, ?, ?)", values);
    const [row] = db.all("select *, ? / 2 as half from t", [5]);
    db.close();
    db.close();
    const isPlain = Object.getPrototypeOf(row) === Object.prototype;
    console.log(JSON.stringify({ ...row, bytes: [...row.bytes], empty: [...row.empty], changes, isPlain }));`);
  expect(read).toEqual({
    ...{ text: "5", flag: 1, absent: null, bytes: [0, 255], empty: [], time: 1800000000000, big: 2 ** 60, real: 0.5 },
    ...{ half: 2, changes: 1, isPlain: true },
  });
});

test("a lock holds within a thread and against another, and errors have SQLite's names", async () => {
  const codes = await withSqlite(`
    import { once } from "node:events";
    import { isMainThread, parentPort, Worker } from "node:worker_threads";
    function lock(file) {
      const db = connect(file);
      try {
        db.exec("pragma journal_mode = memory; begin exclusive");
        return { code: "locked", db };
      } catch ({ code }) {
        db.close();
        return { code };
      }
    }
    if (isMainThread) {
      const holder = lock("lock");
      const [here, [there]] = [lock("lock"), await once(new Worker(new URL(import.meta.url)), "message")];
      holder.db.close();
      console.log(JSON.stringify([holder.code, here.code, there, lock("lock").code, lock("text.db").code]));
    } else parentPort.postMessage(lock("lock").code);`);
  expect(codes).toEqual(["locked", "SQLITE_BUSY", "SQLITE_BUSY", "locked", "SQLITE_NOTADB"]);
});
