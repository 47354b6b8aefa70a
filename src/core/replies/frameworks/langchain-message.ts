import { isRecord } from "../../config/validate.ts";
import { valueAt } from "../../util/collections.ts";

/** Whether this is a LangChain message: the object itself, or its JSON as `toJSON`, `toDict` or LangGraph's server writes it. */
export function isLangChainMessage(message: unknown): boolean {
  if (!isRecord(message)) return false;
  if (message.lc === 1) return valueAt(message.id, 1) === "messages";
  const fields = isRecord(message.data) ? message.data : message;
  if (!("content" in fields)) return false;
  return "additional_kwargs" in fields ? "type" in message || "lc_kwargs" in message : isTurn(message);
}

function isTurn({ type, role }: Record<string, unknown>): boolean {
  return role === undefined && (type === "human" || type === "ai");
}
