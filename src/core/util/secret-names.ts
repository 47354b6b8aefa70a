import { looksLikeName } from "./redact.ts";

/** `${NAME}` in a setting. */
export const ENV_REFERENCE = /\$\{([A-Za-z_]\w*)\}/g;
/** The word may stand anywhere in a header's name, but must end a variable's: `AUTH_URL` and `KEY_FILE` hold no secret. */
export const SECRET_NAME = /(key|token|secret|password|auth(orization|entication)?|cookie)(-|_?\d*$)/i;
/** These names may hold a credential too. They are too ambiguous to mask every variable that has one. */
const OTHER_SECRET_NAME = /(^|[-_])(pass(wd|phrase)?|pwd?|pin|pat|jwt|credentials?|sig(nature)?)$/i;
/** These kinds of key usually name something, as `JIRA_PROJECT_KEY=BILLING` does. Some services issue secret ones. */
const IDENTIFIER_NAME =
  /(^|[-_])(project|cache|issue|space|board|repo|partition|sort|primary|foreign|object|idempotency)[-_]?key$/i;
/** These choose what is called, as `TENANT=billing-eu` does. */
const SETTING_NAME =
  /(^|[-_])(tenant|customer|org(ani[sz]ation)?|team|workspace|project|region|env(ironment)?|stage|mode|model|deployment|version|locale|lang(uage)?)([-_]?(id|name|slug))?$/i;

/** Whether a variable, header, field or query parameter holds a credential, which can be renewed at any time. */
export function isCredential(name: string, value: string): boolean {
  return (SECRET_NAME.test(name) || OTHER_SECRET_NAME.test(name)) && !isIdentifier(name, value);
}

/** Whether a value only names something, and is no secret. Both its name and the value itself must look that way. */
export function isIdentifier(name: string, value: string): boolean {
  const namesSomething = IDENTIFIER_NAME.test(name) || SETTING_NAME.test(name);
  return namesSomething && !/secret|auth|api|private|crypt|sign|token|pass/i.test(name) && looksLikeName(value);
}
