import { html } from "hono/html";
import { isRecord } from "../../core/config/validate.ts";
import { messageOf } from "../../core/errors.ts";
import { asText } from "../../core/model/case.ts";
import type { Exploration } from "../../explore/exploration.ts";
import { isFaultRow, promotedRows } from "../../explore/promote/promote.ts";
import { behaviourRows, costRows, extentOf, factsOf, VERDICTS } from "../../explore/report.ts";
import { type FindingSummary, type Summary, summarize } from "../../explore/summary.ts";
import { headlineOf } from "../../reports/headline.ts";
import {
  badge,
  bullets,
  type Content,
  card,
  counted,
  empty,
  facts,
  fold,
  formatTime,
  type Html,
  heading,
  link,
  prose,
  type Tone,
  table,
  textTable,
  verdictBadge,
} from "../parts.ts";
import { conversation } from "../views/conversation.ts";
import { verdictBanner } from "../views/verdict.ts";

const TONES: Record<FindingSummary["state"], Tone> = { confirmed: "bad", unreviewed: "warn", dismissed: "quiet" };

const wrapped = (text: Content): Html => html`<div class="wrap">${text}</div>`;

/** Read as it is listed, so that a damaged one costs only its own row. */
export interface Listed {
  id: string;
  read(): Exploration;
}

export function explorationsView(listed: Listed[], advice: Content, footer: Content): Content {
  const rows = listed.map(listRow);
  const list =
    rows.length > 0
      ? table(["intent", "verdict", "confirmed findings", "extent", "started"], rows)
      : empty("No explorations yet", advice);
  return [heading([], "Explorations"), card("Newest first", [list, footer])];
}

function listRow({ id, read }: Listed): Content[] {
  const href = `/explorations/${encodeURIComponent(id)}`;
  try {
    const exploration = read();
    const summary = summarize(exploration);
    return [
      link(href, summary.intent, "wrap"),
      exploration.status === "running" ? badge("quiet", "Unfinished") : verdictBadge(summary.classification),
      summary.findings.filter(({ state }) => state === "confirmed").length,
      extentOf(summary),
      formatTime(exploration.startedAt),
    ];
  } catch (error) {
    return [wrapped([id, html`<p class="quiet">${messageOf(error)}</p>`]), badge("warn", "Unreadable"), "-", "-", "-"];
  }
}

/** `promotion` says how to promote it from here. */
export function explorationView(exploration: Exploration, promotion: Content): Content {
  const summary = summarize(exploration);
  const { intent, classification, reasons, findings, notCovered } = summary;
  const { id, brief, pinned, startedAt } = exploration;
  return [
    heading([link("/explorations", "Explorations")], intent),
    verdictBanner(classification, headlineOf({ classification, reasons }, VERDICTS), reasons),
    facts([
      ["Subject", Object.values(brief.source).join()],
      ["Started", formatTime(startedAt)],
      ["Extent", extentOf(summary)],
      ["Explorer", pinned?.explorer],
      ["Judge", pinned?.judge],
      ["Exploration", html`<code>${id}</code>`],
    ]),
    behavioursCard(summary),
    findings.map(findingCard),
    notCovered.length > 0 && card("Not covered", html`<div class="padded">${bullets(notCovered)}</div>`),
    promotionCard(exploration, promotion),
    card("Cost", textTable(costRows(summary))),
  ];
}

function behavioursCard(summary: Summary): Content {
  const [header = [], ...rows] = behaviourRows(summary);
  const lines = summary.behaviours.map(({ failed, gap }, index) => {
    const [rule, check, ...counts] = rows[index] ?? [];
    const standing = failed > 0 ? badge("bad", "fails") : gap ? badge("warn", "not covered") : badge("good", "holds");
    return [wrapped(rule), standing, wrapped(check), ...counts];
  });
  return (
    lines.length > 0 &&
    card("Behaviours", table(header.toSpliced(1, 0, "result"), lines), "a model wrote the rules and cases")
  );
}

function findingCard(finding: FindingSummary): Html {
  const { rule, state, turns, transcript, objection, review } = finding;
  // A transcript of one question and answer does not hold the question.
  const messages = transcript.messages ?? turns.map((content, turn) => ({ role: "user" as const, content, turn }));
  const reasons = html`<div><h3>Why it failed</h3><div class="why">${prose(objection)}</div><small>${factsOf(finding)}</small>${review !== undefined && fold("The explorer's opinion", prose(review), state === "dismissed")}</div>`;
  const example = html`<div><h3>Smallest example</h3>${conversation({ ...transcript, messages })}</div>`;
  return card(
    rule,
    html`<div class="padded"><div class="exchange">${example}${reasons}</div></div>`,
    badge(TONES[state], state),
  );
}

function promotionCard(exploration: Exploration, promotion: Content): Html {
  const rows = promotedRows(exploration).map(({ id, tags, input, turns }) => {
    const said = Array.isArray(turns) ? turns.map((turn) => (isRecord(turn) ? turn.input : turn)) : [input];
    return [
      wrapped(said.map((text) => prose(asText(text)))),
      isFaultRow({ id }) ? badge("bad", "fails") : badge("good", "holds"),
      wrapped(tags.slice(1).join(", ")),
      html`<code>${id}</code>`,
    ];
  });
  const body =
    rows.length > 0
      ? [table(["the user says", "today", "behaviours", "id"], rows), html`<footer><p>${promotion}</p></footer>`]
      : empty(
          "Nothing to promote yet",
          "It takes a confirmed finding, or a case that passes steadily. Explore with more rounds or calls.",
        );
  return card("What would be promoted", body, counted(rows.length, "case"));
}
