import { messageOf } from "../../core/errors.ts";
import { sendRequest } from "../../core/http/client.ts";
import type { Alert } from "../../core/model/alert.ts";
import { millisecondsOf } from "../../monitor/settings.ts";
import {
  claimDelivery,
  type Delivery,
  dueDeliveries,
  finishDeliveryAttempt,
} from "../../storage/sql/tables/deliveries.ts";
import type { Loop, Service } from "../service.ts";
import { WEBHOOKS_TOPIC } from "../topics.ts";
import { endpointOf } from "./check-monitor.ts";

const TIMEOUT_MS = 15_000;
/** The waits between attempts, which add up to about three days. */
const RETRY_AFTER = ["2s", "5s", "30s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"];
const GONE = 410;

/** Makes the webhook calls that are due, in order for each receiver. */
export function webhookLoop(service: Service): Loop {
  return {
    name: "webhooks",
    everyMs: 1000,
    topic: WEBHOOKS_TOPIC,
    async pass() {
      const queues = Map.groupBy(await dueDeliveries(service.db), ({ webhook }) => webhook);
      await Promise.all(
        [...queues.values()].map(async (queue) => {
          // After a failure the rest wait for the next pass, so that a dead receiver holds up the others only once.
          for (const delivery of queue) if (service.stopping.aborted || !(await deliver(service, delivery))) return;
        }),
      );
    },
  };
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
  await finishDeliveryAttempt(service.db, id, wait === undefined ? undefined : Date.now() + millisecondsOf(wait));
  return delivered;
}

async function send({ config, settings, stopping }: Service, { id, webhook, event }: Delivery): Promise<number> {
  const { url, signer, format } = endpointOf(config, webhook, settings.env);
  const body = format === "slack" ? JSON.stringify({ text: slackText(JSON.parse(event).data) }) : event;
  const now = new Date();
  const headers = {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    ...(signer && { "webhook-signature": signer.sign(id, now, body) }),
  };
  const signal = AbortSignal.any([stopping, AbortSignal.timeout(TIMEOUT_MS)]);
  const response = await sendRequest(url, { method: "POST", headers, body, signal });
  response.discard();
  return response.status;
}

/** Escaped, so that a tag or a version cannot mention a channel or forge a link. The alert's examples are left out. */
function slackText({ id, evaluation, kind, status, message }: Alert): string {
  const text = `${status === "resolved" ? "Resolved" : "Alert"}: ${evaluation}, ${kind.replace("_", " ")}\n${message}\nAlert ${id}`;
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
