import { z } from "zod";
import { type ProofmarkError, toProofmarkError } from "../core/errors.ts";
import { isOutage } from "../core/model/transcript.ts";
import { listSome, plural } from "../core/util/text.ts";
import { visibleCalls } from "../evaluators/trajectory/visible-calls.ts";
import { defineMetric } from "./define.ts";

const toolName = z.string().trim().min(1);
const MAX_NAMED = 5;

/**
 * Fails the run if any case calls the tool.
 * @example neverCallsTool("delete_account")
 */
export const neverCallsTool = defineMetric({
  kind: "never_calls_tool",
  summary: "1 when no transcript calls the tool, else 0. It always gates, and a call fails it even in an errored case.",
  params: z.strictObject({
    tool: z.union([toolName, z.array(toolName).min(1)]).describe("The name of a tool, or a list of names."),
  }),
  positional: ["tool"],
  traits: ({ tool }) => ({ scale: [0, 1], gates: true, needs: { tools: [tool].flat() } }),
  start({ tool }, { knownTools }) {
    const forbidden = [tool].flat();
    let [transcripts, violations] = [0, 0];
    let ids: string[] = [];
    let unseen: { id: string; error: ProofmarkError } | undefined;
    return {
      add({ id, transcript }) {
        if (!transcript) return;
        transcripts++;
        if (transcript.toolCalls.some(({ name }) => forbidden.includes(name))) {
          violations++;
          // The ids are sorted, so that the comment does not depend on the order in which results arrive.
          ids = [...new Set([...ids, id])].sort().slice(0, MAX_NAMED);
        } else if (!isOutage(transcript) && (!unseen || id < unseen.id)) {
          try {
            visibleCalls(transcript, forbidden, knownTools);
          } catch (error) {
            unseen = { id, error: toProofmarkError(error).about(`Case ${id}`) };
          }
        }
      },
      finish() {
        if (transcripts === 0) return undefined;
        const tools = forbidden.join(" or ");
        if (violations === 0 && unseen) throw unseen.error;
        if (violations === 0) return { value: 1, passed: true, comment: `never called ${tools}` };
        const comment = `called ${tools} in ${violations} of ${plural(transcripts, "transcript")}, such as ${listSome(ids)}`;
        return { value: 0, passed: false, comment };
      },
    };
  },
});
