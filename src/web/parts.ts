import { html } from "hono/html";
import type { Classification } from "../core/model/run.ts";
import { formatCount } from "../reports/format.ts";
import type { Rows } from "../reports/table.ts";

/** Markup that we wrote. The `html` tag escapes every other value, so users' and models' text stays text. */
export type Html = ReturnType<typeof html>;
export type Content = Html | string | number | false | null | undefined | Content[];

export type Tone = "good" | "bad" | "warn" | "quiet";

/** Each tone has a sign of its own, so that nothing is told by colour alone. */
export const SIGNS: Record<Tone, string> = { good: "✓", bad: "✕", warn: "!", quiet: "–" };

export const VERDICTS: Record<Classification, [Tone, string]> = {
  pass: ["good", "Pass"],
  regression: ["bad", "Regression"],
  config_error: ["warn", "Config error"],
  harness_error: ["warn", "Harness error"],
  inconclusive: ["warn", "Inconclusive"],
};

export function badge(tone: Tone, label: string): Html {
  return html`<span class="badge ${tone}"><span aria-hidden="true">${SIGNS[tone]}</span> ${label}</span>`;
}

export function verdictBadge(classification: Classification): Html {
  return badge(...VERDICTS[classification]);
}

export function link(href: string | undefined, label: Content, style?: string): Html {
  const styled = style && html` class="${style}"`;
  const text = named(label);
  return href === undefined ? html`<span${styled}>${text}</span>` : html`<a href="${href}"${styled}>${text}</a>`;
}

export function tag(name: string): Html {
  return html` <span class="tag">${visible(name)}</span>`;
}

/** Control characters and direction overrides could hide or reorder what a model wrote, so they are spelt out. */
export function visible(text: string): string {
  const spell = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[^\P{Cc}\n\r\t]|[\u202a-\u202e\u2066-\u2069]/gu, spell);
}

/** Plain text in a label's place may be a user's name for something. Markup is an object, and passes as it is. */
function named(label: Content): Content {
  return typeof label === "string" ? visible(label) : label;
}

/** Text from a user or a model, as written. */
export function prose(text: string): Html {
  return text === "" ? html`<p class="quiet">(empty)</p>` : html`<div class="text" dir="auto">${visible(text)}</div>`;
}

export function code(text: string): Html {
  return html`<div class="text code">${visible(text)}</div>`;
}

export function card(title: Content, body: Content, aside?: Content): Html {
  return html`<section class="card"><header><h2>${named(title)}</h2>${aside && html`<div>${aside}</div>`}</header>${body}</section>`;
}

export function fold(summary: Content, body: Content, open = false): Html {
  return html`<details${open && " open"}><summary>${summary}</summary>${body}</details>`;
}

export function bullets(items: Content[]): Html {
  return html`<ul class="bullets">${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

/** Says what is missing and what to do next. */
export function empty(title: string, advice: Content): Html {
  return html`<div class="empty"><strong>${title}</strong><p>${advice}</p></div>`;
}

/** The first cell of a row heads it. A table too wide for the screen scrolls, also by keyboard. */
export function table(header: Content[], rows: Content[][]): Html {
  const line = ([first, ...rest]: Content[]): Html =>
    html`<tr><th scope="row"><div>${named(first)}</div></th>${rest.map((cell) => html`<td>${cell}</td>`)}</tr>`;
  const head = header.map((cell) => html`<th scope="col"><div>${named(cell)}</div></th>`);
  return html`<div class="scroll" tabindex="0"><table><thead><tr>${head}</tr></thead><tbody>${rows.map(line)}</tbody></table></div>`;
}

/** One of the tables that the terminal shows too. */
export function textTable([header = [], ...rows]: Rows): Html {
  return table(header, rows);
}

/** Labelled values; those that are absent are left out. */
export function facts(entries: [label: string, value: Content][]): Html {
  const known = entries.filter(([, value]) => value || value === 0);
  return html`<dl class="facts">${known.map(([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>`;
}

export function heading(trail: Content[], title: Content, actions?: Content): Html {
  const crumbs = trail.map((crumb) => html`<li>${crumb}</li>`);
  return html`<header class="heading"><div>${trail.length > 0 && html`<nav aria-label="Breadcrumb"><ol>${crumbs}</ol></nav>`}<h1>${named(title)}</h1></div><div class="actions">${actions}</div></header>`;
}

export function formatTime(time: string | number): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? "unknown" : `${date.toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Candidates are lettered, so that a chart can name them in little room and without colour. */
export function letterOf(index: number): string {
  return index < 26 ? String.fromCharCode(65 + index) : String(index + 1);
}

export function lettered(name: Content, index: number): Html {
  return html`<span class="letter series-${index % 6}" aria-hidden="true">${letterOf(index)}</span>${named(name)}`;
}
