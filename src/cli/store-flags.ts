import { join } from "node:path";
import { type Command, Option } from "commander";
import { ProofmarkError } from "../core/errors.ts";

/** Where the service keeps its data. */
export function withStoreFlags(command: Command): Command {
  return command
    .addOption(
      new Option("--data <dir>", "the folder of the SQLite database and the judge cache")
        .env("PROOFMARK_DATA")
        .default(join(".proofmark", "service")),
    )
    .addOption(
      new Option("--database <url>", "a postgres:// URL, to use in place of SQLite")
        .env("PROOFMARK_DATABASE_URL")
        .argParser(postgresUrl),
    );
}

/** This throws an error of our own, because Commander's would print the URL with its password. */
function postgresUrl(text: string): string {
  if (/^postgres(ql)?:\/\//.test(text)) return text;
  throw new ProofmarkError("invalid_flag", "--database must begin with postgres://", {
    hint: "For SQLite, use --data.",
  });
}
