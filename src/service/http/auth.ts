import type { Context } from "hono";
import { promptly } from "../../storage/sql/drivers/outage.ts";
import type { Db } from "../../storage/sql/schema.ts";
import { type Caller, findCaller } from "../../storage/sql/tables/tokens.ts";

/** The holder of the request's bearer token, unless it has none, or one that is unknown or revoked. */
export async function findBearer(c: Context, db: Db): Promise<Caller | undefined> {
  const token = /^Bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
  return token === undefined ? undefined : promptly(findCaller(db, token));
}
