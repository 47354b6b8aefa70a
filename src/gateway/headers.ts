import { ProofmarkError } from "../core/errors.ts";
import { registerSecret } from "../core/util/redact.ts";
import { ENV_REFERENCE, isCredential, isIdentifier } from "../core/util/secret-names.ts";
import type { Environment } from "./environment.ts";

type HeaderValues = Record<string, string>;

/** A gateway's headers with each `${NAME}` that is set filled in. Their secrets are masked from now on. */
export function fillHeaders(headers: HeaderValues | undefined, env: Environment): HeaderValues | undefined {
  const fill = (reference: string, variable: string): string => {
    const value = env[variable]?.trim();
    if (value && !isIdentifier(variable, value)) registerSecret(value);
    return value || reference;
  };
  const filled = Object.entries(headers ?? {}).map(([name, written]) => {
    const value = written.replace(ENV_REFERENCE, fill);
    if (isCredential(name, value) && !value.includes("${")) registerSecret(value.replace(/^(Bearer|Basic) /i, ""));
    return [name.toLowerCase(), value];
  });
  return headers && Object.fromEntries(filled);
}

/** Throws for a header whose variable is not set, or whose value HTTP cannot carry. */
export function requireSendable(headers: HeaderValues = {}): void {
  for (const [name, value] of Object.entries(headers)) {
    const [missing] = value.matchAll(ENV_REFERENCE);
    if (missing) throw new ProofmarkError("env_missing", `The environment variable ${missing[1]} is not set`);
    if (/[^ -~]/.test(value)) {
      const reason = `The gateway's header ${name} holds a line break or a character that is not ASCII`;
      throw new ProofmarkError("invalid_value", reason);
    }
  }
}

/** The headers that may choose who answers. The others are credentials, which can be renewed at any time. */
export function settingsIn(headers: HeaderValues = {}): [name: string, value: string][] {
  return Object.entries(headers).filter(([name, value]) => !isCredential(name, value));
}
