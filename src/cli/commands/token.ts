import { InvalidArgumentError, Option } from "commander";
import { type DatabaseOptions, openDatabase } from "../../storage/sql/open.ts";
import { createToken, listTokens, ROLES, type Role, revokeToken } from "../../storage/sql/tables/tokens.ts";
import type { Register } from "../command.ts";
import { withStoreFlags } from "../store-flags.ts";

export const register: Register = (command, exit) => {
  withStoreFlags(command.command("create").description("print a new token; it cannot be shown again"))
    .argument("<name>", "who or what will use it", plainName)
    .addOption(new Option("--role <role>").choices(ROLES).makeOptionMandatory())
    .action(async (name: string, flags: DatabaseOptions & { role: Role }) => {
      await using database = await openDatabase(flags);
      console.log(await createToken(database.db, name, flags.role));
      exit(0);
    });

  withStoreFlags(command.command("list").description("list each token's name, role and dates")).action(
    async (flags: DatabaseOptions) => {
      await using database = await openDatabase(flags);
      const day = (time: number): string => new Date(time).toISOString().slice(0, 10);
      for (const { name, role, created_at, revoked_at } of await listTokens(database.db)) {
        console.log(`${name}\t${role}\tcreated ${day(created_at)}${revoked_at ? `\trevoked ${day(revoked_at)}` : ""}`);
      }
      exit(0);
    },
  );

  withStoreFlags(command.command("revoke").description("refuse a token from now on"))
    .argument("<name>")
    .action(async (name: string, flags: DatabaseOptions) => {
      await using database = await openDatabase(flags);
      await revokeToken(database.db, name);
      console.log(`Revoked ${name}.`);
      exit(0);
    });
};

function plainName(text: string): string {
  if (/^\P{C}{1,100}$/u.test(text)) return text;
  throw new InvalidArgumentError("Use one line of at most 100 characters.");
}
