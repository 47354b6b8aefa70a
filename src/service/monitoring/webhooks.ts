import { Webhook } from "standardwebhooks";
import type { Config } from "../../core/config/config.ts";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import type { Alert } from "../../core/model/alert.ts";
import { suggest } from "../../core/util/nearest.ts";
import { registerSecret } from "../../core/util/redact.ts";
import { plural, quote } from "../../core/util/text.ts";
import { readEnvironment } from "../../gateway/environment.ts";
import { millisecondsOf } from "../../monitor/settings.ts";
import { claimDelivery, type Delivery, dueDeliveries, settleDelivery } from "../../storage/sql/tables/deliveries.ts";
import type { Loop, Service } from "../service.ts";

export const WEBHOOKS_TOPIC = "webhooks";

const TIMEOUT_MS = 15_000;
/** About three days in all. */
const RETRY_AFTER = ["2s", "5s", "30s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"];
/** The least that Standard Webhooks allows. A short secret can be guessed from one signed call. */
const MIN_SECRET_BYTES = 24;
const GONE = 410;

export const webhooks: Loop = {
  name: "webhooks",
  everyMs: 1000,
  topic: WEBHOOKS_TOPIC,
  async pass(service) {
    const queues = Map.groupBy(await dueDeliveries(service.db), ({ webhook }) => webhook);
    await Promise.all(
      [...queues.values()].map(async (queue) => {
        // After a failure the rest wait for the next pass, so that a dead receiver holds up the others only once.
        for (const delivery of queue) if (service.stopping.aborted || !(await deliver(service, delivery))) return;
      }),
    );
  },
};

/** Throws unless proofmark.yaml and the environment give the webhook all that it needs. */
export function endpointOf(
  { webhooks, files }: Config,
  name: string,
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
    const value =
      readEnvironment(files.directory)[variable]?.trim() || refuse(`needs ${variable}`, "Set it for the service.");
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
  try {
    return { url, format: declared.format, signer: new Webhook(secret) };
  } catch {
    return refuse("has a secret that is not base64", hint);
  }
}

async function deliver(service: Service, delivery: Delivery): Promise<boolean> {
  const { id, webhook, attempts } = delivery;
  if (!(await claimDelivery(service.db, delivery, Date.now() + TIMEOUT_MS + 5000))) return false;
  const outcome = await send(service, delivery).catch(messageOf);
  const delivered = typeof outcome === "number" && outcome >= 200 && outcome < 300;
  const wait = delivered || outcome === GONE ? undefined : RETRY_AFTER[attempts];
  if (!delivered) {
    service.log.warn({ webhook, delivery: id, outcome, retryIn: wait ?? "never" }, "webhook not delivered");
  }
  await settleDelivery(service.db, id, wait === undefined ? undefined : Date.now() + millisecondsOf(wait));
  return delivered;
}

async function send({ config, stopping }: Service, { id, webhook, event }: Delivery): Promise<number> {
  const { url, signer, format } = endpointOf(config, webhook);
  const body = format === "slack" ? JSON.stringify({ text: slackText(JSON.parse(event).data) }) : event;
  const now = new Date();
  const headers = {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    ...(signer && { "webhook-signature": signer.sign(id, now, body) }),
  };
  const signal = AbortSignal.any([stopping, AbortSignal.timeout(TIMEOUT_MS)]);
  const response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal });
  await response.body?.cancel();
  return response.status;
}

/** Escaped, so that a tag or a version cannot mention a channel or forge a link. A chat gets no examples. */
function slackText({ id, evaluation, kind, status, message }: Alert): string {
  const text = `${status === "resolved" ? "Resolved" : "Alert"}: ${evaluation}, ${kind.replace("_", " ")}\n${message}\nAlert ${id}`;
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
