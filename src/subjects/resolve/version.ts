import { type Location, ProofmarkError } from "../../core/errors.ts";
import { quote } from "../../core/util/text.ts";

/** Not `{{version}}`, which is a template's variable. */
const PLACE = /(?<![{$])\{version\}/g;
const PLAIN_NAME = /^(?!.*\.\.)[A-Za-z0-9][\w.+-]{0,127}$/;

/** Fills `{version}`, and knows whether the version went anywhere. */
export class Version {
  private used = false;

  constructor(
    public name: string | undefined,
    private readonly at?: Location,
  ) {}

  fill(text: string): string {
    return text.replace(PLACE, () => {
      if (this.name === undefined) {
        const remedy = { action: "set_subject_version" } as const;
        throw new ProofmarkError("invalid_version", `${quote(text)} needs a version`, { at: this.at, remedy });
      }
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

  /** Otherwise the default subject would be tested, and pass for the version. */
  requireUsed(): void {
    if (this.name === undefined || this.used) return;
    const reason = `Version ${quote(this.name)} was asked for, but the subject has no place for a version`;
    throw this.error(reason, "Put {version} in its ref, file, URL or command.");
  }

  private error(reason: string, hint: string): ProofmarkError {
    return new ProofmarkError("invalid_version", reason, { at: this.at, hint });
  }
}
