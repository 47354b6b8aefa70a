import { type Finder, type Finding, findingAt, matchesOf, plainForm } from "./finding.ts";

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

/** Secrets with no fixed format, which are recognised by the words before them. The secret is the end of each match. */
const INTRODUCED = {
  api_key:
    /(?:api[ _-]?key|(?:access|secret|account|private|auth)[ _-]?key|secret|(?:access|auth|api|refresh|bot|session|_)[ _-]?token)\\?["'`*]{0,2}(?: ?[:=]>? ?| is:? )\\?["'`* ]{0,3}([\w+/.~=-]{16,2000})/gi,
  token: /\b(?:Bearer|Authorization\\?"?: \\?"?(?:Basic|Token)) ([\w+/.~=-]{16,4000})/gi,
  password:
    /:\/\/[^\s:/@"]{0,100}:([^\s/@"]{3,200})(?=@)|(?:password|passwd|pwd)\\?["']? ?[:=] ?\\?["']?([^\s"'\\;,&]{8,200})/gi,
};

/** What documentation writes where a secret would go. */
const STAND_IN =
  /x{6}|\*{3}|\.{3}|^[$<{[%]|[(<]|your|here$|placeholder|redacted|changeme|^(?:my|db_?)?pass(?:word)?$|^secret$/i;

/** Names such as `next_page_token` sound like secrets, but give access to nothing. */
const CURSOR = /(?:page|next|continuation|cursor|sync)$/i;

export function secretFinder(): Finder {
  const issued = new RegExp(`\\b(?:${ISSUED.map(({ source }) => source).join("|")})`, "g");
  return (written) => {
    const text = plainForm(written);
    const keys = matchesOf(issued, text).filter(([value]) => !/x{8}|your.{0,12}(?:key|token)/i.test(value));
    return keys
      .map((match) => findingAt("api_key", match))
      .concat(
        matchesOf(JWT, text).map((match) => findingAt("token", match)),
        findPrivateKeys(text),
        ...Object.entries(INTRODUCED).map(([type, regex]) => findIntroduced(type, regex, text)),
      );
  };
}

/** Finds private keys. A header with no key after it only mentions a key, and does not count. */
function findPrivateKeys(text: string): Finding[] {
  return matchesOf(KEY_HEADER, text).flatMap(({ 0: header, index: start }) => {
    KEY_BODY.lastIndex = start + header.length;
    return KEY_BODY.test(text) ? [{ type: "private_key", start, end: KEY_BODY.lastIndex }] : [];
  });
}

function findIntroduced(type: string, regex: RegExp, text: string): Finding[] {
  return matchesOf(regex, text).flatMap(({ 0: whole, 1: first, 2: second, index }) => {
    const written = (first ?? second) as string;
    const value = written.replace(/([^.])\.$/, "$1");
    const start = index + whole.length - written.length;
    if (CURSOR.test(text.slice(Math.max(0, index - 12), index))) return [];
    const isSecret = !STAND_IN.test(value) && (whole.startsWith("://") || looksRandom(value));
    return isSecret ? [{ type, start, end: start + value.length }] : [];
  });
}

/** Whether a value has digits among its letters, or changes case often. A variable's name or a path does neither. */
function looksRandom(value: string): boolean {
  if (/^[A-Z]+\d?(?:_[A-Z]+\d?)+$|^\.{0,2}\/[a-z]+\/|^[a-z]+\.[a-z_]+[.[]/.test(value)) return false;
  return (/\d/.test(value) && /[a-z]/i.test(value)) || (value.match(/[a-z][A-Z]/g)?.length ?? 0) > value.length / 6;
}
