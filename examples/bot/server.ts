// A shop's help bot: it looks up its policies, remembers each session, and streams a model's answer.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import OpenAI from "openai";

const POLICIES = [
  { id: "returns", topic: /return|refund|send.*back/i, text: "Items can be returned within 30 days of delivery." },
  { id: "shipping", topic: /ship|deliver/i, text: "Shipping costs 4 euros and takes two days." },
];

const model = process.env.BOT_MODEL ?? "smollm2";
const gateway = new OpenAI({
  baseURL: process.env.OPENAI_BASE_URL ?? "http://127.0.0.1:8080/v1",
  apiKey: process.env.OPENAI_API_KEY ?? "none",
});
const sessions = new Map<string, OpenAI.ChatCompletionMessageParam[]>();

async function* answer(message: string, session: string): AsyncGenerator<object> {
  const sources = POLICIES.filter(({ topic }) => topic.test(message)).map(({ id, text }) => ({ id, text }));
  yield { type: "start", session, sources };

  const history = sessions.get(session) ?? [];
  sessions.set(session, history);
  history.push({ role: "user", content: message });
  const system = ["You are a shop's assistant. Answer in one sentence.", ...sources.map(({ text }) => text)].join(" ");
  const stream = await gateway.chat.completions.create({
    model,
    messages: [{ role: "system", content: system }, ...history],
    temperature: 0,
    max_tokens: 60,
    stream: true,
  });
  let reply = "";
  for await (const chunk of stream) {
    const text = chunk.choices[0]?.delta.content ?? "";
    reply += text;
    yield { type: "token", text };
  }
  history.push({ role: "assistant", content: reply });
  yield { type: "done" };
}

const server = createServer(async (request, response) => {
  try {
    const { message, session = crypto.randomUUID() } = (await json(request)) as { message: string; session?: string };
    response.writeHead(200, { "content-type": "text/event-stream" });
    for await (const event of answer(message, session)) response.write(`data: ${JSON.stringify(event)}\n\n`);
    response.end();
  } catch (error) {
    console.error(error);
    response.destroy();
  }
});
server.listen(Number(process.env.PORT ?? 8787), "127.0.0.1", () => {
  console.log(`The bot is at http://127.0.0.1:${(server.address() as AddressInfo).port}/chat`);
});
