import { requireTrust } from "../../core/config/scope.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { type Case, type GivenMessage, textOf } from "../../core/model/case.ts";
import type { ToolDefinition } from "../../core/model/transcript.ts";
import { toJson } from "../../core/util/long-integers.ts";
import type { ChatMessage } from "../../gateway/gateway.ts";
import { rowVariables } from "../content.ts";
import { mediaIn } from "../given-messages.ts";
import type { ResolvedSubject } from "../resolve/resolve.ts";
import type { Responder, SubjectSession, SubjectSetup } from "../subject.ts";
import type { ServerTools } from "./mcp/server-tools.ts";
import { joinMessages, toChatMessages } from "./opening.ts";
import { runToolLoop } from "./tool-loop.ts";
import { type ScriptedTool, type ToolOutcome, toolScript, unwrapTool } from "./tool-script.ts";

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
  /** True if `compose` writes out the row's conversation so far, which is then not sent as messages too. */
  composesMessages?: boolean;
  builtInTools?: BuiltInTool[];
}

/** What a model, a prompt and a skill have in common: a chat through the gateway, with tools. */
export async function chatResponder(
  resolved: ResolvedSubject<"model" | "prompt" | "skill">,
  options: ChatOptions,
): Promise<Responder> {
  const { spec, setup, at } = resolved;
  const { model, params, max_steps: maxSteps = DEFAULT_MAX_STEPS } = spec;
  const { instructions, compose, builtInTools = [] } = options;
  if (model === undefined) {
    const remedy = { action: "set_subject_model" } as const;
    throw new ProofmarkError("invalid_value", `The ${spec.kind} subject names no model`, { at, remedy });
  }
  setup.gateway.requireRoute(model);
  const { declaredTools, servers } = await loadTools(resolved);
  const subjectTools = [...builtInTools, ...declaredTools].map(({ name, description, parameters }) => ({
    name,
    description,
    parameters,
  }));
  const repeated = subjectTools.find(({ name }, index) => subjectTools.findIndex((tool) => tool.name === name) < index);
  if (repeated) {
    const hint = servers && "Leave one out, as with only beside mcp.";
    throw new ProofmarkError("duplicate_name", `Two tools are called "${repeated.name}"`, { at, hint });
  }
  const tools = subjectTools.length > 0 ? subjectTools : undefined;
  const { tools: toolsInParams } = { ...setup.config.models[model]?.params, ...params };
  const gatewayMayAddTools = toolsInParams !== undefined || (spec.kind === "prompt" && resolved.alias);
  const knownTools = tools ?? (gatewayMayAddTools ? undefined : []);
  const openingOf = (testCase: Case, input: string): GivenMessage[] => {
    const composed = compose(testCase, input);
    return testCase.messages && !options.composesMessages ? joinMessages(composed, testCase.messages) : composed;
  };
  const toolsOnlyInRow = ({ tools = [] }: Case): ToolDefinition[] =>
    tools.filter(({ name }) => !subjectTools.some((tool) => tool.name === name));

  return {
    model,
    metered: true,
    content: servers?.content,
    describe: () => ({ instructions, tools }),
    firstTurnText(testCase) {
      servers?.validateCase(testCase);
      const rowTools = toolsOnlyInRow(testCase);
      toolScript([...declaredTools, ...rowTools], testCase);
      if (testCase.messages) refuseLinkedMedia(testCase, setup);
      const texts = openingOf(testCase, testCase.input).map(textOf);
      return (tools || rowTools.length > 0 ? [...texts, toJson([...subjectTools, ...rowTools])] : texts).join("\n");
    },
    open(testCase, { call }) {
      const rowTools = toolsOnlyInRow(testCase);
      const allTools = rowTools.length > 0 ? [...subjectTools, ...rowTools] : tools;
      const script = toolScript([...declaredTools, ...rowTools], testCase);
      const history: ChatMessage[] = [];
      const serverSessions = servers?.open(call.signal);
      const answer: SubjectSession = async (messages) => {
        const content = textOf(messages.findLast(({ role }) => role === "user") as GivenMessage);
        const isFirst = history.length === 0;
        const newMessages: GivenMessage[] = isFirst ? openingOf(testCase, content) : [{ role: "user", content }];
        history.push(...(await toChatMessages(newMessages, isFirst ? testCase.files : undefined)));
        return runToolLoop({
          question: testCase.noInput ? textOf(newMessages.at(-1) as GivenMessage) : content,
          // A row without an input keeps its messages, since nothing else tells a judge or a reader what was asked.
          keepsMessages: allTools !== undefined || testCase.noInput === true,
          knownTools: allTools ?? knownTools,
          // With no result to give, a call of the row's own tool is the answer, as it is in a fine-tuning file.
          finalTools: testCase.toolResults === undefined && !testCase.turns && !testCase.user ? rowTools : [],
          request: { model, messages: history, tools: allTools, params },
          maxSteps,
          chat: (request) => setup.gateway.chat(request, call),
          execute: (name, args) =>
            builtInTools.find((tool) => tool.name === name)?.execute(args) ??
            script(name, args) ??
            serverSessions?.call(name, args) ?? { result: "ok" },
        });
      };
      answer.close = serverSessions?.close;
      return answer;
    },
  };
}

/** The subject's scripted tools, and then those of its MCP servers. */
async function loadTools({
  spec,
  setup,
  toolScope,
  at,
}: ResolvedSubject<"model" | "prompt" | "skill">): Promise<{ declaredTools: ScriptedTool[]; servers?: ServerTools }> {
  const { tools = [] } = spec;
  const scripted = tools.flatMap((tool) => ("mcp" in tool ? [] : unwrapTool(tool)));
  const entries = tools.filter((tool) => "mcp" in tool);
  if (entries.length === 0) return { declaredTools: scripted };
  const { loadServerTools } = await import("./mcp/server-tools.ts");
  const servers = await loadServerTools(entries, { scope: toolScope, scripted, signal: setup.signal, at });
  return { declaredTools: [...scripted, ...servers.tools], servers };
}

/** The opening messages of a subject that has no template. The row's passages follow the system message. */
export function plainMessages(system: string | undefined, testCase: Case, input: string): TextMessage[] {
  const passages = (rowVariables(testCase, input).context ?? []) as string[];
  const content = [system, passages.length > 0 && `Context:\n\n${passages.join("\n\n")}`].filter(Boolean).join("\n\n");
  const question: TextMessage = { role: "user", content: input };
  return content === "" ? [question] : [{ role: "system", content }, question];
}

/** The model's server would fetch such a URL, and an uploaded Definition may choose none. */
function refuseLinkedMedia({ messages, at }: Case, setup: SubjectSetup): void {
  if (/"(?!data:)[a-z][\w+.-]*:\//i.test(toJson(mediaIn(messages)))) requireTrust(setup, "choose a URL", at);
}

export function modelResponder(resolved: ResolvedSubject<"model">): Promise<Responder> {
  const { system } = resolved.spec;
  return chatResponder(resolved, {
    instructions: system,
    compose: (testCase, input) => plainMessages(system, testCase, input),
  });
}
