import { z } from "zod";
import { timeoutSchema } from "../../timeout.ts";
import { scriptSchema } from "../tool-script.ts";

const text = z.string().min(1);
const texts = z.record(z.string(), z.string());

const limits = {
  only: z.array(text).min(1).optional().describe("The tools that the model gets. Defaults to all."),
  overrides: z
    .record(z.string(), scriptSchema)
    .optional()
    .describe("Scripted results by tool name. The server never runs these tools."),
};

const address = z
  .strictObject({
    cmd: z
      .array(z.string(), "Write it as a list, like [node, server.js]")
      .min(1)
      .optional()
      .describe("The program and its arguments, which may hold environment variables. No shell is involved."),
    cwd: text.optional().describe("Where the command starts. Defaults to the folder of this file."),
    env: texts.optional().describe("The command's variables, which may refer to ours. It inherits no key."),
    url: text.optional().describe("A Streamable HTTP endpoint. May hold environment variables."),
    headers: texts.optional().describe("May hold environment variables."),
    timeout: timeoutSchema.describe("For the start, and for each call. Defaults to 1m."),
  })
  .refine(
    ({ cmd, cwd, env, url, headers }) => (cmd ? !url && !headers : url && !cwd && !env),
    "Give either cmd, with any env and cwd, or url, with any headers",
  );

/** An entry of `mcp_servers` in proofmark.yaml. Its limits hold for every Definition that names it. */
export const namedServerSchema = address.safeExtend(limits);

/** An entry of a subject's `tools` that stands for the tools of an MCP server. */
export const mcpEntrySchema = z.strictObject({
  mcp: z.union([text, address]).describe("An MCP server, or the name of one under mcp_servers in proofmark.yaml."),
  ...limits,
});

export type ServerSpec = z.output<typeof namedServerSchema>;
export type McpEntry = z.output<typeof mcpEntrySchema>;
