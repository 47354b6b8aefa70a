import type { Finding } from "../finding.ts";

/** Scripts written without spaces are left out, or the words around an address would join it. */
const LETTER = `a-zÀ-ÖØ-ɏ\\u0300-\\u04ff\\u05d0-\\u05ea\\u0620-\\u064a\\u0900-\\u0963\\u0980-\\u0dff\\u1e00-\\u1eff`;
const LOCAL_CHARACTER = new RegExp(String.raw`[\w.%+'${LETTER}-]`, "i");
const DOMAIN = new RegExp(
  String.raw`(?:[\d${LETTER}-]{1,63}\.){1,8}(?:xn--[a-z\d-]{2,24}|[a-z]{2,24}|[${LETTER}]{2,24})`,
  "iy",
);
/** A Chinese or Korean name counts where it stands apart from the words before it. */
const NAME_IN_IDEOGRAPHS = /(?<![\u3040-\ud7af])[\u4e00-\u9fff\uac00-\ud7af]{2,3}$/;
const FILE_NAME = /\.(?:png|jpe?g|gif|svg|webp|js|ts|css|json|service)$/i;
/** A remote such as git@host:repo, or the user and password in a URL. */
const LOGIN = /(?:^|\W)git$|:\/\/[^\s/?:]*(?::(?!\d+\/)[^\s?]*)?$/;
/** What leads up to the last letter of "j***e@example.com". */
const PARTLY_MASKED = /\w(?:\*{3,}|•+)$/;

export function findEmails(text: string): Finding[] {
  const findings: Finding[] = [];
  for (let at = text.indexOf("@"); at !== -1; at = text.indexOf("@", at + 1)) {
    let start = at;
    while (at - start < 64 && LOCAL_CHARACTER.test(text.charAt(start - 1))) start--;
    while (start < at && ".'-_".includes(text.charAt(start))) start++;
    if (start === at) start -= NAME_IN_IDEOGRAPHS.exec(text.slice(Math.max(0, at - 4), at))?.[0].length ?? 0;
    // A percent-encoded character is left to the reading that decodes it.
    if (start === at || /%[\da-f]{2}/i.test(text.slice(start, at))) continue;
    if (at - start < 3 && PARTLY_MASKED.test(text.slice(Math.max(0, start - 24), start))) continue;
    DOMAIN.lastIndex = at + 1;
    const domain = DOMAIN.exec(text)?.[0];
    if (!domain || FILE_NAME.test(domain) || LOGIN.test(text.slice(Math.max(0, start - 40), at))) continue;
    findings.push({ type: "email", start, end: at + 1 + domain.length });
  }
  return findings;
}
