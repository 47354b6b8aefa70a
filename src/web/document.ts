import { hash as cryptoHash } from "node:crypto";
import { html, raw } from "hono/html";
import base from "./assets/base.css" with { type: "text" };
import cases from "./assets/cases.css" with { type: "text" };
import charts from "./assets/charts.css" with { type: "text" };
import controls from "./assets/controls.css" with { type: "text" };
import keys from "./assets/keys.browser.js" with { type: "text" };
import partStyles from "./assets/parts.css" with { type: "text" };
import report from "./assets/report.browser.js" with { type: "text" };
import tables from "./assets/tables.css" with { type: "text" };
import theme from "./assets/theme.browser.js" with { type: "text" };
import { type Content, visible } from "./parts.ts";

/** A browser hashes what it parsed, and parsing drops the carriage returns of a Windows checkout. */
const [STYLE, SCRIPT] = [base + controls + tables + partStyles + cases + charts, theme + keys + report].map((text) =>
  text.replaceAll("\r", ""),
) as [string, string];

const LOGO = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" aria-hidden="true"><path d="M7 1h10l6 6v10l-6 6H7l-6-6V7z" fill="#4f54d8"/><path d="m7 12.5 3.5 3.5L17 8.5" fill="none" stroke="#fff" stroke-width="2.4" stroke-linecap="round" stroke-linejoin="round"/></svg>`;

/** Only our own style sheet and script run, and nothing is fetched. */
export function contentSecurityPolicy(formAction: "'self'" | "'none'"): string {
  const hash = (text: string): string => `'sha256-${cryptoHash("sha256", text, "base64")}'`;
  return `default-src 'none'; style-src ${hash(STYLE)}; script-src ${hash(SCRIPT)}; img-src data:; base-uri 'none'; form-action ${formAction}`;
}

export interface Frame {
  title: string;
  home: string;
  /** Beside the logo. */
  navigation?: Content;
  /** A file has no headers, so it carries its policy itself. */
  standalone?: boolean;
}

export function renderDocument({ title, home, navigation, standalone }: Frame, body: Content): string {
  return String(html`<!doctype html>
<html lang="en"${standalone && " data-report"}>
<head>
<meta charset="utf-8">
${standalone && html`<meta http-equiv="Content-Security-Policy" content="${contentSecurityPolicy("'none'")}">`}
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${visible(title)} · Proofmark</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(LOGO)}">
<style>${raw(STYLE)}</style>
<script>${raw(SCRIPT)}</script>
</head>
<body>
<a class="skip" href="#content">Skip to content</a>
<header class="top"><div><a class="brand" href="${home}">${raw(LOGO)}<span>Proofmark</span></a>${navigation}<button class="theme" type="button" aria-label="Switch between light and dark" title="Light or dark"></button></div></header>
<main id="content" tabindex="-1">${body}</main>
</body>
</html>
`);
}
