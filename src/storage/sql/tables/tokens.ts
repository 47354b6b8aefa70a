import { hash as cryptoHash, randomBytes } from "node:crypto";
import { ProofmarkError } from "../../../core/errors.ts";
import { quote } from "../../../core/util/text.ts";
import type { Db, Tables } from "../schema.ts";

export const ROLES = ["admin", "gate", "ingest", "read"] as const;
export type Role = (typeof ROLES)[number];

export interface Caller {
  name: string;
  role: Role;
}

/** A token is 256 random bits, so a fast hash protects it as well as a slow one would. */
export const hashSecret = (token: string): string => cryptoHash("sha256", token, "hex");

/** The token itself is returned once, and stored nowhere. */
export async function createToken(db: Db, name: string, role: Role): Promise<string> {
  if ((await listTokens(db)).some((each) => each.name === name && each.revoked_at === null)) {
    const hint = "Revoke it first, or choose another name.";
    throw new ProofmarkError("conflict", `There is a token called ${quote(name)} already`, { hint });
  }
  const token = `pm_${randomBytes(32).toString("base64url")}`;
  await db
    .insertInto("tokens")
    .values({ name, role, hash: hashSecret(token), created_at: Date.now() })
    .execute();
  return token;
}

export function listTokens(db: Db): Promise<Omit<Tables["tokens"], "hash">[]> {
  return db.selectFrom("tokens").select(["name", "role", "created_at", "revoked_at"]).orderBy("created_at").execute();
}

export async function revokeToken(db: Db, name: string): Promise<void> {
  const { numUpdatedRows } = await db
    .updateTable("tokens")
    .set({ revoked_at: Date.now() })
    .where("name", "=", name)
    .where("revoked_at", "is", null)
    .executeTakeFirstOrThrow();
  if (numUpdatedRows === 0n) throw new ProofmarkError("not_found", `No token in use is called ${quote(name)}`);
}

/** This is asked at every request, so a revocation holds at once on every server. */
export function findCaller(db: Db, token: string): Promise<Caller | undefined> {
  return db
    .selectFrom("tokens")
    .select(["name", "role"])
    .where("hash", "=", hashSecret(token))
    .where("revoked_at", "is", null)
    .$castTo<Caller>()
    .executeTakeFirst();
}
