import { describe, expect, test } from "bun:test";
import { answerLength, bleu, chrf, editSimilarity, exactMatch, rouge, tokenF1 } from "../../../src/evaluators/index.ts";
import { grade } from "../../support/grade.ts";
import { definition, project } from "../../support/project.ts";

const measured = async (entry, answer, expected) => (await grade(entry, answer, { expected })).value;

const DIFFERENT = [
  ["1.5 mg", "15 mg"],
  ["1.5mg", "5.1mg"],
  ["1,5 mg", "15 mg"],
  ["take .5 mg", "take 5 mg"],
  ["0,125 g", "125 g"],
  ["it is -5", "it is 5"],
  ["答案是-5", "答案是5"],
  ["-$5", "$5"],
  ["€5", "$5"],
  ["5%", "5"],
  ["< 5 mg", "> 5 mg"],
  ["≤5", "≥5"],
  ["1/2 cup", "12 cup"],
  ["10²", "102"],
  ["10:30", "1030"],
  ["10-12 days", "1012 days"],
  ["2024-01-02", "2024-02-01"],
  ["C++", "C#"],
  ["done ✅", "done ❌"],
  ["a vitamin", "vitamin B"],
  ["vitamin", "vitamin A"],
  ["blood type O+", "blood type O-"],
  ["Kubernetes 不支持", "Kubernetes 支持"],
  ["Kubernetes не работает", "Kubernetes работает"],
  ["schön", "schon"],
  ["bán cá", "bàn cà"],
  ["कम", "काम"],
  ["ガス", "カス"],
  ["ไม่ชอบกาแฟ", "ชอบกาแฟ"],
  ["sık", "sik"],
];

const SAME = [
  ["−5", "-5"],
  ["cafe\u0301 fermé", "café fermé"],
  ["한국".normalize("NFD"), "한국"],
  ["٣٫٥ كغ", "3.5 كغ"],
  ["３０ 天", "30天"],
  ["10–12 days", "10-12 days"],
];

const SAME_WORDS = [
  ["**Paris**.", "paris"],
  ["- 5 apples", "5 apples"],
  ["It is 5.", "it is 5"],
  ["$1,000", "$1000"],
  ["İSTANBUL", "istanbul"],
  ["STRASSE", "Straße"],
  ["ΟΔΟΣ", "οδος"],
  ["don’t", "don't"],
  ["北京。", "北京"],
  ["red,green—blue", "red green blue"],
  ["१२ दिन।", "12 दिन"],
];

/** A sentence, the same with one word more, and an unrelated one. */
const SENTENCES = [
  ["我们的商店每天早上九点开门", "我们的商店每天早上九点准时开门", "退货需要提供发票"],
  ["私たちの店は毎朝九時に開きます", "私たちの店は毎朝必ず九時に開きます", "返品には領収書が必要だ"],
  ["ร้านของเราเปิดทุกวันตอนเก้าโมง", "ร้านของเราเปิดทุกวันตอนเก้าโมงเช้า", "การคืนสินค้าต้องใช้ใบเสร็จรับเงิน"],
  ["ຮ້ານຂອງພວກເຮົາເປີດທຸກມື້", "ຮ້ານຂອງພວກເຮົາເປີດທຸກມື້ເຊົ້າ", "ຂ້ອຍມັກກິນເຂົ້າໜຽວ"],
  ["ហាងរបស់យើងបើករាល់ថ្ងៃ", "ហាងរបស់យើងបើករាល់ថ្ងៃព្រឹក", "ខ្ញុំចូលចិត្តញ៉ាំបាយ"],
  ["ကျွန်တော်တို့ဆိုင်နေ့တိုင်းဖွင့်သည်", "မနက်ကျွန်တော်တို့ဆိုင်နေ့တိုင်းဖွင့်သည်", "ထမင်းစားပြီးပြီလား"],
  ["हमारी दुकान रोज़ नौ बजे खुलती है।", "अब हमारी दुकान रोज़ नौ बजे खुलती है", "वापसी के लिए रसीद चाहिए"],
  ["يفتح متجرنا كل يوم في التاسعة", "يفتح متجرنا كل يوم في التاسعة صباحا", "الإرجاع يحتاج إلى إيصال"],
];

describe.each([tokenF1(), rouge({ variant: "rouge1" }), rouge(), bleu()])("$kind $params", (entry) => {
  test.each(DIFFERENT)("tells %j from %j", async (answer, reference) => {
    expect(await measured(entry, answer, reference)).toBeLessThan(0.95);
  });

  test.each(entry.kind === "bleu" ? SAME : [...SAME, ...SAME_WORDS])("takes %j for %j", async (answer, reference) => {
    expect(await measured(entry, answer, reference)).toBe(1);
  });

  test.each(SENTENCES)("sees the words of %j", async (reference, near, far) => {
    expect(await measured(entry, near, reference)).toBeWithin(0.55, 0.99);
    expect(await measured(entry, far, reference)).toBeLessThan(0.2);
  });
});

test("the published rules stay within reach", async () => {
  expect(await measured(tokenF1({ tokenize: "squad" }), "The 1.5 mg", "15 mg")).toBe(1);
  expect(await measured(rouge({ tokenize: "ascii" }), "iPhone 很差", "iPhone 很好")).toBe(1);
  expect(await measured(bleu({ tokenize: "13a" }), "明天会下大雨。", "明天会下大雨")).toBe(0);
  expect(await measured(chrf({ normalize: false }), "cafe\u0301", "café")).toBeLessThan(1);
});

describe.each([exactMatch({ caseSensitive: false }), editSimilarity({ caseSensitive: false })])("$kind", (entry) => {
  test.each([
    ["İyi", "iyi", true],
    ["KAPALI", "kapalı", true],
    ["ΝΑΙ ΣΩΣΤΟ", "ναι σωστό", true],
    ["a\r\nb", "a\nb", true],
    ["kır", "kir", false],
    ["πότε", "ποτέ", false],
    ["10²", "102", false],
  ])("%j equals %j: %j", async (answer, reference, equal) => {
    expect((await measured(entry, answer, reference)) === 1).toBe(equal);
  });
});

test("chrf ignores how an accent is encoded, and knows the Turkish İ", async () => {
  expect(await measured(chrf(), "cafe\u0301", "café")).toBe(1);
  expect(await measured(chrf({ lowercase: true }), "İzmir", "izmir")).toBe(1);
});

const WORD_COUNTS = [
  ["It's a well-known 1.5 mg dose", 6],
  ["## Title\n- one\n- two\n---\n|a|b|", 5],
  ["Bonjour ! Ça va ?", 3],
  ["yes—no 👍", 2],
  ["我喜欢北京。", 3],
  ["Java、Python和Go", 4],
  ["私は学生です", 4],
  ["ฉันชอบกาแฟ", 3],
  ["나는 학생입니다", 2],
  ["यह किताब है।", 3],
];

test.each(WORD_COUNTS)("%j has %i words", async (text, count) => {
  expect((await grade(answerLength({ min: 0, unit: "words" }), text)).comment).toBe(`${count} words`);
});

test("the runtime under test, whose dictionaries are its own, gives the same scores", async () => {
  const evaluators = [tokenF1({ min: 0 }), bleu({ min: 0 }), answerLength({ min: 0, unit: "words" })];
  const rows = SENTENCES.map(([expected, output], id) => ({ id: `${id}`, input: "q", expected, output }));
  const written = evaluators.map(({ kind, params }) => ({ kind, params }));
  const spec = { subject: { kind: "system" }, dataset: { kind: "fixed", rows }, evaluators: written };
  using dir = project({ "suite.yaml": definition(spec) });
  const { cases } = await dir.run("suite.yaml");
  expect(cases).toHaveLength(rows.length);
  for (const { id, scores } of cases) {
    const { output, expected } = rows[id];
    const here = await Promise.all(evaluators.map((entry) => grade(entry, output, { expected })));
    expect(scores.map(({ comment }) => comment)).toEqual(here.map(({ comment }) => comment));
  }
});
