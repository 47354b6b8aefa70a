import {
  type CallToolResult,
  Client,
  type ContentBlock,
  ProtocolError,
  ProtocolErrorCode,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  type Tool,
} from "@modelcontextprotocol/client";
import { type Location, messageOf, ProofmarkError } from "../../../core/errors.ts";
import { asText } from "../../../core/model/case.ts";
import { VERSION } from "../../../core/package.ts";
import { mapScalars } from "../../../core/util/long-integers.ts";
import { START_FAILURES } from "../../../core/util/run-command.ts";
import { systemCodeOf } from "../../../core/util/system-error.ts";
import { clip, quote } from "../../../core/util/text.ts";
import type { ToolOutcome } from "../tool-script.ts";
import { HttpTransport, type ServerEndpoint } from "./http.ts";
import { ProcessTransport, type ServerCommand } from "./stdio.ts";

/** How to reach a server, with every variable filled in. */
export interface Server {
  /** What messages call it. This holds no secret. */
  label: string;
  address: ServerCommand | ServerEndpoint;
  timeoutMs: number;
  at?: Location;
}

/** The statuses that say that the URL or the headers are wrong. */
const REFUSALS = [301, 302, 303, 307, 308, 401, 403, 404, 405];

/** One connection to a server, made when it is first needed. For a command, that is one process. */
export class McpSession {
  private client?: Promise<Client>;
  private transport?: ProcessTransport | HttpTransport;
  private readonly options: { timeout: number; signal?: AbortSignal };

  constructor(
    private readonly server: Server,
    signal?: AbortSignal,
  ) {
    this.options = { timeout: server.timeoutMs, signal };
  }

  /** The tools of every page of the server's list. */
  async listTools(): Promise<Tool[]> {
    const client = await this.connected();
    // Asked for tools that a server does not have, the SDK writes to our standard output.
    if (!client.getServerCapabilities()?.tools) return [];
    try {
      return (await client.listTools(undefined, this.options)).tools;
    } catch (error) {
      throw this.failure("did not list its tools", error);
    }
  }

  /** An error that the tool reports, or a refusal of the arguments, is the model's to deal with. Any other is thrown. */
  async callTool(tool: Tool, args: Record<string, unknown>): Promise<ToolOutcome> {
    const client = await this.connected();
    const exact = mapScalars(args, (value) => (typeof value === "bigint" ? JSON.rawJSON(String(value)) : value));
    // The SDK reports a result that breaks the output schema as invalid arguments, which would blame the model.
    const toolDefinition = { ...tool, outputSchema: undefined };
    try {
      const request = { name: tool.name, arguments: exact as typeof args };
      return outcomeOf(await client.callTool(request, { ...this.options, toolDefinition }));
    } catch (error) {
      if (error instanceof ProtocolError && error.code === ProtocolErrorCode.InvalidParams) {
        return { error: error.message };
      }
      throw this.failure(`failed in a call of ${quote(tool.name)}`, error);
    }
  }

  async close(): Promise<void> {
    await this.transport?.close();
  }

  private connected(): Promise<Client> {
    // Some older servers exit when they are probed for the newer protocol, so the older handshake is tried first.
    this.client ??= this.connect("legacy")
      .catch(async (error) => {
        if (!(error instanceof ProtocolError || (error instanceof SdkHttpError && error.status === 400))) throw error;
        await this.close();
        return this.connect("auto");
      })
      .catch((error) => {
        const isRefused =
          error instanceof SdkHttpError ? REFUSALS.includes(error.status) : systemCodeOf(error) in START_FAILURES;
        const what = "cmd" in this.server.address ? "did not start" : "could not be used";
        throw this.failure(what, error, isRefused ? "mcp_refused" : "mcp_failed");
      });
    return this.client;
  }

  private async connect(mode: "legacy" | "auto"): Promise<Client> {
    this.options.signal?.throwIfAborted();
    const { address } = this.server;
    const client = new Client({ name: "proofmark", version: VERSION }, { versionNegotiation: { mode } });
    this.transport = "cmd" in address ? new ProcessTransport(address) : new HttpTransport(address);
    await client.connect(this.transport, this.options);
    return client;
  }

  private failure(what: string, error: unknown, code: "mcp_failed" | "mcp_refused" = "mcp_failed"): unknown {
    const { signal } = this.options;
    if (signal?.aborted) return signal.reason;
    const { label, at } = this.server;
    const note = this.transport instanceof ProcessTransport ? this.transport.stderrNote : "";
    const cause = clip(this.causeOf(error), 500).replace(/\.$/, "");
    return new ProofmarkError(code, `The MCP server ${quote(label)} ${what}: ${cause}.${note}`, { at });
  }

  private causeOf(error: unknown): string {
    if (error instanceof SdkHttpError) return `it answered with status ${error.status}`;
    if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) {
      return `it gave no answer within ${this.server.timeoutMs / 1000} s`;
    }
    const fault = this.transport instanceof ProcessTransport ? this.transport.fault : undefined;
    return START_FAILURES[systemCodeOf(error)] ?? fault ?? messageOf(error);
  }
}

/** The content is what a server means a model to read. Structured content stands in where there is none. */
function outcomeOf({ content = [], structuredContent, isError }: CallToolResult): ToolOutcome {
  const text = content.map(textOfBlock).join("\n");
  const result = text === "" && structuredContent !== undefined ? structuredContent : text;
  return isError ? { error: asText(result) || "The tool failed." } : { result };
}

/** A tool's message to a model holds only text, so anything else is just named. */
function textOfBlock(block: ContentBlock): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "resource":
      return "text" in block.resource ? block.resource.text : `[file ${block.resource.uri}, not shown]`;
    case "resource_link":
      return `[${block.name}](${block.uri})`;
    default:
      return `[${block.mimeType}, not shown]`;
  }
}
