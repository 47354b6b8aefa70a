import type { Webhook } from "standardwebhooks";
import type { Config } from "../../core/config/config.ts";
import { locate } from "../../core/config/yaml.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { registerSecret } from "../../core/util/redact.ts";
import { suggest } from "../../core/util/suggest.ts";
import { plural, quote } from "../../core/util/text.ts";
import type { Evaluation } from "../../engine/index.ts";
import { readEnvironment } from "../../gateway/environment.ts";
import { monitorSettingsOf } from "../../monitor/settings.ts";

/** The least that Standard Webhooks allows. A short secret can be guessed from one signed call. */
const MIN_SECRET_BYTES = 24;

/** Refuses an upload whose monitor could not work. */
export function checkMonitor(config: Config, evaluation: Evaluation): void {
  const settings = monitorSettingsOf(evaluation.name, evaluation);
  if (!settings) return;
  if (settings.traffic === undefined && settings.schedule === undefined) {
    const details = { at: locate(evaluation.monitor), hint: "Give it traffic, a schedule, or both." };
    throw new ProofmarkError("invalid_monitor", "The monitor has nothing to watch", details);
  }
  for (const name of settings.webhooks ?? Object.keys(config.webhooks)) endpointOf(config, name);
}

/** Where and how to call a webhook. Throws unless proofmark.yaml and the environment give the webhook all that it needs. */
export function endpointOf(
  { webhooks, files }: Config,
  name: string,
  env = readEnvironment(files.directory),
): { url: string; signer?: Webhook; format: string } {
  const declared = Object.hasOwn(webhooks, name) ? webhooks[name] : undefined;
  const refuse = (flaw: string, hint: string): never => {
    throw new ProofmarkError("invalid_monitor", `The webhook ${quote(name)} ${flaw}`, { hint });
  };
  if (!declared) {
    const names = Object.keys(webhooks);
    return refuse(
      "is not in the service's proofmark.yaml",
      names.length > 0 ? suggest(name, names) : "Declare it under webhooks.",
    );
  }
  const secretIn = (variable: string): string => {
    const value = env[variable]?.trim() || refuse(`needs ${variable}`, "Set it for the service.");
    registerSecret(value);
    return value;
  };
  const url = declared.url_env === undefined ? declared.url : secretIn(declared.url_env);
  if (!url || !/^https?:$/.test(URL.parse(url)?.protocol ?? "")) {
    return refuse("has no HTTP URL", "Give it url or url_env.");
  }
  const secret = declared.secret_env && secretIn(declared.secret_env);
  if (!secret) return { url, format: declared.format };
  const hint = "Write it as whsec_ and the output of `openssl rand -base64 32`.";
  const bytes = Buffer.from(secret.replace(/^whsec_/, ""), "base64").length;
  if (bytes < MIN_SECRET_BYTES) {
    refuse(`has a secret of ${plural(bytes, "byte")}, and needs at least ${MIN_SECRET_BYTES}`, hint);
  }
  const { Webhook }: typeof import("standardwebhooks") = require("standardwebhooks");
  try {
    return { url, format: declared.format, signer: new Webhook(secret) };
  } catch {
    return refuse("has a secret that is not base64", hint);
  }
}
