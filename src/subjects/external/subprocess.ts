import { resolve } from "node:path";
import { isRecord } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { readJson } from "../../core/util/json.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { type CommandOptions, runCommand } from "../../core/util/run-command.ts";
import { excerpt } from "../../core/util/text.ts";
import type { ResolvedSubject } from "../resolve/resolve.ts";
import { fillFromEnvironment, maskSecrets } from "../resolve/secrets.ts";
import { type AgentTransport, isConversation, readReply, wireRequest } from "./external.ts";

/** How an agent's process is started. Its variables include the model, and those that are secret are masked from now on. */
export function commandSettings({
  spec,
  setup,
  at,
}: ResolvedSubject<"agent">): Required<Pick<CommandOptions, "cmd" | "cwd" | "env">> {
  const { cmd = [], model, model_env: modelEnv = "AGENT_MODEL" } = spec;
  const env = Object.entries(spec.env ?? {}).map(([name, value]): [string, string] => [
    name,
    fillFromEnvironment(value, at),
  ]);
  maskSecrets(env);
  return {
    cmd,
    cwd: resolve(setup.files.directory ?? ".", spec.cwd ?? "."),
    env: { ...Object.fromEntries(env), ...(model && { [modelEnv]: model }) },
  };
}

export function subprocessTransport(resolved: ResolvedSubject<"agent">): AgentTransport {
  const { spec, at } = resolved;
  const { input: mode = "stdin" } = spec;
  const { cmd, cwd, env } = commandSettings(resolved);
  const needsJson = (what: string): ProofmarkError =>
    new ProofmarkError("invalid_value", `An agent that reads the message alone cannot be given ${what}`, {
      at,
      hint: "Set input: json, and read the whole request from standard input.",
    });
  if (spec.params && mode !== "json") throw needsJson("params");
  return {
    check({ testCase }) {
      if (testCase.files && mode !== "json") throw needsJson("a row's files");
    },
    connect:
      (seen) =>
      async (turn, { runSignal, timeoutMs }) => {
        const { input, messages, session, testCase } = turn;
        const history = mode !== "json" && isConversation(testCase);
        const { lastLine, stderrNote } = await runCommand({
          cmd: mode === "argv" ? [...cmd, input] : cmd,
          stdin: mode === "json" ? toJson(wireRequest(turn)) : mode === "stdin" ? input : undefined,
          env: {
            ...env,
            ...(history && { AGENT_MESSAGES: toJson(messages), AGENT_SESSION: session }),
          },
          cwd,
          timeoutMs,
          signal: runSignal,
        });
        const reply = readJson(lastLine, true)?.value;
        if (isRecord(reply)) return readReply(reply, stderrNote, { question: input, seen });
        const printed = lastLine === "" ? "printed nothing" : `ended its output with ${excerpt(lastLine, 200)}`;
        // A reply that is missing or breaks off may be whole the next time. Other output has the wrong shape.
        const brokeOff = lastLine === "" || (lastLine.startsWith("{") && !lastLine.endsWith("}"));
        throw new ProofmarkError(
          brokeOff ? "subject_unavailable" : "subject_bad_reply",
          `The agent ${printed}.${stderrNote}`,
          {
            hint: 'Print the transcript last, as one line of JSON such as {"final_text": "Hello"}.',
          },
        );
      },
  };
}
