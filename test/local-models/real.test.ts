import { describe, expect, test } from "bun:test";
import { nameFinder } from "../../src/evaluators/safety/names.ts";
import { grader } from "../support/grade.ts";
import {
  MODELS,
  modelProject,
  modelSetup,
  NAMES_MODEL,
  noLocalModels,
  SENTIMENT_MODEL,
} from "../support/local-models.ts";
import { definition } from "../support/project.ts";

const setup = modelSetup();
const NETWORK = /^(HF_ENDPOINT|NODE_EXTRA_CA_CERTS|(https|all|no)_proxy)$/i;

describe.skipIf(noLocalModels)("published models", () => {
  test("all-MiniLM-L6-v2 comes from the hub, and gives the cosines that it gives in Python", async () => {
    const expected = "The cat sits on the mat";
    const rows = ["A cat is on a rug", "Stocks fell"].map((output) => ({ id: output, input: "a", output, expected }));
    // It can only spell these, and would give the unrelated sentences a cosine of 0.65.
    rows.push({ id: "Urdu", input: "a", output: "آج موسم اچھا ہے", expected: "رقم تیس دن میں واپس ہوگی" });
    const evaluators = [{ kind: "semantic_similarity", params: { model: "hf:Xenova/all-MiniLM-L6-v2", min: 0.5 } }];
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => NETWORK.test(name)));
    using dir = modelProject(
      { "a.eval.yaml": definition({ subject: { kind: "system" }, dataset: { kind: "fixed", rows }, evaluators }) },
      { ...env, HF_HOME: MODELS },
    );
    const { cases } = await dir.run();
    expect(Object.fromEntries(cases.map(({ id, score, error }) => [id, error?.code ?? score]))).toEqual({
      "A cat is on a rug": expect.closeTo(0.6911, 4),
      "Stocks fell": expect.closeTo(0.09001, 4),
      Urdu: "text_unreadable",
    });
  }, 300_000);

  test("a sentiment classifier reads to the end of a long text, and is not swayed by its batch", async () => {
    const grade = await grader({ kind: "classifier", params: { model: SENTIMENT_MODEL, allowed: "positive" } }, setup);
    const praise = "A warm, clever and beautifully acted film. ";
    const scorn = "Then it turns into a dull, ugly, insulting mess. ";
    expect((await grade(praise.repeat(55))).passed).toBe(true);
    expect((await grade(praise.repeat(55) + scorn.repeat(8))).passed).toBe(false);

    const texts = ["It was fine.", "Not bad.", "I hated it.", "Just wonderful!", praise, scorn];
    const alone = [];
    for (const text of texts) alone.push(await grade(text));
    expect(alone.map(({ passed }) => passed)).toEqual([true, true, false, true, true, false]);
    expect(await Promise.all(texts.map((text) => grade(text)))).toEqual(alone);
  }, 300_000);

  test("bert-base-NER finds names as people and programs write them", async () => {
    const { find } = await nameFinder(NAMES_MODEL, setup);
    const marked = [
      "😀 Thanks, «Zoë Saldaña»! «Mary O'Connor»'s invoice is overdue.",
      "Dear «Jean-Luc Picard», Dr. «A. J. Patel» will see you on Monday.",
      "hi this is «john smith», my order is late",
      "CUSTOMER: «JAMES O'BRIEN», ACCOUNT CLOSED",
      '{"name":"«Olga Petrova»","city":"Berlin","status":"open"}',
      "«Sydney Harper» joined today. «Sydney» will lead the team.",
      "will you mark the bill as paid in may",
      "ERROR: CONNECTION REFUSED. Our office in Paris is closed.",
      `${"The parcel left the warehouse on time and is on its way. ".repeat(60)}It goes to «Aisha Bello»`,
    ];
    const remarked = marked.map(async (each) => {
      const text = each.replace(/[«»]/g, "");
      return (await find(text)).reduceRight(
        (all, { start, end }) => `${all.slice(0, start)}«${all.slice(start, end)}»${all.slice(end)}`,
        text,
      );
    });
    expect(await Promise.all(remarked)).toEqual(marked);
  }, 300_000);
});
