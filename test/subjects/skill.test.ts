import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { uploadedFiles } from "../../src/core/config/files.ts";
import { parseSkillFile } from "../../src/subjects/chat/skill-folder.ts";
import { scriptedGateway, toolCalls } from "../support/gateway.ts";
import { noShared, sharedPath, sharedText } from "../support/shared.ts";
import { bench, evaluate, refusal } from "./support.ts";

const skillFile = (name, description = `About ${name}.`) =>
  `---\nname: ${name}\ndescription: ${description}\n---\nBody of ${name}.\n`;
const FILES = {
  "skills/notes/SKILL.md": skillFile("notes"),
  "skills/notes/references/style.md": "House style.",
  "skills/notes/logo.png": "\0png",
  "skills/notes/.env": "private",
  "skills/notes/evals/evals.json": "private",
  "skills/audit/SKILL.md": skillFile("audit"),
  "outside/secret.txt": "private",
};
const subject = { kind: "skill", ref: "skills/notes", model: "m" };
const load = (name) => ({ name: "load_skill", arguments: { name } });
const read = (path) => ({ name: "read_skill_file", arguments: { name: "notes", path } });

test("the description comes first, the body when picked, a file when asked for", async () => {
  const script = [toolCalls(load("notes")), toolCalls(read("./references/style.md")), "done"];
  using lab = bench(FILES, (_, index) => script[index]);
  await lab.run({ ...subject, rivals: ["skills/audit"] });
  const seen = (text) => lab.requests.map((request) => request.text.includes(text));
  expect(lab.requests[0].text).toContain("- audit: About audit.\n- notes: About notes.");
  expect(seen("Body of notes")).toEqual([false, true, true]);
  expect(seen("House style")).toEqual([false, false, true]);
  expect(seen("Body of audit")).toEqual([false, false, false]);
});

test("nothing outside the folder, hidden or holding the answers can be read", async () => {
  const paths = ["../../outside/secret.txt", "link.txt", "linked/secret.txt", ".env", "evals/evals.json", "logo.png"];
  using lab = bench(FILES, (_, index) => (index > 0 ? "done" : toolCalls(load("notes"), ...paths.map(read))));
  const at = (path) => join(lab.dir.path, path);
  symlinkSync(at("outside/secret.txt"), at("skills/notes/link.txt"));
  symlinkSync(at("outside"), at("skills/notes/linked"));
  symlinkSync(at("skills/notes/references/style.md"), at("skills/notes/inside.md"));
  symlinkSync(at("skills/notes/.env"), at("skills/notes/settings.md"));
  paths.push("settings.md", at("outside/secret.txt"), "constructor");
  const [loaded, ...reads] = (await lab.run(subject)).toolCalls;
  expect(loaded.result).toEndWith("for read_skill_file: inside.md, logo.png, references/style.md");
  expect(reads.filter(({ error }) => error)).toHaveLength(paths.length);
  expect(lab.requests[1].text).not.toContain("private");
});

test("a dataset in the skill's folder is withheld", async () => {
  using gateway = scriptedGateway((_, index) => (index > 0 ? "done" : toolCalls(load("notes"), read("cases.csv"))));
  const files = { ...FILES, "skills/notes/cases.csv": "input,expected\nHi,the right answer\n" };
  await evaluate({ subject, dataset: { kind: "file", path: "skills/notes/cases.csv" }, files, env: gateway.env });
  expect(gateway.requests[1].text).toContain("Body of notes");
  expect(gateway.requests[1].text).not.toMatch(/the right answer|cases\.csv/);
});

test("candidates with and without the skill show what it adds", async () => {
  using gateway = scriptedGateway(({ tools, messages }) =>
    tools && messages.length === 2 ? toolCalls(load("notes")) : messages.at(-1).content,
  );
  const { run } = await evaluate({
    subject,
    candidates: [{ name: "with" }, { name: "without", params: { skill: false } }],
    rows: [{ input: "Hi", expected: "Body of notes" }],
    evaluators: ["contains"],
    files: FILES,
    env: gateway.env,
  });
  expect(run.candidates.map(({ classification }) => classification)).toEqual(["pass", "regression"]);
  expect(gateway.requests).toContainEqual({ model: "m", messages: [{ role: "user", content: "Hi" }] });
});

test("a skill can start loaded, as when a user invokes it", async () => {
  using lab = bench(FILES);
  const { tools } = await lab.run(subject, {}, { params: { skill: "loaded" } });
  expect(lab.requests[0].text).toStartWith("Body of notes.");
  expect(tools.map(({ name }) => name)).toEqual(["read_skill_file"]);
});

test("skill_triggered tells the skill from its rival", async () => {
  using gateway = scriptedGateway(({ messages }) => (messages[2] ? "done" : toolCalls(load(messages[1].content))));
  const { cases } = await evaluate({
    subject: { ...subject, rivals: ["skills/audit"] },
    rows: ["notes", "audit"].map((input) => ({ id: input, input })),
    evaluators: ["skill_triggered"],
    files: FILES,
    env: gateway.env,
  });
  expect(Object.fromEntries(cases.map(({ id, status }) => [id, status]))).toEqual({ notes: "passed", audit: "failed" });
});

test("skill_triggered refuses a name that is neither the skill's nor a rival's", async () => {
  using gateway = scriptedGateway(() => "done");
  const runWith = (name) =>
    evaluate({
      subject: { ...subject, rivals: ["skills/audit"] },
      evaluators: [{ kind: "skill_triggered", params: { name, should_trigger: false } }],
      files: FILES,
      env: gateway.env,
    });
  expect((await runWith("audit")).exitCode).toBe(0);
  expect(await runWith("ntoes")).toMatchObject({ exitCode: 2, reasons: expect.stringContaining('"notes"') });
});

test("a draft runs untrusted, in place or uploaded", async () => {
  using lab = bench({}, ({ messages }) => (messages[2] ? "done" : toolCalls(read("a.md"), read("../b.md"))));
  const draft = { "SKILL.md": skillFile("notes"), "a.md": "A" };
  const uploads = [...Object.entries(draft).map(([path, text]) => [`notes/${path}`, text]), ["b.md", "B"]];
  const scope = {
    trusted: false,
    files: uploadedFiles(new Map(uploads.map(([path, text]) => [path, new Blob([text])]))),
  };
  for (const source of [{ files: draft }, { ref: "notes/SKILL.md" }]) {
    const { toolCalls } = await lab.run({ kind: "skill", model: "m", ...source }, {}, {}, scope);
    expect(toolCalls.map(({ result }) => result)).toEqual(["A", undefined]);
  }
});

test("the hash follows every file of the skill", async () => {
  using lab = bench(FILES);
  const before = (await lab.create(subject)).hash;
  lab.dir.write("skills/notes/references/style.md", "Another style.");
  expect((await lab.create(subject)).hash).not.toBe(before);
});

test.each([
  ["Use when: asked", "Use when: asked"],
  ["It's for notes.\n  Use when: asked", "It's for notes. Use when: asked"],
  ["Notes.\nargument-hint: [from] [to]\nwhen_to_use: Say: notes\nmetadata:", "Notes."],
  ["Notes. # to do: more", "Notes."],
  ['"Quoted: fine"', "Quoted: fine"],
  [">\n  Folded: over\n  lines", "Folded: over lines"],
])("the description %j is read", async (written, description) => {
  const text = `\ufeff${skillFile("notes", written)}`.replaceAll("\n", "\r\n");
  expect(parseSkillFile(text, "SKILL.md")).toEqual({ name: "notes", description, body: "Body of notes." });
});

test.each([
  ["rückgabe", "rückgabe"],
  ["rückgabe", "rückgabe".normalize("NFD")],
  ["返品-2", "返品-2"],
])("a skill may be called %s, however its folder's name is stored", async (name, folder) => {
  using lab = bench({ [`${folder}/SKILL.md`]: skillFile(name) }, (_, index) =>
    index ? "done" : toolCalls(load(name)),
  );
  const { toolCalls: calls } = await lab.run({ kind: "skill", model: "m", ref: folder });
  expect(calls[0].result).toBe(`Body of ${name}.`);
});

test.each([
  [skillFile("Über"), /SKILL.md:2: name/],
  [skillFile("no_tes"), /SKILL.md:2: name/],
  ["No front matter", /SKILL.md:1: .*no front matter/],
  [skillFile("Notes"), /SKILL.md:2: name/],
  [skillFile("no--tes"), /SKILL.md:2: name/],
  [skillFile("other"), /folder's is "notes"/],
  [skillFile("notes", "x".repeat(1025)), /SKILL.md:3: description/],
  ["---\nname: notes\n---\n", /description.*missing/],
])("invalid skill %# is refused", async (text, error) => {
  using lab = bench({ "skills/notes/SKILL.md": text });
  expect(await refusal(lab.create(subject))).toMatch(error);
});

test.skipIf(noShared)("published skills load with their right front matter", async () => {
  const answers = JSON.parse(sharedText("data/skill-files/answers.json"));
  expect(answers).toHaveLength(4);
  for (const { folder, front_matter } of answers) {
    using lab = bench({}, (_, index) => (index > 0 ? "done" : toolCalls(load(front_matter.name))));
    const { toolCalls: calls } = await lab.run({ ...subject, ref: sharedPath(`data/skill-files/${folder}`) });
    expect(lab.requests[0].text).toContain(`- ${front_matter.name}: ${front_matter.description}\n`);
    expect(calls[0].result).toContain(sharedText(`data/skill-files/${folder}/SKILL.md`).trim().slice(-200));
  }
});
