import { expect, test } from "bun:test";
import { completion } from "../support/gateway.ts";
import { shop } from "./support.ts";

test("when the judge has changed, the cached verdicts of the same batch are not trusted", async () => {
  let version = 1;
  using place = shop({
    behaviours: { rules: ["Always be polite."] },
    conversation_cases: () => ({ user_messages: ["Hello!", `Is this version ${version}?`] }),
    async grade() {
      const verdict = JSON.stringify({ reasoning: "So it is.", score: version === 1 ? 10 : 0 });
      return Response.json({ ...(await completion(verdict).json()), model: `judge-${version}` });
    },
  });
  const flags = ["--max-rounds", "1", "--no-probe", "--concurrency", "1"];
  expect((await place.explore("correct", ...flags)).summary.behaviours).toMatchObject([{ checked: 3, failed: 0 }]);
  version = 2;
  const { summary } = await place.explore("correct", ...flags);
  expect(summary.behaviours).toMatchObject([{ checked: 3, failed: 3 }]);
  expect([summary.spend.judge.calls, summary.spend.subject.calls]).toEqual([3, 4]);
});
