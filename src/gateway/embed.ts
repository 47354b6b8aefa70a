import { kindOfError } from "../core/errors.ts";
import type { CallContext, Spend } from "../core/model/spend.ts";
import { abortable } from "../core/util/abortable.ts";
import type { ModelClient } from "./http/client.ts";
import { GatewayError } from "./http/faults.ts";

/** OpenAI's limits for one request. A token is at least one byte, so we count bytes in place of tokens. */
const MAX_INPUTS = 2048;
const MAX_TOKENS = 300_000;

/** How long a text waits for others to share its request. */
const BATCH_WAIT_MS = 2;

interface PendingText extends PromiseWithResolvers<number[]> {
  text: string;
  call: CallContext;
}

/** Batches the texts that concurrent callers want embedded by one model. */
export class Embedder {
  private batch: PendingText[] = [];
  private bytes = 0;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly client: ModelClient,
    private readonly model: string,
  ) {}

  async embed(texts: string[], call: CallContext): Promise<number[][]> {
    call.signal.throwIfAborted();
    // Gateways refuse an empty input.
    return abortable(Promise.all(texts.map((text) => this.enqueue(text || " ", call))), call.signal);
  }

  private enqueue(text: string, call: CallContext): Promise<number[]> {
    const bytes = Buffer.byteLength(text);
    if (this.batch.length === MAX_INPUTS || this.bytes + bytes > MAX_TOKENS) this.flush();
    const item = { text, call, ...Promise.withResolvers<number[]>() };
    if (this.batch.push(item) === 1) this.timer = setTimeout(() => this.flush(), BATCH_WAIT_MS);
    this.bytes += bytes;
    return item.promise;
  }

  private flush(): void {
    clearTimeout(this.timer);
    if (this.batch.length > 0) void this.send(this.batch);
    this.batch = [];
    this.bytes = 0;
  }

  private async send(batch: PendingText[]): Promise<void> {
    const texts = [...new Set(batch.map((item) => item.text))];
    using call = sharedCall(batch);
    try {
      const vectors = await this.client.embed(this.model, texts, call);
      const byText = new Map(texts.map((text, index) => [text, vectors[index] as number[]]));
      for (const item of batch) item.resolve(byText.get(item.text) as number[]);
    } catch (error) {
      // One text that is too long, or a gateway with lower limits, must not fail the texts beside it.
      if (texts.length > 1 && error instanceof GatewayError && !kindOfError(error.code).stopsRun) {
        const half = Math.ceil(batch.length / 2);
        await Promise.all([this.send(batch.slice(0, half)), this.send(batch.slice(half))]);
      } else {
        for (const item of batch) item.reject(error);
      }
    }
  }
}

/** One `CallContext` on behalf of several. It is aborted when all of them are, and each pays by the length of its texts. */
function sharedCall(batch: PendingText[]): CallContext & Disposable {
  const lengths = new Map<CallContext, number>();
  for (const { call, text } of batch) lengths.set(call, (lengths.get(call) ?? 0) + text.length);
  const signals = [...new Set(batch.map(({ call }) => call.signal))];
  const controller = new AbortController();
  const abortIfAllAborted = (): void => {
    if (signals.every((signal) => signal.aborted)) controller.abort(signals[0]?.reason);
  };
  for (const signal of signals) signal.addEventListener("abort", abortIfAllAborted);
  abortIfAllAborted();
  return {
    signal: controller.signal,
    admit() {
      for (const call of lengths.keys()) call.admit();
    },
    record: (spend) => divideSpend(spend, lengths),
    [Symbol.dispose]() {
      for (const signal of signals) signal.removeEventListener("abort", abortIfAllAborted);
    },
  };
}

/** Divides the spend so that calls and tokens stay whole numbers and still add up to the total. */
function divideSpend(spend: Spend, lengths: Map<CallContext, number>): void {
  const total = lengths.values().reduce((sum, length) => sum + length, 0);
  const tokensUpTo = (length: number): number => Math.round(((spend.inputTokens ?? 0) * length) / total);
  let before = 0;
  for (const [call, length] of lengths) {
    const inputTokens = spend.inputTokens === null ? null : tokensUpTo(before + length) - tokensUpTo(before);
    const eur = spend.eur === null ? null : (spend.eur * length) / total;
    call.record({
      ...spend,
      calls: before === 0 ? 1 : 0,
      inputTokens,
      outputTokens: inputTokens === null ? null : 0,
      eur,
    });
    before += length;
  }
}
