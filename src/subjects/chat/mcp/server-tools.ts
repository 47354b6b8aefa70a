import { resolve } from "node:path";
import type { Tool } from "@modelcontextprotocol/client";
import { operatorScope, type Scope } from "../../../core/config/scope.ts";
import { validate } from "../../../core/config/validate.ts";
import { locate } from "../../../core/config/yaml.ts";
import { type Location, ProofmarkError } from "../../../core/errors.ts";
import type { Case } from "../../../core/model/case.ts";
import type { ToolDefinition } from "../../../core/model/transcript.ts";
import { fieldsOf } from "../../../core/util/collections.ts";
import { nearMiss, suggest } from "../../../core/util/suggest.ts";
import { quote } from "../../../core/util/text.ts";
import { toTools } from "../../../datasets/messages.ts";
import { fillFromEnvironment, maskSecrets } from "../../resolve/secrets.ts";
import { timeoutInMs } from "../../timeout.ts";
import { offeredName, rulesOfRow, rulesOfTool, type ScriptedTool, type ToolOutcome } from "../tool-script.ts";
import { McpSession, type Server } from "./session.ts";
import { type McpEntry, namedServerSchema, type ServerSpec } from "./spec.ts";

/** The tools that a subject's MCP servers give it. */
export interface ServerTools {
  /** Each has its script, if it is overridden. */
  tools: ScriptedTool[];
  /** What the subject's hash covers of the servers. */
  content: unknown;
  /** Throws for a row whose scripted results would be overlooked. */
  validateCase(testCase: Case): void;
  /** Each run of a case has sessions of its own, so that what one leaves in a server's memory cannot decide another. */
  open(signal: AbortSignal): {
    /** Gives `undefined` for a tool that no server may run. */
    call(name: string, args: Record<string, unknown>): Promise<ToolOutcome> | undefined;
    close(): Promise<unknown>;
  };
}

interface ListedTool {
  server: Server;
  listed: Tool;
  offered: ScriptedTool;
  isOverridden: boolean;
}

interface Context {
  /** The scope of the place that lists the tools. */
  scope: Scope;
  /** The subject's other tools, which are scripted. */
  scripted: ToolDefinition[];
  signal?: AbortSignal;
  at?: Location;
}

/** Asks each server for its tools, and calls none of them. */
export async function loadServerTools(entries: McpEntry[], context: Context): Promise<ServerTools> {
  const found = entries.map((entry) => ({ entry, ...findServer(entry, context.scope, locate(entry) ?? context.at) }));
  const all: ListedTool[] = [];
  for (const { entry, spec, server } of found) all.push(...(await listTools(server, [spec, entry], context.signal)));
  const real = new Map(all.filter(({ isOverridden }) => !isOverridden).map((tool) => [tool.offered.name, tool]));
  for (const tool of context.scripted) refuseStrayOverride(tool, [...real.keys()], context.at);
  for (const entry of entries) refuseOverrideElsewhere(entry, real, locate(entry) ?? context.at);
  const tools = all.map(({ offered }) => offered);
  return {
    tools,
    content: [found.map(({ spec }) => spec), tools],
    validateCase(testCase) {
      refuseStrayResults(testCase);
      refuseRealRowTool(testCase, real, [...context.scripted, ...tools]);
    },
    open(signal) {
      const sessions = new Map(found.map(({ server }) => [server, new McpSession(server, signal)]));
      return {
        call(name, args) {
          const tool = real.get(name);
          return tool && sessions.get(tool.server)?.callTool(tool.listed, args);
        },
        close: () => Promise.all(sessions.values().map((session) => session.close())),
      };
    },
  };
}

function findServer({ mcp }: McpEntry, scope: Scope, at?: Location): { spec: ServerSpec; server: Server } {
  if (typeof mcp !== "string") {
    if (scope.trusted) return { spec: mcp, server: toServer(mcp, scope, at) };
    const hint = "Name a server that the operator has under mcp_servers in proofmark.yaml.";
    throw new ProofmarkError("not_allowed", "This Definition may not give an MCP server's command or URL", {
      at,
      hint,
    });
  }
  const named = scope.config.mcp_servers;
  if (!Object.hasOwn(named, mcp)) {
    const names = Object.keys(named);
    const hint = names.length > 0 ? suggest(mcp, names) : "Declare it there under mcp_servers, or give its cmd or url.";
    throw new ProofmarkError("invalid_value", `proofmark.yaml has no MCP server ${quote(mcp)}`, { at, hint });
  }
  const place = locate(named, mcp);
  const spec = validate(namedServerSchema, named[mcp], { label: `the MCP server ${quote(mcp)}`, at: place });
  return { spec, server: { ...toServer(spec, operatorScope(scope), place), label: mcp, at } };
}

function toServer({ cmd, cwd = ".", env, url = "", headers, timeout = "1m" }: ServerSpec, scope: Scope, at?: Location) {
  const fill = (text: string): string => fillFromEnvironment(text, at);
  const fillValues = (written: Record<string, string> = {}): Record<string, string> => {
    const filled = Object.entries(written).map(([name, value]): [string, string] => [name, fill(value)]);
    maskSecrets(filled);
    return Object.fromEntries(filled);
  };
  const server = (label: string, address: Server["address"]): Server => ({
    label,
    address,
    timeoutMs: timeoutInMs(timeout),
    at,
  });
  if (cmd) {
    const folder = resolve(scope.files.directory ?? ".", cwd);
    return server(cmd[0] ?? "", { cmd: cmd.map(fill), cwd: folder, env: fillValues(env) });
  }
  const target = URL.parse(fill(url));
  if (!target || !/^https?:$/.test(target.protocol) || target.username || target.password) {
    const hint = "Start it with http:// or https://, and put any credentials into headers.";
    throw new ProofmarkError("invalid_value", "The MCP server's url cannot be used", { at, hint });
  }
  maskSecrets(target.searchParams);
  return server(target.host, { url: target, headers: fillValues(headers) });
}

/** `limits` are the operator's and then the Definition's, which can add to them and never lift one. */
async function listTools(
  server: Server,
  limits: Pick<McpEntry, "only" | "overrides">[],
  signal?: AbortSignal,
): Promise<ListedTool[]> {
  const { label, at } = server;
  const session = new McpSession(server, signal);
  let tools = await session.listTools().finally(() => session.close());
  if (tools.length === 0)
    throw new ProofmarkError("mcp_refused", `The MCP server ${quote(label)} has no tools`, { at });
  const scripts = new Map<string, ScriptedTool["results"]>();
  for (const { only, overrides = {} } of limits) {
    const names = tools.map(({ name }) => offeredName(name));
    const unknown = [...(only ?? []), ...Object.keys(overrides)].find((name) => !names.includes(offeredName(name)));
    if (unknown !== undefined) {
      const reason = `The MCP server ${quote(label)} offers no tool ${quote(unknown)}`;
      throw new ProofmarkError("invalid_value", reason, { at, hint: suggest(unknown, names) });
    }
    for (const [written, script] of Object.entries(overrides)) {
      const name = offeredName(written);
      scripts.set(name, [...rulesOfTool({ name, ...script }), ...(scripts.get(name) ?? [])]);
    }
    if (only) tools = tools.filter(({ name }) => only.map(offeredName).includes(offeredName(name)));
  }
  return tools.map((listed) => {
    const name = offeredName(listed.name);
    const offered = {
      name,
      description: listed.description,
      parameters: listed.inputSchema,
      results: scripts.get(name),
    };
    return { server, listed, offered, isOverridden: scripts.has(name) };
  });
}

/** A scripted tool beside a server overrides nothing. If it was meant to and is misspelt, the real tool would run. */
function refuseStrayOverride({ name, parameters }: ToolDefinition, realNames: string[], at?: Location): void {
  const resembled = nearMiss(offeredName(name), realNames);
  if (resembled === undefined && parameters !== undefined) return;
  const [fault, mend] =
    resembled === undefined
      ? ["has no parameters, so it may be meant as an override", "give it parameters"]
      : [`is named like the MCP server's ${quote(resembled)}`, "rename it"];
  const hint = `Put an override under overrides, beside mcp. If this is another tool, ${mend}.`;
  throw new ProofmarkError("invalid_value", `The scripted tool ${quote(name)} ${fault}`, { at, hint });
}

/** An entry's `only` can leave out a tool that it overrides, while another entry gives the real one. */
function refuseOverrideElsewhere({ overrides = {} }: McpEntry, real: Map<string, ListedTool>, at?: Location): void {
  const name = Object.keys(overrides).find((each) => real.has(offeredName(each)));
  if (name === undefined) return;
  const reason = `The tool ${quote(name)} is overridden in one entry, and would really run through another`;
  throw new ProofmarkError("invalid_value", reason, { at, hint: "Move the override to the entry that offers it." });
}

/** A row's own tool executes nothing, but under a real tool's name the server would answer its calls. */
function refuseRealRowTool(testCase: Case, real: Map<string, ListedTool>, declared: ScriptedTool[]): void {
  const own = testCase.tools ?? toTools(testCase.vars.tools) ?? [];
  const clashing = own.map(({ name }) => offeredName(name)).filter((name) => real.has(name));
  if (clashing.length === 0) return;
  const rules = rulesOfRow(testCase, [...declared, ...own]);
  const name = clashing.find((each) => !rules.some((rule) => rule.name === each));
  if (name === undefined) return;
  const reason = `The row's tool ${quote(name)} is also the MCP server's, which would really run it`;
  const hint =
    "Script it in the row's tool_results, or under overrides. To let it run, leave it out of the row's tools.";
  throw new ProofmarkError("duplicate_name", reason, { at: testCase.at, hint });
}

/** A file's unknown columns are variables, so a misspelt or misplaced `tool_results` would let the real tools run. */
function refuseStrayResults({ vars, at }: Case): void {
  const column =
    Object.keys(vars).find((name) => nearMiss(name, ["tool_results", "overrides"])) ??
    Object.keys(vars).find((name) => "tool_results" in fieldsOf(vars[name]));
  if (column === undefined) return;
  const hint = 'A row does that in "tool_results", beside its input. If this is something else, rename it.';
  throw new ProofmarkError("unknown_key", `The column ${quote(column)} scripts no tool of an MCP server`, { at, hint });
}
