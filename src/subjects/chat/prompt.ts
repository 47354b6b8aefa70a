import { locate } from "../../core/config/yaml.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { compileTemplate, renderGuard } from "../../core/sandbox/template.ts";
import { rowVariables } from "../content.ts";
import type { ResolvedSubject } from "../resolve/resolve.ts";
import type { Responder } from "../subject.ts";
import { chatResponder, plainMessages, type TextMessage } from "./chat.ts";

export async function promptResponder(resolved: ResolvedSubject<"prompt">): Promise<Responder> {
  const { spec, setup, at, alias } = resolved;
  if (alias) return chatResponder(resolved, { compose: (testCase, input) => plainMessages("", testCase, input) });
  if ((spec.messages === undefined) === (spec.template === undefined)) {
    const hint = "Give it one of ref, messages and template.";
    throw new ProofmarkError("invalid_value", "The prompt has no text, or two", { at, hint });
  }
  const written = spec.messages ?? [{ role: undefined, content: spec.template as string }];
  const guard = await renderGuard(setup.trusted, at);
  const parts = await Promise.all(
    written.map(async (message) => {
      const options = { trusted: setup.trusted, at: locate(message, "content") ?? at, guard };
      return { role: message.role, template: await compileTemplate(message.content, options) };
    }),
  );
  const last = parts.at(-1);
  const usesInput = parts.some(({ template }) => template.uses.includes("input"));
  const usesMessages = parts.some(({ template }) => template.uses.includes("messages"));
  const endsWithVars = last?.template.uses.some((name) => name !== "context") ?? false;
  // If the prompt does not include the row's question, the question follows it as a user message.
  const includesQuestion = usesInput || (last?.role === "user" && endsWithVars);
  const responder = await chatResponder(resolved, {
    instructions: written.map((message) => message.content).join("\n\n"),
    composesMessages: usesMessages,
    compose(testCase, input) {
      const variables = rowVariables(testCase, input);
      // A row's own variable of that name holds only what came before the question.
      const isInMessages = usesMessages && testCase.messages !== undefined && !("messages" in testCase.vars);
      const appendsQuestion = !includesQuestion && !isInMessages && input !== "";
      const messages = guard(() =>
        parts.map(
          ({ role = appendsQuestion ? "system" : "user", template }): TextMessage => ({
            role,
            content: template.render(variables),
          }),
        ),
      );
      const hasQuestion = !appendsQuestion && messages.some(({ role }) => role === "user");
      return hasQuestion ? messages : [...messages, { role: "user", content: input }];
    },
  });
  return { ...responder, allowsRowsWithoutInput: !usesInput && endsWithVars && (last?.role ?? "user") === "user" };
}
