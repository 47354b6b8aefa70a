import { plural } from "../core/util/text.ts";
import { formatEur } from "../reports/format.ts";
import { plainLine } from "../reports/plain.ts";
import type { Exploration } from "./exploration.ts";

const LOG_EVERY_MS = 10_000;

export function describeProgress({ rounds, caps, cases, findings, used }: Exploration, activity: string): string {
  const facts = [
    `round ${Math.min(rounds + 1, caps.rounds)}/${caps.rounds}: ${activity}`,
    plural(cases.length, "case"),
    plural(findings.filter(({ review }) => review?.upheld).length, "finding"),
    `${used.calls}/${caps.calls} calls`,
    used.eur > 0 && formatEur(used.eur),
  ];
  return facts.filter(Boolean).join(" · ");
}

/** On standard error: a line that redraws on a terminal, and now and then elsewhere. */
export function progressLine(): Disposable & { show(line: string): void } {
  const interactive = process.stderr.isTTY === true && !process.env.CI;
  let loggedAt = performance.now();
  return {
    show(line) {
      if (interactive) process.stderr.write(`\r\x1b[K\x1b[?7l${plainLine(line)}\x1b[?7h`);
      if (interactive || performance.now() - loggedAt < LOG_EVERY_MS) return;
      loggedAt = performance.now();
      console.error(plainLine(line));
    },
    [Symbol.dispose]: () => void (interactive && process.stderr.write("\r\x1b[K")),
  };
}
