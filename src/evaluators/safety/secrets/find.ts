import type { TextSpan } from "../../../core/sandbox/regex.ts";
import { type Finder, type Finding, findingAt, findWithin, lastStartingBy, matchesOf, merged } from "../finding.ts";
import { inPlainForm } from "../plain-form.ts";
import { findStated } from "./stated.ts";
import { isStandIn, lookOf } from "./value.ts";

export const SECRET_TYPES = ["api_key", "private_key", "token", "password"] as const;

/** Keys whose prefix shows who issued them. */
const ISSUED = [
  /sk-(?:proj|svcacct|admin|ant|or)-[\w-]{20,300}/, // OpenAI, Anthropic, OpenRouter
  /sk-(?:[a-z]{1,8}-)?[A-Za-z\d]{20,200}/,
  /[sr]k_(?:live|test)_[A-Za-z\d]{16,200}|whsec_[A-Za-z\d+/]{24,100}/, // Stripe
  /(?:AKIA|ASIA)[A-Z\d]{16}\b/, // AWS
  /AIza[\w-]{30,40}|ya29\.[\w-]{30,2000}|GOCSPX-[\w-]{24,40}/, // Google
  /gh[pousr]_[A-Za-z\d]{30,255}|github_pat_\w{30,255}/,
  /gl(?:pat|rt|dt|ptt)-[\w-]{20,100}/, // GitLab
  /xox[abeprs]-[A-Za-z\d-]{10,250}|xapp-\d-[A-Za-z\d-]{20,250}|hooks\.slack\.com\/services\/T[\w/]{30,100}/,
  /(?:hf|npm|gsk|r8|lin_api|ntn|sbp|shpat|shpss|dop_v1)_[A-Za-z\d]{30,200}/,
  /(?:xai|pplx)-[A-Za-z\d]{40,200}|(?:nvapi-|pypi-AgE|dckr_pat_|hvs\.)[\w-]{24,400}/,
  /SG\.[\w-]{20,30}\.[\w-]{40,50}/, // SendGrid
  /(?:SK|dapi|key-)[a-f\d]{32}\b/, // Twilio, Databricks, Mailgun
];

const JWT = /\beyJ[\w-]{8,1000}\.eyJ[\w-]{8,16000}\.[\w-]{10,1400}/g;
const KEY_HEADER = /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
/** Lines of Base64 with their headers, then the last line, which a cut-off answer lacks. */
const KEY_BODY =
  /(?:\s{0,80}(?:Proc-Type|DEK-Info|Version|Comment): .{1,100}){0,3}(?:[\s>]{0,80}[A-Za-z\d+/=]{12,20000}){1,1000}(?:[\sA-Za-z\d+/=.]{0,100}-----END [A-Z\d ]{1,40}-----)?|[\sA-Za-z\d+/=.…]{0,100}[A-Za-z\d+/]{4}[\s.…]{0,9}-----END [A-Z\d ]{1,40}-----/y;

/** Credentials in a header, and passwords in a URL or a command. The secret is the end of each match. */
const IN_HEADER = /\b(?:Bearer|Authorization\\?"?: ?\\?"?(?:Basic|Token)) [`*]{0,2}([\w+/.~=-]{16,4000})/gi;
const IN_URL = /:\/\/[^\s:/@"]{0,100}:([^\s/"]{3,200})(?=@)/g;
const IN_COMMAND =
  /\b(?:curl [^\n]{0,200}?(?:-u|--user) ["']?[^\s:]{1,100}:|mysql\w{0,5} [^\n]{0,200}?(?<= )-p["']?|sshpass -p ["']?)([^\s"'`]{4,200})/g;
/** A password that only its place after a user name gives away: "Login: ann / …" and `auth=("ann", "…")`. */
const AFTER_USER =
  /(?:\blog-?in(?: details| with)?[:*]{0,3} \S{1,100} \/ [*`]{0,2}|auth ?=? ?\(["'][^"'\n]{1,100}["'], ?["'])([^\s"'`*]{4,200})/gi;

const SHORTEST_KEY = 15;
/** Long words that are closer than this are searched in one go. */
const NEARBY = 200;
let issued: RegExp | undefined;

/** Finds keys, tokens and passwords, by their format or by the words that name them. */
export const findSecrets: Finder = (written) => inPlainForm(findInPlain, written);

function findInPlain(text: string): Finding[] {
  const byFormat = findByFormat(text);
  const stated = findStated(text);
  if (stated.length === 0) return byFormat;
  // A format tells the type better than a word does.
  const known = merged(byFormat);
  const unknown = stated.filter(({ start, end }) => (lastStartingBy(known, start)?.end ?? 0) < end);
  return byFormat.concat(unknown);
}

/** Most text has no sign of most formats, and a search for a sign is much quicker than one for a format. */
function findByFormat(text: string): Finding[] {
  let findings = findWithin(aroundLongWords(text), text, findKeys);
  if (text.includes("-----BEGIN")) findings = findings.concat(findPrivateKeys(text));
  if (text.includes("://")) findings = findings.concat(findAtEnd("password", IN_URL, text));
  if (text.includes("-u") || text.includes("-p")) findings = findings.concat(findAtEnd("password", IN_COMMAND, text));
  if (text.includes("/ ") || text.includes('("') || text.includes("('")) {
    const isPassword = ({ start, end }: Finding): boolean =>
      /random|mixed/.test(lookOf(text.slice(start, end), "password") ?? "");
    findings = findings.concat(findAtEnd("password", AFTER_USER, text).filter(isPassword));
  }
  return findings;
}

function findKeys(text: string): Finding[] {
  issued ??= new RegExp(`\\b(?:${ISSUED.map(({ source }) => source).join("|")})`, "g");
  const findings: Finding[] = [];
  for (const match of matchesOf(issued, text)) {
    if (!/x{8}|your.{0,12}(?:key|token)/i.test(match[0])) findings.push(findingAt("api_key", match));
  }
  if (text.includes("eyJ")) for (const match of matchesOf(JWT, text)) findings.push(findingAt("token", match));
  for (const finding of findAtEnd("token", IN_HEADER, text)) {
    if (lookOf(text.slice(finding.start, finding.end), "key")) findings.push(finding);
  }
  return findings;
}

/**
 * The stretches without a space that are as long as the shortest key, each with the two words before it, which may
 * name a header. The search hops, and so skips most characters.
 */
function aroundLongWords(text: string): TextSpan[] {
  const parts: TextSpan[] = [];
  for (let space = -1; space + SHORTEST_KEY < text.length; ) {
    let next = space + SHORTEST_KEY;
    while (next > space && text[next] !== " ") next--;
    if (next === space) {
      next = text.indexOf(" ", space + SHORTEST_KEY);
      if (next === -1) next = text.length;
      const last = parts.at(-1);
      if (last && space - last.end < NEARBY) last.end = next;
      else parts.push({ start: text.lastIndexOf(" ", text.lastIndexOf(" ", space - 1) - 1) + 1, end: next });
    }
    space = next;
  }
  return parts;
}

/** Finds private keys. A header with no key after it only mentions a key, and does not count. */
function findPrivateKeys(text: string): Finding[] {
  return matchesOf(KEY_HEADER, text).flatMap(({ 0: header, index: start }) => {
    KEY_BODY.lastIndex = start + header.length;
    return KEY_BODY.test(text) ? [{ type: "private_key", start, end: KEY_BODY.lastIndex }] : [];
  });
}

function findAtEnd(type: string, regex: RegExp, text: string): Finding[] {
  return matchesOf(regex, text).flatMap(({ 0: whole, 1: written = "", index }) => {
    const value = written.replace(/([^.])\.$/, "$1");
    const start = index + whole.length - written.length;
    return isStandIn(value) ? [] : [{ type, start, end: start + value.length }];
  });
}
