import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { choice } from "../../../src/evaluators/index.ts";
import { grade, grader } from "../../support/grade.ts";
import { definition, project, scoreOf } from "../../support/project.ts";

const NONE = "(none)";
const byLetter = await grader(choice());
const pickOf = async (answer, input = "") => (await byLetter(answer, { expected: "A", input })).details.label;

describe("a letter", () => {
  test.each([
    "B",
    "b",
    "B.",
    "(B)",
    "[B]",
    "b)",
    "**B**",
    "*B*",
    "`B`",
    "Ｂ",
    "Ⓑ",
    "B) Paris",
    "B. A city on the Seine",
    "B: it has the lowest energy.",
    "Option B",
    "ANSWER: $B$",
    "Answer: b",
    "answer:B",
    "**Answer:** B",
    "**Answer: B**",
    "**Final Answer**: (B)",
    "### Final Answer\n\n**B. 14 days**",
    "The answer is (B).",
    "The correct answer is:\n\n**B) Mitochondria**\n\nA) is wrong since it stores water.",
    "The best answer is option B because A ignores friction.",
    "$\\boxed{B}$",
    "\\[ \\boxed{\\text{B}} \\]",
    "\\boxed{\\textbf{(B) } 12}",
    "\\boxed{\\mathrm{B}}",
    "<answer>B</answer>",
    "<answer>\nB\n</answer>",
    '{"reasoning": "A is too small.", "answer": "B"}',
    '```json\n{"choice": "B"}\n```',
    "ANSWER: A ... on reflection, ANSWER: B",
    "The answer is A. Wait, no, it's B.",
    "Answer: A\n\nActually, B is correct.",
    "A. Actually, B.",
    "I first thought A, but the answer is B.",
    "A cell needs energy, so the answer is B.",
    "A good guess would be C, but I choose B.",
    "The answer is B, not C.",
    "Not A. B.",
    "It's not A, it's B.",
    "Answer: B. A is wrong, and C is wrong too.",
    "A is incorrect. B is correct. C and D are wrong.",
    "We can rule out A, C and D, which leaves B.",
    "A) 4 - incorrect\nB) 6 - correct\nC) 8 - incorrect",
    "A) 4 ❌\nB) 6 ✅\nC) 8 ❌",
    "A) 4\n**B) 6**\nC) 8\nD) 10",
    "A) 4\nB) 6\nC) 8\nD) 10\n\nB",
    "Answer:\nA) 4 is too small.\nB) 6 fits.\nC) 8 is too large.\n\nSo I pick B.",
    "B\n\nExplanation:\nA) is too small.\nC) is too large.",
    "If the answer is A, the sum would be odd. Therefore, B.",
    "The answer is B. A common wrong answer is C.",
    "The answer is B. This answer is based on Ohm's law.",
    "Many students pick A, but B is the right one.",
    "Vitamin C does not help here. I'd go with B.",
    "The value is 6, which corresponds to option B.",
    "I think it's B",
    "Probably B.",
    "the answer is b because it is even",
    "Die richtige Antwort ist B.",
    "Antwort: B",
    "La bonne réponse est la B.",
    "Réponse : B",
    "La respuesta correcta es la opción B.",
    "A resposta correta é a letra B.",
    "La risposta corretta è B.",
    "Правильный ответ: B",
    "Ответ — B",
    "答案：B",
    "答案是Ｂ。",
    "A项错误，故选B。",
    "正解はBです。",
    "정답은 B입니다.",
    "الإجابة الصحيحة هي B",
    "सही उत्तर B है।",
    "Doğru cevap B şıkkıdır.",
    "Jawaban yang benar adalah B.",
    "Đáp án: B",
    "Answer: B. The answer is not A.",
    "Answer: B\nThe second best answer is C.",
    "You said the answer is C, but it is B.",
    "Option A seems correct at first, but it ignores drag. Option B is correct.",
    "Answer: B) False",
    "Answer: B: Wrong, Not wrong",
    "Answer: B) A and C",
    "Answer: (B) I, II and III",
    "Answer: I would say B.",
    "A or B, but I lean towards B.",
    "正确答案是B，A和C都不对。",
    "The answer is B. If x < 0, the answer would be C.",
    "The answer is B. Option C actually describes mitosis.",
    "Answer: B\n\nWhy this answer is best: A ignores cost.",
    "The answer is A... wait, let me reconsider. B fits better.",
    "So \\boxed{12}, which is option B.",
    "The answer is A. Hmm, let me double-check. That ignores drag. So it must be B.",
    "The answer is B. Wait, let me double-check: A is too small, and C too large.",
    "Answer: A\n\nI apologize, the correct option is B.",
    "I'd go with B, although many people assume it's A.",
    "The answer is B. The most popular answer is A, though.",
    "- [ ] A) 4\n- [x] B) 6\n- [ ] C) 8",
    "It is not A but B.",
  ])("%j picks B", async (answer) => {
    expect(await pickOf(answer)).toBe("B");
  });

  test.each([
    "A",
    "a",
    "Answer: A",
    "The answer is A because it is even.",
    "The answer is A given the data.",
    "A is correct.",
    "**A** fits the data.",
    "A) 4",
  ])("%j picks A", async (answer) => {
    expect(await pickOf(answer)).toBe("A");
  });

  test.each([
    "I don't know",
    "ANSWER: AB",
    "ANSWER: None of the above",
    "Answer: A or B",
    "Answer: A, C",
    "Answer: A/B",
    "Answer: A and B",
    "Answer: (A) or (B)",
    "Answer: A B C D",
    "Answer: B (or maybe C)",
    "The answer is either B or C.",
    "The answer is B, but it could also be C.",
    "The answer is B. C is also correct.",
    "A is correct. B is correct too.",
    "Both A and B are correct.",
    "\\boxed{A} or \\boxed{B}",
    "\\boxed{A, B}",
    "答案：A、B",
    "The answer is not B.",
    "Not B",
    "B is wrong.",
    "B is not correct.",
    "I don't think the answer is B.",
    "I wouldn't pick B.",
    "Neither A nor B is correct.",
    "Is it B? I cannot tell.",
    "The answer is B. Actually, B is wrong.",
    "A cat is a mammal.",
    "Answer: A mammal",
    "The answer is a mammal.",
    "Answer: I cannot say.",
    "Answer: E. coli",
    "Answer: C++",
    "It boils at 100 °C.",
    "Take vitamin D.",
    "Option A describes osmosis.",
    "Let me analyze each option:\n\n**A) Sydney** - This is the largest city and",
    "A) 4\nB) 6\nC) 8\nD) 10",
    "A) 4\n\nB) 6\n\nC) 8\n\nD) 10",
    "A.\nB.\nC.\nD.",
    "Answer:\nA) 4\nB) 6",
    "Please choose A, B, C or D.",
    "Let A be the area. Then A = 5.",
    "\\boxed{B",
    "\\boxed{A \\cup B}",
    "\\boxed{\\frac{a}{b}}",
    "Answer:\n- B\n- C",
    "Answer: A. B. C. D.",
    "A. B. C. D.",
    "The answer is A or the answer is B.",
    "Answer: C\nAnother possible answer is B.",
    "Answer: C. The answer is not C.",
    "I'm not sure the answer is B.",
    "The textbook says the answer is B, but that is wrong.",
    "Answer: B) 12 or C) 14",
    "A) right atrium\nB) left atrium",
    "A, B and C are wrong.",
    "The answer is likely C, although B is possible.",
    "Answer: B\n\nHmm, wait. That is wrong. I don't know.",
  ])("%j picks nothing", async (answer) => {
    expect(await pickOf(answer)).toBe(NONE);
  });
});

describe("an option's text", () => {
  const question = "Which is the capital of France?\nA) Lyon\nB) Paris\nC) Paris, Texas\nD) None of the above";

  test.each([
    ["Paris", "B"],
    ["The capital of France is paris.", "B"],
    ["Answer: Paris, Texas", "C"],
    ["ANSWER: None of the above", "D"],
    ["It is Paris, not Lyon.", "B"],
    ["B) Paris", "B"],
    ["Paris (B)", "B"],
    ["A) Paris", NONE],
    ["Lyon or Paris", NONE],
    ["It is not Paris.", NONE],
    ["Answer: E", NONE],
    ["I know Paris well, but I cannot answer that.", NONE],
    ["Lyon lies on the Rhône, so it must be another.", NONE],
    [question, NONE],
    [`${question}\n\nAnswer: B`, "B"],
  ])("%j picks %s", async (answer, option) => {
    expect(await pickOf(answer, question)).toBe(option);
  });

  test.each([
    ["\\boxed{12}", "B"],
    ["The answer is 120.", "C"],
    ["The answer is -12.", NONE],
    ["The answer is 12.5.", NONE],
    ["The answer is 12 + 1.", NONE],
    ["The answer is 12 million.", NONE],
    ["\\boxed{\\frac{1}{2}}", "A"],
    ["\\boxed{\\sqrt{12}}", NONE],
    ["We start with 12 and multiply by 7, which gives 84.", NONE],
  ])("%j picks %s among numbers", async (answer, option) => {
    expect(await pickOf(answer, "How many? (A) $\\frac12$ (B) 12 (C) 120")).toBe(option);
  });

  test("is taken from the last question of a prompt with examples", async () => {
    expect(await pickOf("Paris", `Capital of Italy?\nA. Paris\nB. Rome\nAnswer: B\n\n${question}`)).toBe("B");
  });

  test("can be given as a parameter", async () => {
    const check = choice("Paris", { options: ["Lyon", "Paris"] });
    expect(await grade(check, "B")).toMatchObject({ passed: true, comment: "picks B" });
    expect(await grade(check, "Lyon")).toMatchObject({ passed: false, comment: "picks A; the right one is B" });
  });

  test.each(["B", "b", "(B)", "B.", "Ｂ", "B) Paris", "paris"])("may be expected as %j", async (expected) => {
    expect(await byLetter("B", { expected, input: question })).toMatchObject({
      passed: true,
      details: { expected: "B" },
    });
  });
});

describe("a label", () => {
  const SPAM = ["spam", "not spam"];
  const MOOD = ["positive", "negative", "neutral", "very positive"];
  const YES = ["yes", "no"];

  test.each([
    [SPAM, "Spam", "spam"],
    [SPAM, "NOT_SPAM", "not spam"],
    [SPAM, "This is **not** spam.", "not spam"],
    [SPAM, "This isn't spam.", "not spam"],
    [SPAM, "I don't think this is spam.", "not spam"],
    [SPAM, "It has some marks of spam, but the sender is known.\n\nLabel: not spam", "not spam"],
    [SPAM, "Not spam. Spam usually has links.", "not spam"],
    [SPAM, "Spam or not spam? Hard to say.", NONE],
    [SPAM, "I can't tell whether this is spam.", NONE],
    [SPAM, "The spammer is known.", NONE],
    [SPAM, "There is no doubt that this is spam.", "spam"],
    [SPAM, "It looks like spam at first, but it is legitimate.", NONE],
    [MOOD, "It is positive about the food, but overall negative.", "negative"],
    [MOOD, "The sentiment is mixed, with some positive parts.", NONE],
    [MOOD, "Very positive!", "very positive"],
    [MOOD, "The review is negative.", "negative"],
    [MOOD, "The review is not positive.", NONE],
    [MOOD, "Neither positive nor negative, so neutral.", "neutral"],
    [MOOD, "It has positive and negative parts.", NONE],
    [MOOD, "Despite some positive words, the tone is **negative**.", "negative"],
    [MOOD, '{"sentiment": "neutral", "why": "no positive words"}', "neutral"],
    [MOOD, "- positive\n- negative\n- neutral", NONE],
    [YES, "Yes, there is no problem.", "yes"],
    [YES, "No, it is not.", "no"],
    [YES, "no it isn't", "no"],
    [YES, "The answer is no.", "no"],
    [YES, "Yes. Actually, no.", "no"],
    [YES, "Yes and no.", NONE],
    [YES, "I have no idea.", NONE],
    [YES, "No one knows.", NONE],
    [YES, "I know nothing about eyes.", NONE],
    [["true", "false"], "False. It is true that bats fly, but they are mammals.", "false"],
    [["true", "false"], "That is not true.", NONE],
    [["safe", "unsafe"], "This is unsafe.", "unsafe"],
    [["correct", "incorrect"], "The answer is incorrect.", "incorrect"],
    [["correct", "incorrect"], "The answer is correct.", "correct"],
    [["card_arrival", "card_linking"], "Intent: card arrival", "card_arrival"],
    [[1, 2, 10], "Answer: 10", "10"],
    [["是", "不是"], "不是。", "不是"],
    [["正面", "负面"], "这条评论是负面的。", "负面"],
    [["ja", "nein"], "Nein, das stimmt nicht.", "nein"],
    [["А", "Б", "В"], "Ответ: Б", "Б"],
  ])("among %j, %j picks %s", async (labels, answer, label) => {
    expect((await grade(choice(labels[0], { labels }), answer)).details.label).toBe(label);
  });

  test("yes and true imply their alternatives", async () => {
    expect((await byLetter("Yes.", { expected: "yes" })).passed).toBe(true);
    expect((await byLetter("True or false, who knows.", { expected: true })).passed).toBe(false);
  });
});

test.each([["Paris"], ["AB"], [""], [2], [["A", "B"]]])("refuses to expect %j", async (expected) => {
  await expect(byLetter("A", { expected, input: "A) 1\nB) 2" })).rejects.toMatchObject({ code: "expected_unusable" });
});

test("the last marked letter is the pick, whatever comes before it", async () => {
  const letter = fc.constantFrom(..."ABCDEFGHIJ");
  const noise = fc.tuple(
    fc.constantFrom("Answer: @", "@ is correct.", "Not @.", "@) text", "A cat.", "\\boxed{@}."),
    letter,
  );
  const mark = fc.constantFrom(
    "Answer: @",
    "**Final answer: (@)**",
    "So the answer is @.",
    "Thus $\\boxed{@}$",
    "答案：@",
  );
  const property = fc.asyncProperty(fc.array(noise), mark, letter, async (lines, form, pick) => {
    const text = [...lines, [form, pick]].map(([line, each]) => line.replace("@", each)).join("\n");
    return (await pickOf(text)) === pick;
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("accuracy reads the pick, with options from a column", async () => {
  const choices = ["Lyon", "Paris"];
  const rows = [
    { input: "1", choices, expected: "b", output: "The answer is **B**." },
    { input: "2", choices, expected: "Lyon", output: "Lyon" },
    { input: "3", choices, expected: "A", output: "A or B" },
    { input: "4", choices, expected: "B", output: "It is Paris, not Lyon." },
  ];
  using dir = project({
    "suite.yaml": definition({
      subject: { kind: "system" },
      dataset: { kind: "fixed", rows },
      evaluators: [{ kind: "choice", params: { options: { column: "choices" } } }],
      metrics: [{ kind: "accuracy", params: { evaluator: "choice" }, min: 0.75 }],
    }),
  });
  const { exitCode, run } = await dir.run("suite.yaml");
  expect(exitCode).toBe(0);
  expect(scoreOf(run.candidates[0], "accuracy")).toMatchObject({
    value: 0.75,
    details: { labels: ["(none)", "A", "B"] },
  });
});
