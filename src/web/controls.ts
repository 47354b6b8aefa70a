import { html } from "hono/html";
import { formatCount } from "../reports/format.ts";
import { type Content, type Html, visible } from "./parts.ts";

export const PAGE_SIZE = 50;

export interface Page<Item> {
  items: Item[];
  /** From 1. */
  number: number;
  size: number;
  total: number;
}

/** A page number that is out of range, or no number, gives the nearest page. */
export function pageOf<Item>(all: Item[], asked: string | undefined, size = PAGE_SIZE): Page<Item> {
  const number = Math.max(1, Math.min(Math.trunc(Number(asked)) || 1, Math.ceil(all.length / size)));
  return { items: all.slice((number - 1) * size, number * size), number, size, total: all.length };
}

export function pager({ number, size, total }: Page<unknown>, hrefOf: (page: number) => string): Content {
  const range = `${formatCount((number - 1) * size + 1)}–${formatCount(Math.min(total, number * size))} of ${formatCount(total)}`;
  const steps = stepper(range, number > 1 && hrefOf(number - 1), number * size < total && hrefOf(number + 1));
  return total > size && html`<footer>${steps}</footer>`;
}

export function stepper(position: string, previous?: string | false, next?: string | false): Html {
  const step = (href: string | false | undefined, rel: string, label: string): Html =>
    href
      ? html`<a class="button" rel="${rel}" href="${href}">${label}</a>`
      : html`<span class="button" aria-disabled="true">${label}</span>`;
  return html`<nav class="stepper" aria-label="Pages"><span>${position}</span>${step(previous, "prev", "Previous")}${step(next, "next", "Next")}</nav>`;
}

export type Choice = [value: string, label: string];

/** A value that is not among the choices is added to them, so that the form never hides a filter in force. */
export function select(name: string, label: string, choices: Choice[], chosen = ""): Html {
  const all: Choice[] = choices.some(([value]) => value === chosen) ? choices : [...choices, [chosen, chosen]];
  const options = all.map(
    ([value, text]) => html`<option value="${value}"${value === chosen && " selected"}>${visible(text)}</option>`,
  );
  return html`<label><span>${label}</span><select name="${name}">${options}</select></label>`;
}

export function hidden(fields: Record<string, string | number>): Content {
  return Object.entries(fields).map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`);
}
