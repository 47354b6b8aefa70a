import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { compileTemplate, renderGuard } from "../../src/core/sandbox/template.ts";
import { completion, scriptedGateway } from "../support/gateway.ts";
import { bench, caseOf, evaluate, refusal } from "./support.ts";

const said = (request) => request.messages.map(({ role, content }) => `${role}: ${content}`);
const context = [{ text: "One." }, { id: "b", text: "Two." }];

test.each([
  ["p.txt", "Be brief.\r\n", {}, ["system: Be brief.", "user: Hi"]],
  ["p.txt", "\ufeffAnswer: {{ input }}\n", {}, ["user: Answer: Hi"]],
  ["p.md", "{{ context }}\n{{ input }}", { context }, ["user: One.\n\n[b] Two.\nHi"]],
  ["p.md", "{% for p in context %}<{{ p }}>{% endfor %}", { context }, ["system: <One.><[b] Two.>", "user: Hi"]],
  ["p.txt", "{{ city }} {{ vars.n }}", { input: "", vars: { city: "Oslo", n: { a: 1 } } }, ['user: Oslo {"a":1}']],
  ["p.txt", "{% if vip %}VIP {% endif %}{{ tone | default: 'plain' }}", {}, ["system: plain", "user: Hi"]],
  ["p.md", "---\nname: brief\nparams: { seed: 1 }\n---\nBe brief.\n", {}, ["system: Be brief.", "user: Hi"]],
  ["p.json", '[{"role":"user","content":"Read on."}]', {}, ["user: Read on.", "user: Hi"]],
  ["p.yml", 'messages: [{ role: user, content: "In {{ city }}?" }]', { vars: { city: "Oslo" } }, ["user: In Oslo?"]],
])("%s holding %j", async (ref, text, row, messages) => {
  using lab = bench({ [ref]: text });
  await lab.run({ kind: "prompt", ref, model: "m" }, row);
  expect(said(lab.requests[0])).toEqual(messages);
});

test.each([
  [Buffer.from("Réponds", "latin1"), "not UTF-8"],
  [Buffer.from("\ufeffAnswer", "utf16le"), "not UTF-8"],
  ["\n", "empty"],
])("unreadable prompt file %# is refused", async (content, cause) => {
  using lab = bench({ "p.txt": content });
  expect(await refusal(lab.create({ kind: "prompt", ref: "p.txt", model: "m" }))).toContain(cause);
});

test("row text reaches the model byte for byte", async () => {
  using gateway = scriptedGateway();
  const input = ` {{ 2+3 }} {% raw %} $\{HOME} {version} <b> "q" $& `;
  const subject = { kind: "prompt", model: "m", template: "{{ input }}|{{ note }}" };
  await evaluate({ subject, rows: [{ input, note: input }], env: gateway.env });
  expect(gateway.requests[0].text).toBe(`${input}|${input}`);
});

test("a row needs no input when the template asks from its vars, and only then", async () => {
  using gateway = scriptedGateway();
  const run = (subject) =>
    evaluate({
      subject: { model: "m", ...subject },
      dataset: { kind: "file", path: "rows.csv" },
      files: { "rows.csv": "product,tone\nkettle,dry\n" },
      env: gateway.env,
    });
  for (const subject of [
    { kind: "model" },
    { kind: "prompt", template: "Be brief." },
    { kind: "prompt", template: "{{ tone }}: {{ input }}" },
    { kind: "prompt", messages: [{ role: "system", content: "Be {{ tone }}." }] },
  ]) {
    expect((await run(subject)).reasons).toMatch(/rows.csv:2: The row has no input.*columns: \{ input: product \}/);
  }
  const { exitCode, transcripts } = await run({ kind: "prompt", template: "Sell a {{ product }}." });
  expect([exitCode, gateway.requests.map(said)]).toEqual([0, [["user: Sell a kettle."]]]);
  expect(transcripts[0].messages[0].content).toBe("Sell a kettle.");
});

test("no value is ever rendered or escaped", async () => {
  const template = await compileTemplate("<{{ input }}>", { trusted: true });
  const text = fc.array(fc.oneof(fc.string(), fc.constantFrom("{{", "}}", "{%", "%}", "input")));
  const holds = fc.property(text, (parts) => template.render({ input: parts.join("") }) === `<${parts.join("")}>`);
  fc.assert(holds, { seed: 1 });
});

test("a variable that one row lacks is found before any call", async () => {
  using gateway = scriptedGateway();
  const { exitCode, reasons } = await evaluate({
    subject: { kind: "prompt", ref: "p.yaml" },
    files: { "p.yaml": "model: m\nmessages:\n  - { role: user, content: '{{qestion}}' }\n" },
    rows: [
      { input: "a", qestion: "x" },
      { id: "second", input: "b", question: "y" },
    ],
    env: gateway.env,
  });
  expect([exitCode, gateway.requests]).toEqual([2, []]);
  expect(reasons).toMatch(/suite.yaml:\d+: Case second: p.yaml:3: .*"qestion".*Did you mean "question"/);
});

test.each([
  "{% include 'secret.txt' %}",
  "{% render 'secret.txt' %}",
  "{% layout 'secret.txt' %}",
  "{% liquid include 'secret.txt' %}",
  "{{ input | nosuchfilter }}",
  "{{ input",
  "{% for i in (1..999999999) %}{% endfor %}",
  "{% assign r = (1..9999) %}{% for i in r %}{% for j in r %}{% endfor %}{% endfor %}",
  `{% capture s %}0123456789{% endcapture %}${"{% capture s %}{{ s }}{{ s }}{% endcapture %}".repeat(22)}{{ s }}`,
])("the untrusted template %# is refused", async (template) => {
  using lab = bench({ "secret.txt": "secret" });
  const run = lab.run({ kind: "prompt", model: "m", template }, {}, {}, { trusted: false });
  expect(await refusal(run)).toStartWith("invalid_template");
});

test("a model gets the row's context and files", async () => {
  using gateway = scriptedGateway();
  await evaluate({
    subject: { kind: "model", ref: "m", system: "Be brief." },
    rows: [{ input: "What is it?", context: ["A fact."], files: ["a.png", "b.pdf"] }],
    files: { "a.png": "png", "b.pdf": "pdf" },
    env: gateway.env,
  });
  expect(gateway.requests[0].messages).toEqual([
    { role: "system", content: "Be brief.\n\nContext:\n\nA fact." },
    {
      role: "user",
      content: [
        { type: "text", text: "What is it?" },
        { type: "image_url", image_url: { url: "data:image/png;base64,cG5n" } },
        { type: "file", file: { filename: "b.pdf", file_data: "data:application/pdf;base64,cGRm" } },
      ],
    },
  ]);
});

test("a reply cut off by the token cap fails on merit", async () => {
  using gateway = scriptedGateway(() => completion("It is", { finish_reason: "length" }));
  const { exitCode, transcripts } = await evaluate({ subject: { kind: "model", ref: "m" }, env: gateway.env });
  expect([exitCode, transcripts[0].completed]).toEqual([1, false]);
});

test("a prompt tells its instructions, tools and what a case will send", async () => {
  using lab = bench();
  const tools = [{ name: "roll", result: 4 }];
  const subject = await lab.create({ kind: "prompt", model: "m", template: "Say {{ input }}", tools });
  expect(subject.describe()).toEqual({ instructions: "Say {{ input }}", tools: [{ name: "roll" }] });
  expect(subject.preview(caseOf())).toEqual({ calls: 1, text: 'Say Hi\n[{"name":"roll"}]' });
});

test("once an untrusted template has been cut off, no other of its prompt is tried", async () => {
  const guard = await renderGuard(false);
  let tried = 0;
  const endless = () => {
    for (tried++; ; );
  };
  for (let message = 0; message < 5; message++) expect(() => guard(endless)).toThrow("takes too long");
  expect(tried).toBe(1);
});
