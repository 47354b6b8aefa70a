import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { Dice } from "./dice.ts";
import { completion, GATEWAY_FAULTS, JUDGE_FAULTS } from "./faults.ts";
import { answerText, type Job, type Suite } from "./suite.ts";
import type { Weather } from "./weather.ts";

/** What the other side saw of one command. */
export interface Traffic {
  /** The candidate and case of each call to the subject. */
  asked: string[];
  /** The subject's answers that went out whole. */
  answered: number;
  faults: string[];
}

export const pairOf = ({ candidate, id }: Pick<Job, "candidate" | "id">): string => `${candidate} ${id}`;

let serial = 0;

/** The gateway of one command, on loopback. It also tells agent.sh what to do. Port 0 is any free one. */
export async function serve(
  suite: Suite,
  { calls }: Weather,
  dice: Dice,
  port: number,
  onCall: (count: number) => void,
) {
  const traffic: Traffic = { asked: [], answered: 0, faults: [] };
  const commandId = crypto.randomUUID();
  let count = 0;

  function drawFault(role: "gateway" | "judge" | "agent"): string | undefined {
    onCall(++count);
    if (!calls || count < calls.from || !dice.chance(calls.rate)) return undefined;
    const fault = dice.pick(role === "judge" ? [...calls.gateway, ...calls.judge] : calls[role]);
    // A judge that is cut off twice has too low a token cap, which is a mistake in the set-up and no outage.
    if (fault === "judge cut off" && traffic.faults.includes(`gateway: ${fault}`)) return undefined;
    traffic.faults.push(role === "agent" ? `agent: ${fault}` : `gateway: ${fault}`);
    return fault;
  }

  function answer(candidate: string, question: string, fault?: string): string {
    const pair = pairOf({ candidate, id: /case-\d+/.exec(question)?.[0] ?? "" });
    traffic.asked.push(pair);
    if (!fault) traffic.answered++;
    return answerText(suite.jobs.find((job) => pairOf(job) === pair) as Job, ++serial);
  }

  function asAgent(path: string, response: ServerResponse): void {
    // An agent of a killed command can live just long enough to reach the next command's server, on the same port.
    if (!path.endsWith(commandId)) return void response.destroy();
    const fault = drawFault("agent");
    const reply = JSON.stringify({ final_text: answer(path.split("/")[2] ?? "", path, fault) });
    if (fault !== "hang") response.end(`${fault ?? "none"} ${reply}\n`);
  }

  function asGateway(body: string, response: ServerResponse): void {
    const { model } = JSON.parse(body);
    const fault = drawFault(model === "judge" ? "judge" : "gateway");
    const verdict = { reasoning: "As it says.", score: Number(/grade=(\d+)/.exec(body)?.[1]) };
    const good = completion(model === "judge" ? JSON.stringify(verdict) : answer(model, body, fault));
    if (fault) (GATEWAY_FAULTS[fault] ?? JUDGE_FAULTS[fault])?.(response, good);
    else response.end(good);
  }

  const server = createServer(async (request, response) => {
    if (request.url?.startsWith("/agent/")) return asAgent(request.url, response);
    // A killed command leaves requests half sent.
    const body = await text(request).catch(() => "");
    if (request.complete && body) asGateway(body, response);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    commandId,
    traffic,
    [Symbol.dispose]() {
      server.closeAllConnections();
      server.close();
    },
  };
}
