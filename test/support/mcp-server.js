// A shop's MCP server on the official SDK. Started as a program, it serves standard input and output.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { ProtocolError, Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const text = (value) => ({ content: [{ type: "text", text: String(value) }] });

/** `note` is told each tool that really runs. */
export function shopServer(note) {
  let count = 0;
  const tools = {
    lookup: ({ id }) => {
      if (id === undefined) throw new ProtocolError(-32602, "id is required");
      return id === "NK-1" ? text("shipped") : { ...text("No such order."), isError: true };
    },
    refund: () => text("really refunded"),
    "stock.count": () => text(++count),
    structured: () => ({ content: [], structuredContent: { left: 3 } }),
    media: () => ({
      content: [
        { type: "image", data: "AAAA", mimeType: "image/png" },
        { type: "resource", resource: { uri: "shop://faq", text: "30 days" } },
        { type: "resource_link", name: "label", uri: "shop://label" },
      ],
    }),
    environment: () => text(JSON.stringify(process.env)),
    broken: () => Promise.reject(new Error("the database is down")),
    hang: () => new Promise(() => {}),
    crash: () => process.stderr.write(`lost ${process.env.SHOP_TOKEN}`, () => process.exit(7)) && new Promise(() => {}),
  };
  const listed = Object.keys(tools).map((name) => ({
    name,
    description: `The shop's ${name}.`,
    inputSchema: { type: "object", properties: { id: { type: "string" } } },
  }));
  const server = new Server({ name: "shop", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", ({ params }) => {
    const start = Number(params?.cursor ?? 0);
    return { tools: listed.slice(start, start + 4), ...(start + 4 < listed.length && { nextCursor: `${start + 4}` }) };
  });
  server.setRequestHandler("tools/call", ({ params }) => {
    note(params.name);
    return tools[params.name](params.arguments);
  });
  return server;
}

if (process.argv[1] === import.meta.filename) {
  // Like a server behind npx, it has a second process, which does not end when the input does.
  const helper = spawn("sleep", ["600"], { stdio: "ignore" });
  helper.unref();
  appendFileSync("pids.log", `${process.pid}\n${helper.pid}\n`);
  console.log('Starting.\n{"level":"info"}');
  const note = (name) => appendFileSync("calls.log", `${name}\n`);
  serveStdio(() => shopServer(note), { legacy: process.argv.includes("--modern") ? "reject" : "serve" });
}
