import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import { createBackup, restoreBackup } from "../../storage/sql/backup.ts";
import { type DatabaseOptions, openDatabase, SQLITE_FILE } from "../../storage/sql/open.ts";
import type { Register } from "../command.ts";
import { withStoreFlags } from "../store-flags.ts";

export const register: Register = (command, exit) => {
  withStoreFlags(command.command("create").description("write the whole database to one file, while the service runs"))
    .argument("<file>")
    .action(async (file: string, flags: DatabaseOptions) => {
      // Opening a misspelt folder would make an empty database, and its backup would look like a good one.
      if (!flags.database && !existsSync(join(flags.data, SQLITE_FILE))) {
        throw new ProofmarkError("cannot_start", `${flags.data} holds no database`, { hint: "Check --data." });
      }
      await using database = await openDatabase(flags);
      await createBackup(database, file).catch(unwritten);
      console.log(`Wrote ${file}.`);
      exit(0);
    });

  withStoreFlags(command.command("restore").description("fill an empty SQLite or PostgreSQL database from a backup"))
    .argument("<file>")
    .action(async (file: string, flags: DatabaseOptions) => {
      await using database = await openDatabase(flags);
      await restoreBackup(database, file).catch(unwritten);
      console.log(`Restored ${file}.`);
      exit(0);
    });
};

function unwritten(error: unknown): never {
  if (error instanceof ProofmarkError) throw error;
  throw new ProofmarkError("write_failed", `Nothing was written: ${messageOf(error)}`, {
    hint: "Fix that, and retry.",
  });
}
