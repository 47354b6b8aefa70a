import { z } from "zod";
import { addSpend, noSpend } from "../../src/core/model/spend.ts";
import { createGateway } from "../../src/gateway/index.ts";
import { scriptedGateway } from "../support/gateway.ts";
import { scopeAt } from "../support/grade.ts";

export const VERDICT = z.object({ reasoning: z.string(), score: z.number().min(0).max(10) });

export const user = (content) => [{ role: "user", content }];

/** A call that adds up what it is told. */
export function meteredCall(signal = new AbortController().signal) {
  const spend = noSpend();
  return { signal, spend, admit() {}, record: (more) => addSpend(spend, more) };
}

/** The real client, as one run would hold it. */
export function clientFor(env, { config = {}, concurrency = 8, cacheDir = undefined } = {}) {
  const gateway = createGateway({ config: scopeAt(".", config).config, concurrency, cacheDir, env });
  const call = meteredCall();
  return {
    gateway,
    call,
    chat: (text = "Hello", request = {}) => gateway.chat({ model: "m", messages: user(text), ...request }, call),
    ask: (text = "Grade it", question = {}) =>
      gateway.ask({ model: "m", messages: user(text), name: "verdict", schema: VERDICT, ...question }, call),
  };
}

/** The real client on a scripted server: `using link = connect(() => "Hi")`. */
export function connect(handler, options = {}) {
  const server = scriptedGateway(handler);
  return { ...server, ...clientFor(server.env, options) };
}

/** What a promise rejects with. */
export const errorOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error("Expected a failure")),
    (error) => error,
  );

export const times = (count, each) => Promise.all(Array.from({ length: count }, (_, index) => each(index)));
