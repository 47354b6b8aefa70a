import { ERROR_CODES, type ErrorCode } from "./error-codes/index.ts";
import type { Advice, ErrorKind } from "./error-codes/kind.ts";
import type { Remedy } from "./remedy.ts";

export interface Location {
  file: string;
  line?: number;
}

/** An error as plain data, to store or to send to another process. */
export interface StoredError {
  code: string;
  message: string;
  remedy?: Remedy;
}

/** A `hint` or a `remedy` replaces all the advice that the code has by default. `hint: ""` gives none. */
interface ErrorDetails extends Advice {
  at?: Location;
}

/** Every error that a user can meet. Its message is "file:line: Cause. Hint." A front end adds the remedy. */
export class ProofmarkError extends Error {
  override name = "ProofmarkError";
  readonly at?: Location;
  readonly remedy?: Remedy;

  constructor(
    readonly code: ErrorCode,
    private readonly reason: string,
    private readonly details: ErrorDetails = {},
  ) {
    const hasOwnAdvice = details.hint !== undefined || details.remedy !== undefined;
    const { hint = "", remedy } = hasOwnAdvice ? details : ERROR_CODES[code];
    // A reason that ends its line, as a traceback does, takes no full stop.
    const sentence = reason.endsWith("\n") ? reason : /[.?!]$/.test(reason) ? `${reason} ` : `${reason}. `;
    const place = details.at ? `${describeLocation(details.at)}: ` : "";
    super(`${place}${sentence}${hint}`.trimEnd());
    this.at = details.at;
    this.remedy = remedy;
  }

  /** Turns a stored error back into one that can be thrown, with the same message and remedy. */
  static restore({ code, message, remedy }: StoredError): ProofmarkError {
    return new ProofmarkError(code as ErrorCode, message, { hint: "", remedy });
  }

  /** The same error, with the name of the check or subject that raised it in front of its cause. */
  about(name: string): ProofmarkError {
    return new ProofmarkError(this.code, `${name}: ${this.reason}`, this.details);
  }

  /** The same error with a place, unless it has one. */
  locatedAt(at: Location | undefined): ProofmarkError {
    return this.at || !at ? this : new ProofmarkError(this.code, this.reason, { ...this.details, at });
  }
}

function describeLocation({ file, line }: Location): string {
  return line ? `${file}:${line}` : file;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Gives any thrown value a code: `fallback` unless it has one. */
export function toProofmarkError(error: unknown, fallback: ErrorCode = "internal_error"): ProofmarkError {
  return error instanceof ProofmarkError ? error : new ProofmarkError(fallback, messageOf(error));
}

/** Keeps only the fields that are stored, of an error or of anything that extends one. */
export function storeError({ code, message, remedy }: StoredError): StoredError {
  return remedy ? { code, message, remedy } : { code, message };
}

/** A code that this release does not know, as in a run stored by a later one, counts as a harness error. */
export function kindOfError(code: string): ErrorKind {
  return Object.hasOwn(ERROR_CODES, code) ? ERROR_CODES[code as ErrorCode] : ERROR_CODES.internal_error;
}
