import type { Context, MiddlewareHandler } from "hono";
import { ProofmarkError } from "../../core/errors.ts";
import { withQueryTimeout } from "../../storage/sql/drivers/outage.ts";
import type { Db } from "../../storage/sql/schema.ts";
import { type Caller, findCaller, type Role } from "../../storage/sql/tables/tokens.ts";
import type { Service } from "../service.ts";

/** What middleware puts on a request. `caller` is set once `requireToken` has passed it. */
export interface ApiEnv {
  Variables: { service: Service; caller: Caller };
}

/** For the role that a route asks for, the roles that may use it. */
const ALLOWED_ROLES: Record<Role, Role[]> = {
  admin: ["admin"],
  gate: ["gate", "admin"],
  ingest: ["ingest", "admin"],
  read: ["read", "gate", "admin"],
};

/** Refuses a request unless its bearer token is valid and has the rights of `role`. Without a role, any token will do. */
export function requireToken(role?: Role): MiddlewareHandler<ApiEnv> {
  return async (c, next) => {
    const caller = await findBearer(c, c.var.service.db);
    if (!caller) {
      throw new ProofmarkError(
        "unauthorized",
        bearerToken(c) ? "The token is unknown or revoked" : "There is no token",
      );
    }
    c.set("caller", caller);
    if (role && !ALLOWED_ROLES[role].includes(caller.role)) {
      const hint = `Use a token with the role ${ALLOWED_ROLES[role].join(" or ")}.`;
      throw new ProofmarkError("forbidden", `A token with the role ${caller.role} may not do this`, { hint });
    }
    await next();
  };
}

/** The holder of the request's bearer token, unless it has none, or one that is unknown or revoked. */
export async function findBearer(c: Context, db: Db): Promise<Caller | undefined> {
  const token = bearerToken(c);
  return token === undefined ? undefined : withQueryTimeout(findCaller(db, token));
}

function bearerToken(c: Context): string | undefined {
  return /^Bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
}
