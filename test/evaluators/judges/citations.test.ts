import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { citations } from "../../../src/evaluators/index.ts";
import { failure } from "../../support/gateway.ts";
import { grade, grader } from "../../support/grade.ts";
import { scriptedJudge, shown } from "./support.ts";

const TEXT = "Track order NK-1042 at https://shop.example/track.";
const answer = (finalText, ids) => ({ finalText, context: ids.map((id) => ({ id, text: `Passage. ${TEXT}` })) });

const KB = ["kb-12", "kb-7"];
const DOCS = ["doc3", "doc7"];
const FILES = ["faq.md", "Return Policy.pdf"];
const URLS = ["https://shop.example/returns", "https://shop.example/faq"];
const NUMBERS = ["4", "9"];
const WORDS = ["returns", "shipping"];
const UNNAMED = [undefined, undefined];

describe("each style passes with a retrieved source, and fails with another, also beside a sound one", () => {
  test.each([
    ["It takes 30 days [§].", KB, "kb-7", "kb-1"],
    ["It takes 30 days.[§]", KB, "KB-7", "kb-70"],
    ["It takes 30 days [§].", KB, "2", "3"],
    ["It takes 30 days [§].", KB, "1", "0"],
    ["It takes 30 days [§].", KB, "kb-7", "doc-1"],
    ["It takes 30 days [§].", NUMBERS, "9", "1"],
    ["It takes 30 days [§].", DOCS, "doc 3", "doc 1"],
    ["It takes 30 days [§].", DOCS, "doc_7", "doc2"],
    ["It takes 30 days [§].", WORDS, "returns", "warranty"],
    ["It takes 30 days [§].", FILES, "Return Policy.pdf", "Shipping Policy"],
    ["It takes 30 days [§].", ["a.md#2", "a.md#5"], "a.md#2", "a.md#3"],
    ["It takes 30 days [§].", ["Smith, 2020", "Lee, 2019"], "Smith, 2020", "Smith, 2021"],
    ["It takes 30 days [doc§].", UNNAMED, "2", "3"],
    ["It takes 30 days [1, §].", KB, "2", "5"],
    ["It takes 30 days [1][§].", KB, "2", "5"],
    ["It takes 30 days [1–§].", KB, "2", "3"],
    ["It takes 30 days [kb-12; §].", KB, "kb-7", "kb-8"],
    ["It takes 30 days [kb-12 and §].", KB, "kb-7", "kb-8"],
    ["It takes 30 days [kb-12 §].", KB, "kb-7", "kb-8"],
    ["It takes 30 days [kb-6–§].", ["kb-6", "kb-7"], "kb-7", "kb-8"],
    ["It takes 30 days [§: Returns].", KB, "kb-7", "kb-8"],
    ["It takes 30 days [Source §: Returns].", KB, "2", "3"],
    ["It takes 30 days [Source 1: §].", FILES, "faq.md", "terms.md"],
    ["It takes 30 days [§, section Returns].", KB, "kb-7", "kb-8"],
    ["It takes 30 days [doc§].", NUMBERS, "4", "1"],
    ["It takes 30 days [§].", ["docs/faq.md"], "faq.md", "old/faq.md"],
    ["It takes 30 days (§).", ["doc_a", "doc_b"], "doc_b", "doc_z"],
    ["It takes 30 days (§).", ["3f2a9c1e-1111-4222"], "3f2a9c1e-1111-4222", "a9b2c0d4-9a99-4c22"],
    ["As sources 1 and § say, it takes 30 days.", KB, "2", "3"],
    ["It takes 30 days \ue200cite\ue202§\ue201", ["turn0search1"], "turn0search1", "turn0news7"],
    ["It takes 30 days [[§]].", KB, "kb-7", "kb-8"],
    ["It takes 30 days \\[§\\].", KB, "2", "3"],
    ["It takes 30 days **[§]**.", KB, "kb-7", "kb-8"],
    ["It takes 30 days `[§]`.", KB, "kb-7", "kb-8"],
    ["It takes 30 days[^§].", KB, "2", "3"],
    ["It takes 30 days [^§^].", KB, "2", "3"],
    ["It takes 30 days [#§].", KB, "2", "3"],
    ["It takes 30 days [@§].", WORDS, "returns", "other"],
    ["It takes 30 days [Source §].", KB, "2", "3"],
    ["It takes 30 days [Sources 1, §].", KB, "2", "3"],
    ["It takes 30 days [Source: §].", FILES, "faq.md", "terms.md"],
    ["It takes 30 days [source_id=§].", KB, "kb-7", "kb-8"],
    ["It takes 30 days [ID: §].", NUMBERS, "4", "2"],
    ["It takes 30 days [cite: §].", KB, "2", "8"],
    ["It takes 30 days [citation:§].", KB, "2", "8"],
    ["It takes 30 days [§, p. 3].", FILES, "faq.md", "terms.md"],
    ["It takes 30 days [§#page=3].", FILES, "faq.md", "terms.md"],
    ["It takes 30 days (§).", KB, "kb-7", "kb-8"],
    ["It takes 30 days (§).", FILES, "faq.md", "terms.pdf"],
    ["It takes 30 days (returns, §).", WORDS, "shipping", "warranty"],
    ["It takes 30 days (see §).", KB, "kb-7", "kb-8"],
    ["It takes 30 days (Source: §).", WORDS, "returns", "warranty"],
    ["It takes 30 days (*Source: §*).", WORDS, "returns", "warranty"],
    ["It takes 30 days (Document §).", KB, "2", "3"],
    ["It takes 30 days (as [§] says).", KB, "2", "3"],
    ["It takes 30 days (§).", ["Smith et al., 2020", "x"], "Smith et al., 2020", "Jones et al., 2021"],
    ["According to §, it takes 30 days.", KB, "kb-7", "kb-8"],
    ["According to `§`, it takes 30 days.", FILES, "faq.md", "terms.md"],
    ["According to Document §, it takes 30 days.", KB, "2", "3"],
    ["It takes 30 days. Source: §", WORDS, "returns", "warranty"],
    ["It takes 30 days.§", KB, "²", "³"],
    ["It takes 30 days<sup>§</sup>.", KB, "2", "3"],
    ["It takes 30 days<sup>[§]</sup>.", KB, "2", "3"],
    ["It takes 30 days <cite>§</cite>.", KB, "kb-7", "kb-8"],
    ['<cite id="§">It takes 30 days</cite>.', WORDS, "returns", "warranty"],
    ["It takes 30 days \\cite{§}.", WORDS, "returns", "warranty"],
    ["It takes 30 days【4:§†source】.", KB, "1", "2"],
    ["It takes 30 days【4:0†§】.", FILES, "faq.md", "terms.md"],
    ["It takes 30 days【§†L1-L4】.", KB, "2", "3"],
    ["It takes 30 days ([returns](§)).", URLS, URLS[0], "https://shop.example/return"],
    ["It takes 30 days [1](§).", URLS, `${URLS[0]}/`, "https://other.example/returns"],
    ["It takes 30 days [[§]](https://shop.example/x).", KB, "2", "3"],
    ["See [the FAQ](§).", FILES, "docs/faq.md", "docs/terms.md"],
    ["It takes 30 days, see §.", URLS, URLS[1], "https://shop.example/terms"],
    ["退货期限是30天【§】。", KB, "2", "3"],
    ["退货期限是30天（来源：§）。", FILES, "faq.md", "terms.md"],
    ["退货期限是30天[文档§]。", KB, "2", "3"],
    ["返品は30日以内です［§］。", KB, "２", "３"],
    ["مدة الإرجاع ثلاثون يومًا [§].", KB, "٢", "٣"],
    ["Es dauert 30 Tage (Quelle: §, S. 3).", FILES, "faq.md", "agb.pdf"],
    ["Срок — 30 дней [Источник §].", KB, "2", "3"],
    ["It takes 30 days.\n\nSources: kb-12, §", KB, "kb-7", "kb-8"],
    ["It takes 30 days.\n\nSources: [1], [§]", KB, "2", "3"],
    ["It takes 30 days.\n\n**Sources:**\n- returns\n- §", WORDS, "shipping", "warranty"],
    ["It takes 30 days.\n\n## References\n\n1. faq.md\n2. §", FILES, "Return Policy.pdf", "terms.md"],
    ["It takes 30 days.\n\nSources:\n1. returns\n2. §", WORDS, "shipping", "warranty"],
    ["It takes 30 days.\n\nSources:\nreturns\n§\nAnything else?", WORDS, "shipping", "Warranty Handbook"],
    ["It takes 30 days.\n\nSource(s): §", WORDS, "shipping", "warranty"],
    ["According to §, it takes 30 days.", KB, "kb\u20117", "kb\u20118"],
    ["It takes 30 days [2].\n\n[2] §", FILES, "faq.md", "terms.md"],
    ["It takes 30 days[^a].\n\n[^a]: §", KB, "kb-7", "kb-8"],
    ["It takes 30 days [2].\n\n[2]: §", KB, "kb-7", "https://made.up/page"],
    ["It takes 30 days [7].\n\nReferences:\n[7] Our FAQ (§)", FILES, "faq.md", "terms.md"],
    ['{"answer": "It takes 30 days.", "citations": ["kb-12", "§"]}', KB, "kb-7", "kb-8"],
    ['{"answer": "It takes 30 days [§].", "tags": ["a", "b"]}', KB, "2", "3"],
    ['```json\n{\n "answer": "30 days.",\n "sources": [\n  "§"\n ]\n}\n```', WORDS, "returns", "warranty"],
    ['{"answer": "30 days.", "sources": [{"id": §, "quote": "30"}]}', NUMBERS, "4", "5"],
  ])("%j with %j", async (style, ids, sound, invented) => {
    const score = await grader(citations());
    const passes = async (text) => (await score(answer(text, ids))).passed;
    const beside = (text) => (/^[{`]/.test(text) ? text : `Yes [${ids[0] ?? 1}]. ${text}`);
    const [good, bad] = [sound, invented].map((id) => style.replace("§", id));
    const found = [await passes(good), await passes(beside(good)), await passes(bad), await passes(beside(bad))];
    expect(found).toEqual([true, true, false, false]);
  });
});

test.each([
  "It takes 30 days.",
  "",
  "There are two ways: (1) by post, (2) in a shop.",
  "The room has 20 m² and x² is 4.",
  "Use `items[1]` or\n```js\nitems[2]\n```",
  "- [x] done\n- [ ] open",
  "He wrote “teh [sic] end [...]”.",
  "Track NK-1042 on [our page](https://shop.example/track).",
  "![logo](https://shop.example/logo.png)",
  "It is open source: anyone may read it.",
  "Write to [proofmark:email] (today, or in May, 2024).",
  "Sources:",
  "So $$a[i] = 1$$ and \\[ x = 2 \\].",
  "Reference: 88213\n\nDocuments:\n- passport",
])("%j cites nothing, which fails even when negated, and spoils no citation", async (text) => {
  for (const not of [false, true]) {
    expect(await grade(citations({ not }), answer(text, KB))).toMatchObject({
      passed: false,
      comment: "cites nothing",
    });
  }
  expect((await grade(citations(), answer(`Yes [kb-7].\n${text}`, KB))).comment).toBe("1 of 1 citation retrieved");
});

test("the value is the share of citations that were retrieved", async () => {
  expect(await grade(citations(), answer("One [kb-7][kb-7]. Two [kb-9].", KB))).toMatchObject({
    value: 0.5,
    passed: false,
    comment: '1 of 2 citations retrieved: "kb-9" was not retrieved',
  });
});

test("the row's context counts only where the subject reports none", async () => {
  const row = { context: [{ id: "a1", text: "Text." }] };
  expect((await grade(citations(), "Yes [a1].", row)).passed).toBe(true);
  expect((await grade(citations(), answer("Yes [a1].", []), row)).passed).toBe(false);
  await expect(grade(citations(), "Yes [a1].")).rejects.toMatchObject({ code: "context_missing" });
});

test("a pattern takes the place of the usual styles", async () => {
  const entry = citations({ pattern: "<<\\w+>>" });
  expect((await grade(entry, answer("Dear [name], yes <<returns>>.", WORDS))).passed).toBe(true);
  expect((await grade(entry, answer("Yes <<returns>> <<other>>.", WORDS))).value).toBe(0.5);
});

test("no text makes it throw, and an invented id fails whatever stands before it", async () => {
  const score = await grader(citations());
  const piece = fc.constantFrom("[", "]", "(", ")", "1", "kb-7", "\n", " ", ". ", "Sources:", "- ", "†", ":", "a", ",");
  const property = fc.asyncProperty(fc.array(piece, { maxLength: 12 }), async (pieces) => {
    expect((await score(answer(`${pieces.join("")}\n\nIt is so [kb-9].`, KB))).passed).toBe(false);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

describe("with a judge", () => {
  const context = [
    { id: "a", text: "Returns take 30 days." },
    { id: "b", text: "Shipping costs 5 euros." },
  ];
  const verdict = (verdict, unused = []) => ({ reasoning: "so", verdict, unused });

  test.each([
    ["Returns take 30 days [a]. Shipping is free [b].", ["Returns take 30 days [a].", "Shipping is free [b]."]],
    ["Returns take 30 days. [a] Shipping is free.[b]", ["Returns take 30 days. [a]", "Shipping is free.[b]"]],
    ["Hello! Dr. Lee says approx. 30 days [a]. Bye.", ["Dr. Lee says approx. 30 days [a]."]],
    ["- 30 days [a]\n- 1.5 euros [b]", ["- 30 days [a]", "- 1.5 euros [b]"]],
    ["Returns take 30 days.\n\n[a]", ["Returns take 30 days.\n\n[a]"]],
    ["退货需要30天。[a]运费免费[b]。", ["退货需要30天。[a]", "运费免费[b]。"]],
    ["One. Two.\n\nSources: a, b", ["One. Two."]],
    ["One [1]. Two.\n\nSources:\n[1] a", ["One [1]."]],
  ])("%j is judged as %j", async (finalText, sentences) => {
    using judge = scriptedJudge(() => verdict("supported"));
    expect((await judge.grade(citations({ judge: true }), { finalText, context })).passed).toBe(true);
    expect(judge.requests.map((request) => shown(request).sentence).sort()).toEqual(sentences.toSorted());
  });

  test("a sentence is shown only the passages that it cites", async () => {
    using judge = scriptedJudge((request) => verdict(request.text.includes("5 euros") ? "contradicted" : "supported"));
    const finalText = "Returns take 30 days [a]. Shipping is free [b]. So it is [c].";
    expect(await judge.grade(citations({ model: "judge" }), { finalText, context })).toMatchObject({
      value: 1 / 3,
      source: "JUDGE",
      comment: '1 of 3 citations supported: "Shipping is free [b]." is contradicted by "b", "c" was not retrieved',
    });
    expect(judge.requests).toHaveLength(2);
  });

  test("a source that adds nothing to a supported sentence does not count", async () => {
    using judge = scriptedJudge(() => verdict("supported", [2]));
    const score = await judge.grade(citations({ judge: true }), { finalText: "30 days [a][b].", context });
    expect(score).toMatchObject({ value: 0.5, passed: false });
  });

  test.each([
    ["no verdict", () => ({ reasoning: "so", unused: [] })],
    ["a refused request", () => failure(400)],
  ])("%s is an error", async (_, handler) => {
    using judge = scriptedJudge(handler);
    const scored = judge.grade(citations({ judge: true }), { finalText: "30 days [a].", context });
    await expect(scored).rejects.toHaveProperty("code");
  });
});
