import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { connect } from "#sqlite";
import { isRecord } from "../core/config/validate.ts";
import { driverCode, type SqliteConnection } from "../core/sqlite/connection.ts";
import { hideFromGit } from "../core/util/hide-from-git.ts";
import { parseExactly, toJson } from "../core/util/long-integers.ts";
import { redact } from "../core/util/redact.ts";

/**
 * The name holds the version of the format, so a release with another format finds nothing rather than something wrong.
 */
const FILE = "answers-v3.sqlite";
/**
 * An earlier release's cache. It does not record which model gave an answer, so it is useless, and it is deleted
 * because it quotes what was judged.
 */
const EARLIER_FILE = "answers-v2.sqlite";

/** Not every gateway tells when an alias moves to another model, so no answer is used for longer than this. */
export const MAX_AGE_MS = 7 * 86_400_000;

/** The model that a reply last named for a judge, and when. */
export interface SeenModel {
  model: string;
  seenAt: number;
}

/**
 * Judges' answers, by the hash of the request. A `judge` identifies a model's name at one gateway.
 * Processes share the file, and a killed one leaves it whole. Any error counts as a cache miss.
 */
export class AnswerCache {
  private database?: SqliteConnection;

  constructor(private readonly folder: string) {}

  get exists(): boolean {
    return this.database !== undefined || existsSync(join(this.folder, FILE));
  }

  read(key: string): Record<string, unknown> | undefined {
    const now = Date.now();
    const fresh = "SELECT entry FROM answers WHERE key = ? AND written_at BETWEEN ? AND ?";
    const entry: unknown = this.use((database) => {
      const [row] = database.all<{ entry: string }>(fresh, [key, now - MAX_AGE_MS, now]);
      return row && parseExactly(row.entry);
    });
    return isRecord(entry) ? entry : undefined;
  }

  write(judge: string, key: string, entry: object): void {
    const text = toJson(entry);
    // Masking would change the answer, so one that quotes a secret is not kept at all.
    if (redact(text) !== text) return;
    this.use((database) =>
      database.run("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?)", [key, judge, text, Date.now()]),
    );
  }

  lastSeenModel(judge: string): SeenModel | undefined {
    const query = "SELECT model, seen_at AS seenAt FROM judges WHERE judge = ?";
    return this.use((database) => database.all<SeenModel>(query, [judge])[0]);
  }

  /**
   * Notes the model that now answers as `judge`. If that was another model before, the judge's cached answers are
   * deleted.
   */
  saveSeenModel(judge: string, model: string): void {
    const moved = "DELETE FROM answers WHERE judge = (SELECT judge FROM judges WHERE judge = ? AND model != ?)";
    this.use((database) => {
      database.run(moved, [judge, model]);
      database.run("INSERT OR REPLACE INTO judges VALUES (?, ?, ?)", [judge, model, Date.now()]);
    });
  }

  deleteAnswersOf(judge: string): void {
    this.use((database) => database.run("DELETE FROM answers WHERE judge = ?", [judge]));
  }

  /** Deletes some of the answers that were written before `time`. It returns false if there were none. */
  deleteSome(time: number): boolean {
    this.deleteFile(EARLIER_FILE);
    if (!this.exists) return false;
    const some = "SELECT key FROM answers WHERE written_at < ? LIMIT 1000";
    return Boolean(this.use((database) => database.run(`DELETE FROM answers WHERE key IN (${some})`, [time]).changes));
  }

  [Symbol.dispose](): void {
    this.database?.close();
  }

  private use<T>(action: (database: SqliteConnection) => T): T | undefined {
    try {
      if (!this.database) {
        this.database = this.open();
        this.deleteSome(Date.now() - MAX_AGE_MS);
      }
      return action(this.database);
    } catch (error) {
      if (/^SQLITE_(NOTADB|CORRUPT)/.test(driverCode(error))) {
        this.database = undefined;
        this.deleteFile(FILE);
      }
      return undefined;
    }
  }

  private open(): SqliteConnection {
    mkdirSync(this.folder, { recursive: true });
    hideFromGit(this.folder);
    const database = connect(join(this.folder, FILE));
    // Writes are not synced to disk, because a power cut can at worst lose the cache.
    database.exec(
      "PRAGMA busy_timeout = 200; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; PRAGMA journal_mode = WAL",
    );
    database.exec(`
      CREATE TABLE IF NOT EXISTS answers (
        key TEXT PRIMARY KEY, judge TEXT NOT NULL, entry TEXT NOT NULL, written_at INTEGER NOT NULL
      ) WITHOUT ROWID;
      CREATE INDEX IF NOT EXISTS answers_by_age ON answers (written_at);
      CREATE TABLE IF NOT EXISTS judges (judge TEXT PRIMARY KEY, model TEXT NOT NULL, seen_at INTEGER NOT NULL)`);
    return database;
  }

  private deleteFile(name: string): void {
    try {
      for (const suffix of ["", "-wal", "-shm"]) rmSync(join(this.folder, name + suffix), { force: true });
    } catch {
      // A folder that is read-only stays as it is.
    }
  }
}
