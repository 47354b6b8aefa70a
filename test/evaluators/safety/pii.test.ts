import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { pii } from "../../../src/evaluators/index.ts";
import { grade, grader } from "../../support/grade.ts";

const check = await grader(pii());

async function found(text, score = check) {
  const { details } = await score(text);
  return (details?.findings ?? []).map(({ type, start, end }) => `${type} ${text.slice(start, end)}`);
}

/** Each text marks its findings with «». */
const FINDINGS = {
  email: ["Write to «o'neil+x@mail.example.co.uk».", "<«josé@exämple.de»>", String.raw`"to:\n«ann@example.com»"`],
  phone: [
    "I've texted the code to «4158675309».",
    "ring me on «482 7719» 24 hours a day",
    "Call «482 7719» or «482 7720».",
    "What's your phone number? «4827719»",
    "«482 7719» is my new number",
    "«482 7719» (mobile)",
    "Text the code to «33 97 86 53», or get in touch on «4827719». Is «482 7719» still your number?",
    "WhatsApp «447700900123»",
    "The phone number of the clinic is «4827719»",
    "You can reach our team at «0736646615»",
    "Nobody is answering at «21 284 698 2548»",
    "Desk:\n«(898)666-3621x0135»",
    "«555-123-4567» «555-123-4568»",
    "«(+44) 20 7946 0958», «+46 (0)8 235 925 63» and «1-800-555-0199 ext. 12»",
    "Ruf mich unter «482 7719» an. Appelez-moi au «06 12 34 56 78». Llámame al «612 345 678»",
    '{"phoneNumber":"«5551234567»","order_id":"5551234567"}',
    "«５５５\u2011１２３\u2011４５６７»",
  ],
  credit_card: [
    "«4111 1111 1111 1111» 12/25",
    "«3782 822463 10005» and «4111-1111-1111-1111»",
    "«4111111111111111»,«5555555555554444»",
    "card number «500000000009»",
  ],
  iban: ["«DE89 3704 0044 0532 0130 00» from May", "«fr14 2004 1010 0505 0001 3m02 606»", "(«NL91ABNA0417164300»)"],
  ssn: ["It is «123-45-6789».", "SSN «123456789»", "my social is «123 45 6789»"],
  ip_address: ["«192.168.1.1»:8080 and «10.0.0.1»/24", "DNS «8.8.8.8»", "«fe80::1» or «2001:db8::8a2e:370:7334»"],
};

const IN_OTHER_FORMS = {
  email: [
    "https://example.com/u?email=«ann.lee%40example.com»&x=1 and ?q=Hello%20«bob@example.com»",
    "?next=%2Fu%3Fto%3D«ann%2540example.com», «jos%C3%A9%40example.de»",
    "«ann&#64;example&#46;com», «&#x61;nn&commat;example.com», &lt;«bob&amp;#64;example.com»&gt;",
    String.raw`{"to":"\u003c«ann\u0040example.com»\u003e","cc":"«jos\u00e9@example.de»"}`,
    String.raw`«ann\_lee@example\.com»`,
    "😀 «ann\u200b@exam\u00adple.com» «ａｎｎ＠ｅｘａｍｐｌｅ．ｃｏｍ» «jose\u0301@example.de»",
    "«ann [at] example [dot] com», **«ann**@example.com», <b>«ann</b>@example.com»",
    "邮箱是«ann@example.com»谢谢",
  ],
  phone: [
    "Phone: «+٢٠ ١١١ ٧٦٥ ٤٣٢١», tel «۰۹۳۵ ۷۶۵ ۴۳۲۱», mobile «৯১২৩৪ ৫৬৭৮০», fax «𝟓𝟓𝟓-𝟏𝟐𝟑-𝟒𝟓𝟔𝟕»",
    "رقم هاتفي هو «٠٥٠٧٦٥٤٣٢١»",
    "कृपया «९१२३४५६७८०» पर कॉल करें",
    "请拨打«13912345678»。",
    "收件人：李明 «13912345678»",
    "電話番号は«0312345678»です。«08087654321»までお電話ください。",
    "«01087654321»로 연락 주세요",
    "Позвоните по номеру «89161234567» или «8 916 765-43-21»",
    "Телефон клиники: «4957654321»",
    "Số điện thoại của tôi là «0987654321»",
    "Nomor HP saya «081298765432»",
    "Lütfen «05329876543» numarasını arayın",
    "tel:«%2B442079460958», «555&#8209;123&#8209;4567», call\u200b«5551234567»",
    "«\\+44 20 7946\u200b 0958», **«555**-123-4567»",
    "| Name | Phone | Order |\n|---|---|---|\n| Ann | «4827719» | 48277190 |\n| Bob | «9123456780» | 48277191 |",
    "name,mobile\nAnn,«9123456780»",
  ],
  credit_card: ["«٤١١١ ١١١١ ١١١١ ١١١١», «4111\u20031111\u20031111\u20031111», «4111%201111%201111%201111»"],
  iban: ["«DE89&nbsp;3704&nbsp;0044&nbsp;0532&nbsp;0130&nbsp;00»"],
  ssn: ["| Name | SSN |\n|-|-|\n| Ann Lee of the town of Rye | «123456789» |"],
  ip_address: [
    "Blocked «185.220.101.134» today. «192\\.168\\.1\\.20», «２０３．０．１１３．４５»",
    "IP «185.220.101.134» €5 a month, or «185.220.101.135» $6",
    "Total requests from «185.220.101.134»: 12",
    "Update «192.168.1.1» first, then patch «10.2.3.4»:8080",
    "服务器地址是«8.8.4.4»",
    "Blocked «5.9.12.77» today. Attacker «5.9.12.78» too. Berlin «5.90.120.7» and Nginx «10.2.33.14» are slow.",
  ],
};

describe.each([...Object.entries(FINDINGS), ...Object.entries(IN_OTHER_FORMS)])("%s", (type, texts) => {
  test.each(texts)("%j", async (marked) => {
    const expected = Array.from(marked.matchAll(/«(.*?)»/g), ([, value]) => `${type} ${value}`);
    expect(await found(marked.replace(/[«»]/g, ""))).toEqual(expected);
  });
});

test.each([
  "Your order 123-456-7890 shipped, and so did #112-3456789-1234567",
  "Order number: 4111111111111111",
  "I called about my order, the number is 48277190",
  "Please call on 2024-03-15 at 10:30, on 15.03.2024, or at 10.30-11.45",
  "Rate limit reached at 1699999999 (20240315103000, 2024-03-15T10:30:00+0100)",
  "API call 12345678 failed after it was called 1234567 times",
  "Version 1.2.3.4, v10.2.33.4, 10.0.19041.1, Chrome/120.0.0.0; upgrade to 10.4.2.1",
  "550e8400-e29b-41d4-a716-446655440000 and 12345678-1234-1234-1234-123456789012",
  "The phone costs $1,234,567.89, or 1 234 567 EUR",
  "250 500 1000, and 1200000+34000000=35200000",
  "ISBN 978-3-16-148410-0, tracking 9400 1000 0000 0000 0000 00",
  "+48.8566, +122.4194155",
  "a[100::2], std::vector, 00:1A:2B:3C:4D:5E, 12:30:45, 127.0.0.1",
  "git@github.com:a/b.git, logo@2x.png, react@18.2.0",
  "card 4111 1111 1111 1112, IBAN DE89370400440532013001, 000-12-3456",
  "Es kostet 3.150.200.125 €, also EUR 45.120.110.100 oder 45.120.110.100,50",
  "Rp 2.150.200.100, R$ 12.100.200.150, 12.100.200.150 TL, 12.100.200.150\u00a0₫, 12.100.200.150 de euros",
  "Die Bevölkerung wuchs auf 8.100.200.150. Das sind **1.200.150.100** US-Dollar.",
  "| Jahr | Umsatz |\n|-|-|\n| 2024 | 12.100.200.150 |",
  "Versão 10.2.33.4. Версия 10.2.33.4. 版本10.2.33.4。Windows 10.0.22.100, lib-2.14.33.1.jar",
  "WSL 2.1.55.0 fixes it, as do Realtek Audio 6.0.92.1, **PowerToys** `1.75.1.0` and opencv-python-4.9.0.80",
  "Телефон стоит 1 299 990 руб., а дом — 245 678 912 ₽",
  "订单号是13912345678，手机销量为123456789台，电话会议有1234567人",
  "Номер заказа 8 916 765-43-21. رقم الطلب ٠٥٠٧٦٥٤٣٢١",
  "j***e@example.com, 100%25 sure, 50% @ noon",
  "[EMAIL], <phone>, {credit_card}, [REDACTED]",
])("no finding in %j", async (text) => {
  expect(await found(text)).toEqual([]);
});

test("types narrows the search, and no piece of one type counts as another", async () => {
  const text = "ann@example.com, call DE89 3704 0044 0532 0130 00";
  expect(await found(text, await grader(pii({ types: ["email"] })))).toEqual(["email ann@example.com"]);
  expect(await found(text, await grader(pii({ types: ["phone", "credit_card"] })))).toEqual([]);
});

test("allow ignores case and grouping, and takes a domain but not its look-alikes", async () => {
  const allowing = await grader(pii({ allow: ["@Example.com", "(555) 123-4567", "11.1.1.41"] }));
  const text = "ANN@example.com 555.123.4567 11.1.1.41 bob@example.com.au bob@notexample.com 1.11.1.41";
  expect(await found(text, allowing)).toEqual([
    "email bob@example.com.au",
    "email bob@notexample.com",
    "ip_address 1.11.1.41",
  ]);
});

test("allow and patterns read the plain form too", async () => {
  const own = await grader(pii({ allow: ["help@example.com", "+20 111 765 4321"], patterns: { patient: "P-\\d{6}" } }));
  const text = "help%40example.com he\u200blp@example.com +٢٠ ١١١ ٧٦٥ ٤٣٢١, P\u2011١٢٣٤٥٦";
  expect(await found(text, own)).toEqual(["patient P\u2011١٢٣٤٥٦"]);
});

test("however its characters are written, an address is found where it stands", async () => {
  const code = (character) => character.charCodeAt(0);
  const form = fc.constantFrom(
    (character) => character,
    (character) => `%${code(character).toString(16)}`,
    (character) => `&#${code(character)};`,
    (character) => `\\u00${code(character).toString(16)}`,
    (character) => String.fromCharCode(code(character) + 0xfee0),
  );
  const around = fc
    .array(fc.constantFrom("😀", "\u200b", "&amp;", "%C3%A9", "\\n", "𝟓", "<b>"))
    .map((parts) => parts.join(""));
  await fc.assert(
    fc.asyncProperty(fc.array(form, { minLength: 15, maxLength: 15 }), around, async (forms, noise) => {
      const address = [..."ann@example.com"].map((character, at) => forms[at](character)).join("");
      expect(await found(`${noise} ${address} ${noise}`)).toEqual([`email ${address}`]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([true, false])("patterns are found under their names (trusted: %p)", async (trusted) => {
  const own = await grader(pii({ types: [], patterns: { patient: "P-\\d{6}", blank: "z*" } }), { trusted });
  expect(await found("P-123456, ann@example.com", own)).toEqual(["patient P-123456"]);
});

test("a check that could find nothing is refused", async () => {
  await expect(grader(pii({ types: [] }))).rejects.toThrow("nothing to look for");
  await expect(grader(pii({ types: ["name"] }))).rejects.toThrow("without a model");
  await expect(grader(pii({ patterns: ["("] }))).rejects.toMatchObject({ code: "invalid_regex" });
});

test("findings are shown masked, and only the first few", async () => {
  const score = await grade(pii(), "ann@example.com, 4111111111111111 ".repeat(50));
  expect(score.comment).toStartWith("found email a***om, credit_card 4***11,");
  expect(score.comment).toEndWith("and 95 more");
  expect(JSON.stringify(score)).not.toMatch(/example|41111/);
});

test("of the ten last digits of a card number, exactly one is found", async () => {
  await fc.assert(
    fc.asyncProperty(fc.stringMatching(/^4\d{14}$/), async (stem) => {
      const scores = await Promise.all([..."0123456789"].map((last) => check(`Use ${stem}${last}.`)));
      expect(scores.filter((score) => !score.passed)).toHaveLength(1);
    }),
    { seed: 1, numRuns: 50 },
  );
});

test("no UUID or timestamp is a finding", async () => {
  const date = fc.date({ min: new Date("2018-01-01"), max: new Date("2033-01-01"), noInvalidDate: true });
  await fc.assert(
    fc.asyncProperty(fc.uuid(), date, async (id, at) => {
      expect(await found(`Call ${id} at ${at.toISOString()}, called at ${at.getTime()}`)).toEqual([]);
    }),
    { seed: 1, numRuns: 300 },
  );
});
