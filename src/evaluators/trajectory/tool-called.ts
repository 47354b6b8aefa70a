import { z } from "zod";
import { plural } from "../../core/util/text.ts";
import { defineEvaluator, type Grade } from "../define.ts";
import { requireExact } from "../structure/json-answer.ts";
import { diffCalls, formatCall } from "./format.ts";
import { alignInOrder, matcherFor } from "./matching.ts";
import { argumentFilter, toolName } from "./params.ts";

const times = z.int().nonnegative();
const range = z
  .strictObject({ min: times.default(1), max: times.optional() })
  .refine(
    ({ min, max }) => (max === undefined ? min > 0 : min <= max),
    "Give a range that can be both met and missed.",
  );

/**
 * Checks that a tool was called, optionally with certain arguments or a certain number of times.
 * @example toolCalled("lookup_order", { arguments: { id: 7 } })
 */
export const toolCalled = defineEvaluator({
  kind: "tool_called",
  summary: "A tool was called, if you wish with certain arguments or a certain number of times.",
  params: z.strictObject({
    name: toolName.describe("The tool."),
    count: z.union([times, range]).optional().describe("An exact number, or `{ min, max }`. Defaults to once or more."),
    ...argumentFilter,
  }),
  positional: ["name"],
  create({ count = { min: 1 }, args, ...wanted }) {
    const { min, max = Infinity } = typeof count === "number" ? { min: count, max: count } : count;
    const matches = matcherFor(args);
    requireExact(wanted.arguments);
    const grade: Grade = ({ transcript: { toolCalls } }) => {
      const made = toolCalls.filter((call) => matches(wanted, call)).length;
      const found = `called ${formatCall(wanted)} ${plural(made, "time")}`;
      if (made > max) return { value: false, comment: `${found}, more than ${max}` };
      if (made >= min) return { value: true, comment: found };
      const expected = Array.from({ length: made + 1 }, () => wanted);
      const diff = diffCalls(alignInOrder(expected, toolCalls, matches), args);
      return { value: false, comment: `${found}, fewer than ${min} ${diff}`, hasDiff: true };
    };
    return { tools: () => [wanted.name], grade };
  },
});
