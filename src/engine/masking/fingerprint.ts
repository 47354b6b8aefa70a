import { getOrCreate } from "../../core/util/collections.ts";
import { encodingsOf, knownSecrets, registerSecret } from "../../core/util/redact.ts";
import { readEnvironment } from "../../gateway/environment.ts";

const DIGEST_BYTES = 4;

const fingerprints = new Map<string, string>();
let environmentValues: string[] | undefined;

/**
 * Lets a process that has a secret recognise it: its length and a salted digest. The digest is slow to compute and
 * too short to confirm a guess among billions.
 */
export function fingerprintOf(secret: string, salt: string): string {
  return getOrCreate(fingerprints, `${salt}\0${secret}`, () => {
    // Most runs mask nothing, and need not load this module.
    const { scryptSync } = process.getBuiltinModule("node:crypto");
    return `${secret.length}-${scryptSync(secret, salt, DIGEST_BYTES).toString("hex")}`;
  });
}

/** The secret with this fingerprint, if this process or its environment has it. It is masked from now on. */
export function findSecret(fingerprint: string, salt: string): string | undefined {
  const length = Number.parseInt(fingerprint, 10);
  const matches = (text: string): boolean => text.length === length && fingerprintOf(text, salt) === fingerprint;
  // A rescore or a report sets up no subject, so nothing has registered the subject's secrets.
  environmentValues ??= Object.values(readEnvironment()).flatMap((value = "") =>
    [value, value.replace(/^(Bearer|Basic) /i, "")].flatMap(encodingsOf),
  );
  const secret = knownSecrets().find(matches) ?? environmentValues.find(matches);
  if (secret !== undefined) registerSecret(secret);
  return secret;
}
