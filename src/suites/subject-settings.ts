// A subject's hash covers its spec as written, with `${NAME}` unfilled. To notice that the environment has changed the
// subject, a run also stores a short hash of each field that holds such a reference.

import type { Provenance } from "../core/model/run.ts";
import { hashOf } from "../core/util/hash.ts";
import { ENV_REFERENCE, isCredential } from "../core/util/secret-names.ts";
import type { Evaluation } from "../engine/index.ts";
import { readEnvironment } from "../gateway/environment.ts";

/** The fields of the subject that the environment filled in differently for two runs. */
export function differingSettings(
  { subjectSettings: a = {} }: Provenance,
  { subjectSettings: b }: Provenance,
): string[] {
  return Object.keys(a).filter((field) => (b?.[field] ?? a[field]) !== a[field]);
}

/** A field with an ordinary name may still hold a secret, so the hash is too short to confirm a guess at its value. */
const SETTING_HASH_LENGTH = 5;
const LOOPBACK_PORT = /(?<=localhost|127\.0\.0\.1|\[::1\]):\d+/g;

/** By the field's path. Credentials and the ports of local servers are left out, since they differ between CI jobs. */
export function hashSubjectSettings({ subject, scope: { config } }: Evaluation): Record<string, string> {
  const env = readEnvironment(config.files.directory);
  const fill = (_reference: string, name: string): string => {
    const value = env[name]?.trim() ?? "";
    return isCredential(name, value) ? "" : value;
  };
  const settings: Record<string, string> = {};
  const visit = (value: unknown, path: string[]): void => {
    if (typeof value === "object" && value !== null) {
      for (const [key, part] of Object.entries(value)) visit(part, [...path, key]);
    } else if (typeof value === "string" && value.includes("${")) {
      const [name = "", filled] = [path.at(-1), value.replace(ENV_REFERENCE, fill)];
      if (isCredential(name, filled) || /(^|[-_])port$/i.test(name)) return;
      const plain = withoutCredentials(filled).replace(LOOPBACK_PORT, "");
      settings[path.join(".")] = hashOf(plain).slice(0, SETTING_HASH_LENGTH);
    }
  };
  visit(subject, []);
  visit(config.subjects, []);
  visit(config.mcp_servers, ["mcp_servers"]);
  return settings;
}

function withoutCredentials(text: string): string {
  const url = URL.parse(text);
  if (!url?.host) return text;
  const query = [...url.searchParams].filter(([name, value]) => !isCredential(name, value));
  return `${url.protocol}//${url.host}${url.pathname}?${new URLSearchParams(query)}`;
}
