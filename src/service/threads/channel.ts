import type { MessagePort, Worker } from "node:worker_threads";
import { type BirpcReturn, createBirpc } from "birpc";
import { ProofmarkError, type StoredError, storeError } from "../../core/errors.ts";
import { knownSecrets, registerSecret } from "../../core/util/redact.ts";

/** An error as plain data. Copying an Error between threads would lose its class and its code. */
export type SentError = { expected: StoredError } | { name: string; message: string; stack?: string; code?: unknown };

interface Envelope {
  /** birpc's own message, in which `e` is the error that a call threw. */
  message: { e?: unknown };
  error?: SentError;
  secrets?: readonly string[];
}

/** Lets each side call the other's functions. Each side also learns the other's secrets, so both mask the same ones. */
export function openChannel<Remote extends object, Local extends object>(
  port: MessagePort | Worker,
  local: Local,
): BirpcReturn<Remote, Local> {
  let sentSecrets: readonly string[] | undefined;
  return createBirpc<Remote, Local>(local, {
    timeout: -1,
    post: (envelope) => port.postMessage(envelope),
    on: (receive) => void port.on("message", receive),
    serialize({ e, ...message }): Envelope {
      const secrets = knownSecrets() === sentSecrets ? undefined : knownSecrets();
      sentSecrets = knownSecrets();
      return { message, secrets, error: e === undefined ? undefined : packError(e) };
    },
    deserialize({ message, error, secrets = [] }: Envelope) {
      // Shortest first: a secret brings its longer, escaped spellings with it, and these need no escaping again.
      for (const secret of secrets.toReversed()) registerSecret(secret);
      return error ? { ...message, e: unpackError(error) } : message;
    },
  });
}

export function packError(thrown: unknown): SentError {
  if (thrown instanceof ProofmarkError) return { expected: storeError(thrown) };
  if (!(thrown instanceof Error)) return { name: "Error", message: String(thrown) };
  const { name, message, stack } = thrown;
  return { name, message, stack, code: "code" in thrown ? thrown.code : undefined };
}

export function unpackError(sent: SentError): Error {
  return "expected" in sent ? ProofmarkError.restore(sent.expected) : Object.assign(new Error(), sent);
}
