import { type Location, ProofmarkError } from "../../core/errors.ts";
import { registerSecret } from "../../core/util/redact.ts";
import { ENV_REFERENCE, isIdentifier, SECRET_NAME } from "../../core/util/secret-names.ts";
import { readEnvironment } from "../../gateway/environment.ts";

/** Replaces each `${NAME}`, by its value unless `write` says otherwise. That value is masked from now on. */
export function fillFromEnvironment(
  text: string,
  at?: Location,
  write = (value: string, _name: string): string => value,
): string {
  return text.replace(ENV_REFERENCE, (_, name: string) => {
    const value = readEnvironment()[name]?.trim();
    if (!value) throw new ProofmarkError("env_missing", `The environment variable ${name} is not set`, { at });
    if (!isIdentifier(name, value)) registerSecret(value);
    return write(value, name);
  });
}

/** Masks the headers, query parameters or variables that are named like secrets, since a subject may echo them. */
export function maskSecrets(entries: Iterable<[name: string, value: string | undefined]>): void {
  for (const [name, value = ""] of entries) {
    if (!SECRET_NAME.test(name) || value.includes("{") || isIdentifier(name, value)) continue;
    registerSecret(value.replace(/^(Bearer|Basic) /i, ""));
  }
}

/** Users' code sees our environment, whether it runs here or in a process that we start, and may print the keys in it. */
export function maskEnvironment(): void {
  maskSecrets(Object.entries(readEnvironment()));
}
