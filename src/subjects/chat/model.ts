import type { Resolved } from "../resolve/resolve.ts";
import type { Responder } from "../subject.ts";
import { chatResponder, plainMessages } from "./chat.ts";

export function modelResponder(resolved: Resolved<"model">): Responder {
  const { system } = resolved.spec;
  return chatResponder(resolved, {
    instructions: system,
    compose: (testCase, input) => plainMessages(system, testCase, input),
  });
}
