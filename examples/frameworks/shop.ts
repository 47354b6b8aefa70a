// What the three agents share: a model's address, their instructions and one tool.
import { env } from "node:process";
import { z } from "zod";

export const baseURL = env.OPENAI_BASE_URL ?? "http://127.0.0.1:8080/v1";
export const apiKey = env.OPENAI_API_KEY ?? "none";

export const instructions = "You are a shop's assistant. Look an order up before you say where it is.";

export const description = "Gives the status of an order.";
export const order = z.object({ id: z.string() });

export function lookUpOrder({ id }: z.infer<typeof order>): string {
  return id === "A-17" ? "It has shipped." : "There is no such order.";
}
