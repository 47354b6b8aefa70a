import { ProofmarkError } from "../../core/errors.ts";
import type { Attachment, Case } from "../../core/model/case.ts";
import type { ToolDefinition } from "../../core/model/transcript.ts";
import { toJson } from "../../core/util/long-integers.ts";
import type { ChatMessage } from "../../gateway/gateway.ts";
import { contentWithFiles, rowVariables } from "../content.ts";
import type { ResolvedSubject } from "../resolve/resolve.ts";
import type { ConversationMessage, Responder } from "../subject.ts";
import { runToolLoop } from "./tool-loop.ts";
import { type ToolOutcome, toolScript, unwrapTool } from "./tool-script.ts";

const DEFAULT_MAX_STEPS = 10;

export interface TextMessage {
  role: "system" | "user" | "assistant";
  content: string;
}

/** A tool that Proofmark answers itself, instead of from a script. */
export interface BuiltInTool extends ToolDefinition {
  execute(args: Record<string, unknown>): ToolOutcome;
}

/** How one kind of subject shapes its chat. */
interface ChatOptions {
  instructions?: string;
  /** The messages that open a conversation whose user first says `input`. */
  compose(testCase: Case, input: string): TextMessage[];
  builtInTools?: BuiltInTool[];
}

/** What a model, a prompt and a skill have in common: a chat through the gateway, with scripted tools. */
export function chatResponder(
  resolved: ResolvedSubject<"model" | "prompt" | "skill">,
  options: ChatOptions,
): Responder {
  const { spec, setup, at } = resolved;
  const { model, params, max_steps: maxSteps = DEFAULT_MAX_STEPS } = spec;
  const scripted = spec.tools?.map(unwrapTool) ?? [];
  const { instructions, compose, builtInTools = [] } = options;
  if (model === undefined) {
    const remedy = { action: "set_subject_model" } as const;
    throw new ProofmarkError("invalid_value", `The ${spec.kind} subject names no model`, { at, remedy });
  }
  const offered = [...builtInTools, ...scripted].map(({ name, description, parameters }) => ({
    name,
    description,
    parameters,
  }));
  const repeated = offered.find(({ name }, index) => offered.findIndex((tool) => tool.name === name) < index);
  if (repeated) throw new ProofmarkError("duplicate_name", `Two tools are called "${repeated.name}"`, { at });
  const tools = offered.length > 0 ? offered : undefined;
  setup.gateway.requireRoute(model);
  const { tools: passedThrough } = { ...setup.config.models[model]?.params, ...params };
  const mayHaveOthers = passedThrough !== undefined || (spec.kind === "prompt" && resolved.alias);
  const knownTools = tools ?? (mayHaveOthers ? undefined : []);

  return {
    model,
    metered: true,
    describe: () => ({ instructions, tools }),
    firstTurnText(testCase) {
      toolScript(scripted, testCase);
      const texts = compose(testCase, testCase.input).map((message) => message.content);
      return (tools ? [...texts, toJson(tools)] : texts).join("\n");
    },
    open(testCase, { call }) {
      const script = toolScript(scripted, testCase);
      const history: ChatMessage[] = [];
      return async (messages) => {
        const { content } = messages.at(-1) as ConversationMessage;
        const newMessages: TextMessage[] =
          history.length > 0 ? [{ role: "user", content }] : compose(testCase, content);
        history.push(...(await attachFiles(newMessages, history.length > 0 ? [] : testCase.files)));
        return runToolLoop({
          question: testCase.noInput ? (newMessages.at(-1) as TextMessage).content : content,
          // A row without an input keeps its messages, since nothing else tells a judge or a reader what was asked.
          keepsMessages: tools !== undefined || testCase.noInput === true,
          knownTools,
          request: { model, messages: history, tools, params },
          maxSteps,
          chat: (request) => setup.gateway.chat(request, call),
          execute: (name, args) => builtInTools.find((tool) => tool.name === name)?.execute(args) ?? script(name, args),
        });
      };
    },
  };
}

/** The opening messages of a subject that has no template. The row's passages follow the system message. */
export function plainMessages(system: string | undefined, testCase: Case, input: string): TextMessage[] {
  const passages = (rowVariables(testCase, input).context ?? []) as string[];
  const content = [system, passages.length > 0 && `Context:\n\n${passages.join("\n\n")}`].filter(Boolean).join("\n\n");
  const question: TextMessage = { role: "user", content: input };
  return content === "" ? [question] : [{ role: "system", content }, question];
}

function attachFiles(messages: TextMessage[], files?: Attachment[]): Promise<ChatMessage[]> {
  const question = messages.findLast(({ role }) => role === "user");
  return Promise.all(
    messages.map(
      async (message): Promise<ChatMessage> =>
        message === question ? { role: "user", content: await contentWithFiles(message.content, files) } : message,
    ),
  );
}

export function modelResponder(resolved: ResolvedSubject<"model">): Responder {
  const { system } = resolved.spec;
  return chatResponder(resolved, {
    instructions: system,
    compose: (testCase, input) => plainMessages(system, testCase, input),
  });
}
