import { hash } from "node:crypto";
import { raw } from "hono/html";
import type { Child, PropsWithChildren } from "hono/jsx";
import baseStyles from "../assets/base.css" with { type: "text" };
import caseStyles from "../assets/cases.css" with { type: "text" };
import chartStyles from "../assets/charts.css" with { type: "text" };
import controlStyles from "../assets/controls.css" with { type: "text" };
import keysScript from "../assets/keys.browser.js" with { type: "text" };
import layoutStyles from "../assets/layout.css" with { type: "text" };
import reportScript from "../assets/report.browser.js" with { type: "text" };
import tableStyles from "../assets/tables.css" with { type: "text" };
import themeScript from "../assets/theme.browser.js" with { type: "text" };
import { visible } from "./text.tsx";

/** A browser hashes the text that it parsed, and parsing drops the carriage returns of a Windows checkout. */
const concatenate = (...files: string[]): string => files.join("").replaceAll("\r", "");

const STYLE = concatenate(baseStyles, controlStyles, tableStyles, layoutStyles, caseStyles, chartStyles);
const SCRIPT = concatenate(themeScript, keysScript, reportScript);

const LOGO = (
  <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" aria-hidden="true">
    <path d="M7 1h10l6 6v10l-6 6H7l-6-6V7z" fill="#4f54d8" />
    <path
      d="m7 12.5 3.5 3.5L17 8.5"
      fill="none"
      stroke="#fff"
      stroke-width="2.4"
      stroke-linecap="round"
      stroke-linejoin="round"
    />
  </svg>
);

/** Allows only our own style sheet and script, and no requests. `formAction` says where forms may be sent. */
export function contentSecurityPolicy(formAction: "'self'" | "'none'"): string {
  const byHash = (text: string): string => `'sha256-${hash("sha256", text, "base64")}'`;
  return [
    "default-src 'none'",
    `style-src ${byHash(STYLE)}`,
    `script-src ${byHash(SCRIPT)}`,
    "img-src data:",
    "base-uri 'none'",
    `form-action ${formAction}`,
  ].join("; ");
}

interface DocumentProps {
  title: string;
  /** Shown beside the logo. */
  navigation?: Child;
  /** True for the single-file report. A file has no headers, so it carries its security policy itself. */
  isReport?: boolean;
}

export function Document({ title, navigation, isReport, children }: PropsWithChildren<DocumentProps>) {
  return (
    <>
      {raw("<!doctype html>\n")}
      <html lang="en" data-report={isReport ? "" : undefined}>
        <head>
          <meta charset="utf-8" />
          {isReport && <meta http-equiv="Content-Security-Policy" content={contentSecurityPolicy("'none'")} />}
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          <title>{visible(title)} · Proofmark</title>
          <link rel="icon" href={`data:image/svg+xml,${encodeURIComponent(String(LOGO))}`} />
          <style>{raw(STYLE)}</style>
          <script>{raw(SCRIPT)}</script>
        </head>
        <body>
          <a class="skip" href="#content">
            Skip to content
          </a>
          <header class="top">
            <div>
              <a class="brand" href={isReport ? "#" : "/"}>
                {LOGO}
                <span>Proofmark</span>
              </a>
              {navigation}
              <button class="theme" type="button" aria-label="Switch between light and dark" title="Light or dark" />
            </div>
          </header>
          <main id="content" tabindex={-1}>
            {children}
          </main>
        </body>
      </html>
    </>
  );
}
