import { hash as cryptoHash } from "node:crypto";
import { ProofmarkError } from "../../../core/errors.ts";
import { quote } from "../../../core/util/text.ts";
import type { Db } from "../schema.ts";

/** A file is stored under its hash, so that the versions of an evaluation share the files that did not change. */
export async function putFile(db: Db, evaluation: string, content: Uint8Array): Promise<string> {
  const hash = cryptoHash("sha256", content, "hex");
  await db
    .insertInto("files")
    .values({ evaluation, hash, content })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return hash;
}

export async function getFile(db: Db, evaluation: string, hash: string): Promise<Blob> {
  const { content } = await db
    .selectFrom("files")
    .select("content")
    .where("evaluation", "=", evaluation)
    .where("hash", "=", hash)
    .executeTakeFirstOrThrow(
      () => new ProofmarkError("not_found", `${quote(evaluation)} has been deleted`, { hint: "" }),
    );
  return new Blob([content as Uint8Array<ArrayBuffer>]);
}
