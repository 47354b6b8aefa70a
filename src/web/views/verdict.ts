import { html } from "hono/html";
import type { Classification, Reason, RunRecord } from "../../core/model/run.ts";
import { isUnfinished } from "../../core/model/run.ts";
import { headlineOf } from "../../reports/headline.ts";
import {
  badge,
  bullets,
  type Content,
  counted,
  fold,
  type Html,
  SIGNS,
  type Tone,
  VERDICTS,
  verdictBadge,
  visible,
} from "../parts.ts";

/** More would push the gates off the screen. */
const REASONS_SHOWN = 6;

export function runBadge(run: RunRecord): Html {
  return isUnfinished(run) ? badge("quiet", "Unfinished") : verdictBadge(run.classification);
}

export function banner(tone: Tone, headline: Content, body?: Content): Html {
  return html`<section class="banner ${tone}"><span class="seal" aria-hidden="true">${SIGNS[tone]}</span><div><h2>${headline}</h2>${body}</div></section>`;
}

/** `meaning` follows the verdict's name. */
export function verdictBanner(classification: Classification, meaning: string, reasons: Reason[]): Html {
  const [tone, word] = VERDICTS[classification];
  const sentences = reasons.map(({ candidate, message, code }) => [
    candidate !== undefined && html`<strong>${visible(candidate)}</strong>: `,
    html`${visible(message)} <code class="quiet">${code}</code>`,
  ]);
  const headline = html`${classification === "pass" ? word : `Fail · ${word}`}<span>: ${meaning}</span>`;
  const [first, rest] = [sentences.slice(0, REASONS_SHOWN), sentences.slice(REASONS_SHOWN)];
  return banner(tone, headline, [
    first.length > 0 && bullets(first),
    rest.length > 0 && fold(counted(rest.length, "more reason"), bullets(rest)),
  ]);
}

export function runBanner(run: RunRecord): Html {
  if (isUnfinished(run)) {
    const state = html`<p>The run is still going, or was stopped. The cases below are those finished so far.</p>`;
    return banner("quiet", "Unfinished: no verdict yet", state);
  }
  const { classification, candidates } = run;
  const reasons = candidates.length > 1 ? run.reasons : run.reasons.map(({ code, message }) => ({ code, message }));
  return verdictBanner(classification, headlineOf(run), reasons);
}
