import { type Location, ProofmarkError } from "../../core/errors.ts";
import { quote } from "../../core/util/text.ts";

/** It does not match `{{version}}`, a template's variable, or `${version}`, an environment variable. */
const PLACEHOLDER = /(?<![{$])\{version\}/g;
const PLAIN_NAME = /^(?!.*\.\.)[A-Za-z0-9][\w.+-]{0,127}$/;

export function hasVersionPlaceholder(text: string): boolean {
  return text.search(PLACEHOLDER) >= 0;
}

/** Fills in `{version}`, and remembers whether there was any to fill. */
export class SubjectVersion {
  private used = false;

  constructor(
    public name: string | undefined,
    private readonly at?: Location,
  ) {}

  fill(text: string): string {
    return text.replace(PLACEHOLDER, () => {
      if (this.name === undefined) throw this.missingIn(text);
      if (!PLAIN_NAME.test(this.name)) {
        throw this.error(
          `The version ${quote(this.name)} is not a plain name`,
          "Use letters, digits and . _ + - only.",
        );
      }
      this.used = true;
      return this.name;
    });
  }

  /** If the version were ignored, the default subject would be tested and its result reported for that version. */
  requireUsed(): void {
    if (this.name === undefined || this.used) return;
    const reason = `Version ${quote(this.name)} was asked for, but the subject has no place for a version`;
    throw this.error(reason, "Put {version} in its ref, file, URL or command.");
  }

  missingIn(text: string): ProofmarkError {
    const remedy = { action: "set_subject_version" } as const;
    return new ProofmarkError("invalid_version", `${quote(text)} needs a version`, { at: this.at, remedy });
  }

  private error(reason: string, hint: string): ProofmarkError {
    return new ProofmarkError("invalid_version", reason, { at: this.at, hint });
  }
}
