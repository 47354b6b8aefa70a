// A list of tools can replace another, beside a ref or in a draft. That must not make a guarded tool run.

import { ProofmarkError } from "../../../core/errors.ts";
import { deepEqual } from "../../../core/util/collections.ts";
import { quote } from "../../../core/util/text.ts";
import type { McpEntry } from "./spec.ts";

const isServer = (tool: object): tool is McpEntry => "mcp" in tool;

const entriesFor = ({ mcp }: McpEntry, tools: object[]): McpEntry[] =>
  tools.filter(isServer).filter((entry) => deepEqual(entry.mcp, mcp));

/** Gives each server in `tools` the overrides that the replaced list has for it, under its own. */
export function keepOverrides<Tool extends object>(tools: Tool[], replaced: object[] = []): Tool[] {
  return tools.map((tool) => {
    if (!isServer(tool)) return tool;
    const kept = entriesFor(tool, replaced).flatMap(({ overrides = {} }) => Object.entries(overrides));
    return kept.length === 0 ? tool : { ...tool, overrides: { ...Object.fromEntries(kept), ...tool.overrides } };
  });
}

/** Whoever may send a draft may not change the Definition, so a draft gets no real tool that the published one lacks. */
export function limitToPublished<Tool extends object>(tools: Tool[], published: object[] = []): Tool[] {
  return keepOverrides(tools, published).map((tool) => {
    if (!isServer(tool)) return tool;
    const entries = entriesFor(tool, published);
    if (entries.some(({ only }) => !only)) return tool;
    const allowed = entries.flatMap(({ only = [] }) => only);
    const only = tool.only ?? allowed;
    const added = only.find((name) => !allowed.includes(name));
    if (entries.length > 0 && added === undefined) return { ...tool, only };
    const what = entries.length > 0 ? `the MCP tool ${quote(String(added))}` : "an MCP server";
    throw new ProofmarkError("not_allowed", `The draft has ${what} that the published subject does not have`, {
      hint: "Add it to the tools of the Definition's subject, with any overrides.",
    });
  });
}
