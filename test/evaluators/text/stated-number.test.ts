import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { choice, numberMatch } from "../../../src/evaluators/index.ts";
import { grader } from "../../support/grade.ts";

const match = await grader(numberMatch());
const matchContinental = await grader(numberMatch({ decimalComma: true }));

/** Those of the numbers for which the answer passes, among the given ones and every run of digits in it. */
async function passingFor(answer: string, ...numbers: string[]): Promise<string[]> {
  const parts = (answer.match(/\d+(?:\.\d+)?/g) ?? []).flatMap((part) => [part, ...part.split(".")]);
  const distinct = new Map(
    [...parts.flatMap((part) => [part, `-${part}`]), ...numbers].map((each) => [Number(each) + 0, each]),
  );
  const scores = await Promise.all([...distinct.values()].map((expected) => match(answer, { expected })));
  return [...distinct.values()].filter((_, index) => scores[index].passed);
}

function reads(kind: string, rows: [answer: string, value: string][]): void {
  describe(kind, () => {
    test.each(rows)("%j is %s, and nothing else", async (answer, value) => {
      expect(await passingFor(answer, value)).toEqual([value]);
    });
  });
}

reads("a marked answer", [
  ["The total is \\boxed{72} for the 3 days.", "72"],
  ["**Answer:** 72 clips in 2 months", "72"],
  ["**Final Answer: $18** per day, from 9 eggs", "18"],
  ["## Final Answer\n\n72\n\nThis took 3 steps.", "72"],
  ["Answer: 72\n\nExplanation: 48 + 24, over 2 months.", "72"],
  ["The answer is 72, since 48 + 24 covers the 2 months.", "72"],
  ["The final answer is $\\boxed{204}$. I hope it is correct, after 3 tries.", "204"],
  ["Answer: \\boxed{033}", "33"],
  ["48 + 24 = 72\n#### 72\nThat took 2 steps.", "72"],
  ["#### 1. Add\n48 + 24\n#### 2. Done\nShe sold 72.", "72"],
  ["<answer>72</answer> after 3 checks", "72"],
  ['{"answer": 72, "confidence": 0.9}', "72"],
  ['{"final_answer": "72", "steps": 3}', "72"],
  ["Answer: She sold 48 in April. In May she sold 24. So she sold 72.", "72"],
  ["Answer: In 2 months she sold **72** clips to 48 friends.", "72"],
  ["Answer: 48 + 24 = 72", "72"],
  ["Answer: x = -4", "-4"],
  ["Answer: B) 72", "72"],
  ["The answer is 72. The answer is correct, as 72 - 48 = 24.", "72"],
  ["The answer is 72. A common wrong answer is 96.", "72"],
  ["If the answer is 5, the sum is odd. So it must be 6.", "6"],
  ["3 + 4 makes the answer obvious. The answer is seven.", "7"],
  ["Die Antwort lautet 72, nach 2 Monaten.", "72"],
  ["Antwoord: 72 in 2 maanden", "72"],
  ["La réponse finale est 72 pour 2 mois.", "72"],
  ["Respuesta: 72 en 2 meses", "72"],
  ["Ответ: 72 скрепки за 2 месяца", "72"],
  ["答案是72，共2个月。", "72"],
  ["答え：72個（2か月）", "72"],
  ["정답은 72개입니다. 2달 동안.", "72"],
  ["\\boxed{8}\n\nWait, I misread. Redoing it gives\n\n\\boxed{9}", "9"],
  ["The answer is 8. Actually, it is 9.", "9"],
  ["Answer: 8, or rather 9", "9"],
  ["\\boxed{0.5} or \\boxed{\\frac12}", "0.5"],
  ["Final Answer: The final answer is $10$. I hope it is correct.", "10"],
  ["Answer: 12. Then add 3 more if needed.", "12"],
  ["The answer is 72. I hope the answer is helpful.", "72"],
  ["The answer is 72. If May had 20, the answer would be 68.", "72"],
  ["The answer is 3.14 to 2 decimal places", "3.14"],
  ["Answer:\n1. Add 3 and 4\n2. Get 7", "7"],
  ["It is \\boxed{2.5} million", "2500000"],
  ["Answer: 72. The answer is not 96.", "72"],
  ["Short answer: 72\n\nLong answer: add 48 and 24 over 2 months.", "72"],
  ["\\boxed{72}\n\nActually, 3 of them were free.", "72"],
  ["The answer is 5... wait, 6.", "6"],
  ["Answer: 90 minutes, or 1.5 hours", "90"],
  ["The answer is 12.\n\nWait, that leaves out the tax. So she pays $15.", "15"],
  ["The answer is 12. Wait, let me verify: 12 / 4 = 3. That matches.", "12"],
  ["Answer: 12\n\nOops, I miscounted. There are 15.", "15"],
  ["Answer: 12\n\nI apologize for the error. The correct total is 15.", "15"],
  ["I first thought the answer is 12, but the total is 15.", "15"],
  ["The answer is 42.\n\n```python\nanswer = 0\n```", "42"],
  ["Answer: No, she has 12.", "12"],
  ["\\boxed{12}\n\nLet me double-check: 12 × 2 = 24. So the total is 24, as given.", "12"],
  ["72\n\nI apologize for the 2 earlier errors.", "72"],
  ["Answer: − 7", "-7"],
  ["Answer:\n- 7", "7"],
]);

reads("an answer that is not marked", [
  ["It emits 40 kg of CO2.", "40"],
  ["It emits 40 kg of CO₂.", "40"],
  ["Add 5 ml of H2SO4", "5"],
  ["It costs $20 with GPT-4.1", "20"],
  ["There were 300 cases of COVID-19.", "300"],
  ["You pay $799 for the iPhone 15.", "799"],
  ["Revenue was 12 in Q3", "12"],
  ["Revenue was $5 million in 2023.", "5000000"],
  ["Revenue was 12 in Q3 2024.", "12"],
  ["Apollo 11 landed in 1969.", "1969"],
  ["Apollo 11 landed on July 20, 1969.", "1969"],
  ["The fee is 25 euros【4:0†source】", "25"],
  ["The fee is 25 euros [1][2].", "25"],
  ["The fee is 25 euros.[^3]\n\n[^3]: Price list 2024", "25"],
  ["The fee is 25 euros².", "25"],
  ["The fee is 25 euros.\n\nSources:\n[1] Price list 2024", "25"],
  ["The fee is 25 euros ([prices](https://example.com/2024/7)).", "25"],
  ["The fee is 25 euros. See section 4.2 on page 12.", "25"],
  ["Your refund of $45 will arrive by March 3, 2025 at 10:30.", "45"],
  ["Your refund is $45. It was sent on 2025-03-03.", "45"],
  ["Sie erhalten 45 € am 3. März 2025.", "45"],
  ["You owe $45. Call 555-123-4567, we are there 24/7.", "45"],
  ["The total is $119 (including 19% VAT).", "119"],
  ["She sold 72 (48 + 24).", "72"],
  ["She sold **72 clips** over 2 months.", "72"],
  ["**Step 3:** she sold 72.", "72"],
  ["You get 12 days:\n1. ask your manager\n2. fill in the form", "12"],
  ["It is 7, not 5.", "7"],
  ["I rate it 8 out of 10.", "8"],
  ["It costs $15 for a 30-day pass.", "15"],
  ["It costs $2 per 100 g.", "2"],
  ["She has 72.\n\nNote: this assumes 30 days.", "72"],
  ["It is ~~80~~ 72, down from ~~90~~.", "72"],
  ["It accelerates at 9.8 m/s².", "9.8"],
  ["It is 3 m s^-1", "3"],
  ["16 - 3 = <<16-3=13>>13", "13"],
  ["So 2x = 10 and x = 5.", "5"],
  ["Great, you have 5!", "5"],
  ["It costs USD25", "25"],
  ["It costs Rs. 1,00,000", "100000"],
  ["42. There were 6 rows of 7.", "42"],
  ["They eat 120 + 120 = 240 apples in 30 days.", "240"],
  ["Since 3 + 4 = 7, she has 13 left.", "13"],
  ["She has 72 clips.\n\n**Verification:**\n72 - 48 = 24", "72"],
  ["Sales rose from 10 to 15.", "15"],
  ["The price dropped to $80 from $100.", "80"],
  ["The total is $59.99 for order 12345.", "59.99"],
  ["There are 4 engines on a Boeing 747.", "4"],
  ["It weighs 5 kg [Smith et al., 2020].", "5"],
  ["We have 12 in stock. We're open 9:00-17:00.", "12"],
  ["Of the 20, 5 are left.", "5"],
  ["It takes at least 5 buses.", "5"],
  ["She sold 72 clips.\n\nLet me know if you'd like 2 more examples!", "72"],
  ["She sold 72 clips. Shall I show the 3 steps?", "72"],
  ["The tower is **330 meters** (1,083 feet) tall. It opened in 1889.", "330"],
  ["She makes **$18** a day.\n\n- Eggs left: 9\n- Price: $2", "18"],
  ["The total is **$45**. With the discount, you pay $40.", "40"],
  ["It costs $45, would you like to order?", "45"],
  ["She starts with **16** eggs. So 9 are left.", "9"],
  ["She needs 4 buses, since 3 would not be enough.", "4"],
  ["9.9 is larger than 9.11.", "9.9"],
  ['{"result": 13, "confidence": 0.95}', "13"],
]);

test.each([
  ["What do 3 shirts cost at $15 each?", "He pays $45 for 3 shirts.", 45],
  ["How many shirts at $15 can he buy for $45?", "He gets 3 shirts for $45.", 3],
  ["How long do 180 miles take at 60 mph?", "It takes 3 hours to drive 180 miles at 60 mph.", 3],
  ["Share 140 among 35 children.", "Of 100 and more, each gets 4.", 4],
  ["Share 16 among 4 children.", "Each of 4 children gets 4.", 4],
])("to %j, %j gives %d and no number of the question", async (input, answer, expected) => {
  expect((await match(answer, { input, expected })).passed).toBe(true);
});

reads("LaTeX", [
  ["\\boxed{20,\\!160}", "20160"],
  ["\\boxed{20\\,160}", "20160"],
  ["\\boxed{3{,}5}", "3.5"],
  ["\\boxed{\\frac{-3}{8}}", "-0.375"],
  ["\\boxed{-\\dfrac{3}{8}}", "-0.375"],
  ["\\boxed{-\\frac{3}{-8}}", "0.375"],
  ["\\boxed{\\frac34}", "0.75"],
  ["\\boxed{\\frac 3{4}}", "0.75"],
  ["\\boxed{2\\tfrac{1}{2}}", "2.5"],
  ["\\boxed{-2\\frac12}", "-2.5"],
  ["\\boxed{\\frac{1}{2^{3}}}", "0.125"],
  ["\\boxed{2^{-3}}", "0.125"],
  ["\\boxed{1.5^2}", "2.25"],
  ["\\boxed{1.6 \\times 10^{-19}\\ \\text{C}}", "1.6e-19"],
  ["\\boxed{\\$1{,}450.50}", "1450.5"],
  ["\\boxed{25\\%}", "25"],
  ["\\boxed{90^\\circ}", "90"],
  ["\\boxed{24 \\text{ cm}^2}", "24"],
  ["\\boxed{5\\,\\mathrm{m/s^2}}", "5"],
  ["\\boxed{\\textbf{(C)}\\ 12}", "12"],
  ["\\boxed{x = 5}", "5"],
  ["\\boxed{\\sqrt{7} \\approx 2.65}", "2.65"],
  ["\\boxed{2.5 \\text{ million}}", "2500000"],
  ["so \\(x = \\frac{7}{2}\\).", "3.5"],
  ["It is $5$ and costs $12.", "12"],
  ["It is $-7$.", "-7"],
  ["6.02 × 10²³", "6.02e23"],
  ["5 × 10^(-3)", "0.005"],
  ["5·10⁻³ mol", "0.005"],
  ["5 x 10<sup>3</sup>", "5000"],
  ["2**10", "1024"],
]);

reads("scripts, signs and scales", [
  ["答案是-5", "-5"],
  ["気温は-3度です", "-3"],
  ["答えは－３です", "-3"],
  ["答えは３．５です", "3.5"],
  ["气温是零下5度", "-5"],
  ["1億2000万円", "120000000"],
  ["1.2万亿元", "1200000000000"],
  ["3万5千", "35000"],
  ["总共是一百零五元。", "105"],
  ["答案是三千五百万", "35000000"],
  ["答案是负十二", "-12"],
  ["答案是四分之三", "0.75"],
  ["三点一四", "3.14"],
  ["重5千克", "5"],
  ["총 5만 원", "50000"],
  ["1억 2천만 원", "120000000"],
  ["คำตอบคือ ๑๘", "18"],
  ["الجواب ٣٫٥", "3.5"],
  ["١٬٤٥٠ ريال", "1450"],
  ["মোট ১৮ টাকা", "18"],
  ["₹2 lakh 50 thousand", "250000"],
  ["Es sind 3 Milliarden.", "3000000000"],
  ["Es sind 3 Mrd. Euro", "3000000000"],
  ["Es ist 1 Billion Euro.", "1000000000000"],
  ["It is worth $1 Billion.", "1000000000"],
  ["Son 3 mil millones.", "3000000000"],
  ["1,5 млн рублей", "1500000"],
  ["1 000 000,5 €", "1000000.5"],
  ["R$ 1.234", "1234"],
  ["USD 3m", "3000000"],
  ["5 M€", "5000000"],
  ["2.5M users", "2500000"],
  ["It has 1.2T parameters.", "1200000000000"],
  ["It has 7 B parameters.", "7000000000"],
  ["It has 3.5m users.", "3500000"],
  ["The temperature is 300K.", "300"],
  ["The concentration is 0.5M.", "0.5"],
  ["The MRI has a 1.5T magnet.", "1.5"],
  ["Die Antwort ist $\\boxed{1,2}$", "1.2"],
  ["It weighs 2,5 kg.", "2.5"],
  ["a $3-million deal", "3000000"],
  ["Das sind 1.450 Euro.", "1450"],
  ["Das sind 1,450 kg.", "1.45"],
  ["It weighs 1.450 kg.", "1.45"],
  ["Il fait moins 5 degrés.", "-5"],
  ["Il faut au moins 5 jours.", "5"],
  ["Son más o menos 5.", "5"],
  ["It is 5 degrees below zero.", "-5"],
  ["Net income: ($1,200)", "-1200"],
  ["It is -**5**", "-5"],
  ["2 and 1/2 cups", "2.5"],
  ["Two hundred and five thousand.", "205000"],
  ["There are seventy-two.", "72"],
]);

test.each([
  "\\boxed{\\sqrt{7}}",
  "\\boxed{3\\sqrt2}",
  "\\boxed{\\sqrt[3]{7}}",
  "\\boxed{\\frac{\\pi}{2}}",
  "\\boxed{\\frac{1+\\sqrt{5}}{2}}",
  "\\boxed{\\frac{x}{2}}",
  "\\boxed{2\\pi}",
  "\\boxed{2^{1/2}}",
  "\\boxed{2^{n}}",
  "\\boxed{e^2}",
  "\\boxed{(-2)^3}",
  "\\boxed{3+4i}",
  "\\boxed{2k}",
  "\\boxed{5!}",
  "\\boxed{\\binom{5}{2}}",
  "\\boxed{\\log_2 8}",
  "\\boxed{0.\\overline{3}}",
  "\\boxed{101_2}",
  "\\boxed{\\pm 3}",
  "\\boxed{x \\le 3}",
  "\\boxed{y = 2x + 3}",
  "\\boxed{(3, 4)}",
  "\\boxed{[0,5)}",
  "\\boxed{(3,4)}",
  "\\boxed{3, 4}",
  "\\boxed{\\{3,4\\}}",
  "\\boxed{x = 3, y = 4}",
  "\\boxed{1/0}",
  "\\boxed{3} or \\boxed{4}",
  "$\\boxed{3}$ and $\\boxed{4}$",
  "We get 3, so \\boxed{\\text{no solution}}",
  "We get 3, so \\boxed{12",
  "We get 3.\nAnswer: cannot be determined",
  "We get 3. The answer is unknown.",
  "We get 3, so it is √7.",
  "We get 3.\nSo it is $\\pi$.",
  "It is sqrt(7)",
  "It is the square root of 7",
  "It is 2π",
  "It is π/2",
  "\\boxed{3ab}",
  "\\boxed{|-3|}",
  "\\boxed{1 - p}",
  "\\boxed{2}\\sqrt{3}",
  "The answer is 42, but it could also be 43.",
  "It is 1 in 5.",
  "The answer is $2t$.",
  "The answer is \\(5!\\)",
  "Answer: 1 2 3 4 5",
  "Answer: over 100",
  "答案：三十多",
  "The answer is 5 or the answer is 6.",
  "It is 2x",
  "It is n + 1",
  "It is x^2",
  "It is 3 + 4",
  "The ratio is 3:4",
  "The answer is 72 or 73.",
  "The answer is 72 clips, or maybe 73 clips.",
  "The answer is 72 (or 73).",
  "Answer: 3, 4",
  "Answer: x = 3 or x = 4",
  "So x = 3 or x = 4.",
  "It is either $5 or $6.",
  "Es sind 5 oder 6.",
  "答案是5或6",
  "It takes 3-5 days.",
  "It takes 3 to 5 days.",
  "It costs between $3 million and $5 million.",
  "3〜5日",
  "It takes 2 hours and 30 minutes.",
  "He is 5'10\"",
  "It takes 2 and a half hours.",
  "The answer is not 5.",
  "It isn't 5.",
  "It is more than 100.",
  "It emits CO2.",
  "Use version 1.2.3",
  "The answer is two thirds.",
  "No one knows.",
  "\\boxed{1,2}",
  "The solutions are $\\boxed{-2,5}$",
  "Answer: 3,4",
  "The roots are x = 3,4.",
  "Answer: 2 weeks and 3 days",
  "Answer: 17 remainder 3",
  "Answer: 100+",
  "So the total is 48 +",
  "5 is not the answer.",
  "Is it 5?",
  "The answer is 5? That cannot be.",
  "I don't know whether it is 42.",
  "Answer: Cannot be determined. We only know that there are 12 apples.",
  '{"answer": null, "sources": 3}',
])("%j passes for no number in it", async (answer) => {
  expect(await passingFor(answer, "1", "2", "3.4", "2000")).toEqual([]);
});

test("a fraction and its rounded value both count", async () => {
  expect((await match("\\boxed{\\frac13 \\approx 0.33}", { expected: "1/3" })).passed).toBe(true);
  expect((await match("It is 1/3 ≈ 0.33.", { expected: "0.33" })).passed).toBe(true);
});

test.each([
  ["\\frac{3}{4}", "0.75"],
  ["$-\\dfrac12$", "-0.5"],
  ["10,\\!080", "10080"],
  ["90^\\circ", "90"],
  ["6.02 × 10²³", "6.02e23"],
  ["1億", "100000000"],
  ["一百零五", "105"],
  ["40 kg CO2", "40"],
  ["48/2 = <<48/2=24>>24 clips\n#### 72", "72"],
  [1e-7, "0.0000001"],
])("expects %j as %s", async (expected, answer) => {
  expect((await match(answer, { expected })).passed).toBe(true);
});

test.each(["\\sqrt{7}", "2\\pi", "3-5", "x + 1", "2024-03-05", "(3, 4)", "CO2", "5!", "five"])(
  "refuses to expect %j",
  async (expected) => {
    await expect(match("3", { expected })).rejects.toMatchObject({ code: "expected_unusable" });
  },
);

test.each("en de fr es pt pt-PT it nl sv fi pl cs ru uk tr id vi hi bn ar fa he th ja zh zh-TW ko el ro hu".split(" "))(
  "reads the scale words of %s as the platform writes them",
  async (locale) => {
    const { format } = new Intl.NumberFormat(locale, { notation: "compact", compactDisplay: "long" });
    const numbers = [2e3, 5e3, 3e4, 2e5, 1e6, 2e6, 2.5e6, -5e6, 3e7, 2e8, 1e9, 2e9, 5e9];
    const scores = await Promise.all(numbers.map((expected) => match(format(expected), { expected })));
    expect(numbers.filter((_, index) => !scores[index].passed).map(format)).toEqual([]);
  },
);

test("reads the digits of every numbering system", async () => {
  for (const numberingSystem of Intl.supportedValuesOf("numberingSystem")) {
    const answer = (1234567890).toLocaleString("en", { numberingSystem, useGrouping: false });
    if (/^\p{Nd}+$/u.test(answer)) expect((await match(answer, { expected: 1234567890 })).passed).toBe(true);
  }
});

test("reads an amount in any locale, whatever marks and asides surround it", async () => {
  const locale = fc.constantFrom("en-US", "en-IN", "de-DE", "de-CH", "fr-FR", "pl", "ar-EG", "fa", "bn", "mr");
  const frame = fc.constantFrom(
    "It is @.",
    "Answer: @ for 3 days",
    "**@** over 2 years",
    "\\boxed{@}",
    "It is @ [1] (see 7).",
  );
  const round = fc.tuple(fc.integer({ min: -999, max: 999 }), fc.nat(9)).map(([lead, zeros]) => lead * 10 ** zeros + 0);
  const property = fc.asyncProperty(fc.oneof(fc.integer(), round), locale, frame, async (cents, language, form) => {
    const amount = (cents / 100).toLocaleString(language, { minimumFractionDigits: 2 }).replaceAll("\u202f", " ");
    // The frames are English, in which 12,50 may be a list.
    const read = /,\d\d$/.test(amount) ? matchContinental : match;
    return (await read(form.replace("@", amount), { expected: cents / 100 })).passed;
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("a long, odd text takes little time", async () => {
  const pick = await grader(choice("A"));
  const start = process.cpuUsage();
  for (const unit of [
    "1,",
    "\\boxed{",
    "\\boxed{A} or ",
    "answer: ",
    "<answer>",
    "not A ",
    "²",
    "1万",
    "9^999 ",
    "*",
    " ",
  ]) {
    const text = `Answer: ${unit.repeat(100_000 / unit.length)}`;
    await Promise.all([match(text, { expected: 1 }), pick(text)]);
  }
  expect(process.cpuUsage(start).user).toBeLessThan(5_000_000);
});
