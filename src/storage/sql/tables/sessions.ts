import { randomBytes } from "node:crypto";
import type { Db } from "../schema.ts";
import { type Caller, hashSecret } from "./tokens.ts";

export const SESSION_SECONDS = 12 * 3600;

/**
 * Returns a secret that the dashboard accepts in place of the token, and the API does not. Like a token, it is stored
 * only as a hash.
 */
export async function startSession(db: Db, token: string): Promise<string> {
  const session = randomBytes(32).toString("base64url");
  await db.deleteFrom("sessions").where("expires_at", "<=", Date.now()).execute();
  await db
    .insertInto("sessions")
    .values({
      hash: hashSecret(session),
      token_hash: hashSecret(token),
      expires_at: Date.now() + SESSION_SECONDS * 1000,
    })
    .execute();
  return session;
}

/** This is asked at every request, so a session ends the moment that its token is revoked. */
export function findSession(db: Db, session: string): Promise<Caller | undefined> {
  return db
    .selectFrom("sessions")
    .innerJoin("tokens", "tokens.hash", "sessions.token_hash")
    .select(["name", "role"])
    .where("sessions.hash", "=", hashSecret(session))
    .where("expires_at", ">", Date.now())
    .where("revoked_at", "is", null)
    .$castTo<Caller>()
    .executeTakeFirst();
}

export async function endSession(db: Db, session: string): Promise<void> {
  await db.deleteFrom("sessions").where("hash", "=", hashSecret(session)).execute();
}
