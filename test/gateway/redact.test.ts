import { expect, test } from "bun:test";
import { redact, registerSecret } from "../../src/core/util/redact.ts";

test("a secret is masked as it is, inside JSON and inside a URL", () => {
  const secret = 'p@ss"word\\4711';
  registerSecret(secret);
  expect(redact(`${secret} ${encodeURIComponent(secret)}`)).toBe("[redacted] [redacted]");
  expect(JSON.parse(redact(JSON.stringify({ said: secret })))).toEqual({ said: "[redacted]" });
});

test("a secret that contains another is masked whole", () => {
  registerSecret("token-4711");
  registerSecret("token-4711-and-more");
  expect(redact("token-4711-and-more")).toBe("[redacted]");
});

test.each(["", "none", "ollama", "anything", "not-needed", "lm-studio"])("the placeholder %j masks nothing", (word) => {
  registerSecret(word);
  expect(redact(`Say ${word}.`)).toBe(`Say ${word}.`);
});

test("a secret of digits is masked, and leaves the numbers that contain it", () => {
  registerSecret("471147");
  expect(redact('{"pin":"471147","score":0.471147,"ms":471147.5}')).toBe(
    '{"pin":"[redacted]","score":0.471147,"ms":471147.5}',
  );
});
