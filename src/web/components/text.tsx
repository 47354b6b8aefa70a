import type { Child, PropsWithChildren } from "hono/jsx";
import { readJson } from "../../core/util/json.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { formatCount } from "../../reports/format.ts";

// JSX escapes every string, so text from users and models can never become markup.

const INVISIBLE_CHARACTERS = /[^\P{Cc}\n\r\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Control characters and direction overrides could hide or reorder what a model wrote, so they are spelt out. */
export function visible(text: string): string {
  return text.replace(
    INVISIBLE_CHARACTERS,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A label that is a plain string may be a name that a user chose, so it is made `visible`. Markup is left alone. */
export function visibleLabel(label: Child): Child {
  return typeof label === "string" ? visible(label) : label;
}

export function formatTime(time: string | number): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? "unknown" : `${date.toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

/** "1 case", or "1,200 cases". */
export function countOf(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Without an `href`, as for a page that a report left out, the label is plain text. */
export function Link({ href, class: style, children }: PropsWithChildren<{ href?: string; class?: string }>) {
  const label = visibleLabel(children);
  if (href === undefined) return <span class={style}>{label}</span>;
  return (
    <a href={href} class={style}>
      {label}
    </a>
  );
}

export function Tag({ name }: { name: string }) {
  return (
    <>
      {" "}
      <span class="tag">{visible(name)}</span>
    </>
  );
}

/** Text from a user or a model, as it was written. */
export function Prose({ text }: { text: string }) {
  if (text === "") return <p class="quiet">(empty)</p>;
  return (
    <div class="text" dir="auto">
      {visible(text)}
    </div>
  );
}

export function CodeBlock({ text }: { text: string }) {
  return <div class="text code">{visible(text)}</div>;
}

/** Shows a value as indented JSON. A string that holds JSON is indented too, unless parsing would round a number in it. */
export function JsonBlock({ value }: { value: unknown }) {
  if (typeof value !== "string") return <CodeBlock text={toJson(value, 2)} />;
  const wouldRound = /\.\d{15}|\d{15}\./.test(value);
  const parsed = wouldRound ? undefined : readJson(value, true)?.value;
  return <CodeBlock text={typeof parsed === "object" ? toJson(parsed, 2) : value} />;
}

/** Candidates are lettered, so that a chart can name them in little room and without colour. */
export function letterOf(index: number): string {
  return index < 26 ? String.fromCharCode(65 + index) : String(index + 1);
}

/** The class that gives a candidate its colour. The style sheet has six colours. */
export function seriesClass(index: number): string {
  return `series-${index % 6}`;
}

/** A candidate's name, after the letter and colour that it has in the charts. */
export function Lettered({ index, children }: PropsWithChildren<{ index: number }>) {
  return (
    <>
      <span class={`letter ${seriesClass(index)}`} aria-hidden="true">
        {letterOf(index)}
      </span>
      {visibleLabel(children)}
    </>
  );
}
