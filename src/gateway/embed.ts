import { kindOfError } from "../core/errors.ts";
import type { Call, Spend } from "../core/model/spend.ts";
import { abortable } from "../core/util/abortable.ts";
import type { Client } from "./http/client.ts";
import { GatewayError } from "./http/faults.ts";

/** OpenAI's limits for one request. A token is at least a byte, so counting bytes keeps under the second. */
const MAX_INPUTS = 2048;
const MAX_TOKENS = 300_000;

/** How long a text waits for others to share its request. */
const GATHER_MS = 2;

interface Job extends PromiseWithResolvers<number[]> {
  text: string;
  call: Call;
}

/** Gathers the texts that concurrent callers want embedded by one model into few requests. */
export class Embedder {
  private jobs: Job[] = [];
  private bytes = 0;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly client: Client,
    private readonly model: string,
  ) {}

  async embed(texts: string[], call: Call): Promise<number[][]> {
    call.signal.throwIfAborted();
    // Gateways refuse an empty input.
    return abortable(Promise.all(texts.map((text) => this.enqueue(text || " ", call))), call.signal);
  }

  private enqueue(text: string, call: Call): Promise<number[]> {
    const bytes = Buffer.byteLength(text);
    if (this.jobs.length === MAX_INPUTS || this.bytes + bytes > MAX_TOKENS) this.flush();
    const job = { text, call, ...Promise.withResolvers<number[]>() };
    if (this.jobs.push(job) === 1) this.timer = setTimeout(() => this.flush(), GATHER_MS);
    this.bytes += bytes;
    return job.promise;
  }

  private flush(): void {
    clearTimeout(this.timer);
    if (this.jobs.length > 0) void this.send(this.jobs);
    this.jobs = [];
    this.bytes = 0;
  }

  private async send(jobs: Job[]): Promise<void> {
    const texts = [...new Set(jobs.map((job) => job.text))];
    using call = sharedCall(jobs);
    try {
      const vectors = await this.client.embed(this.model, texts, call);
      const byText = new Map(texts.map((text, index) => [text, vectors[index] as number[]]));
      for (const job of jobs) job.resolve(byText.get(job.text) as number[]);
    } catch (error) {
      // One text that is too long, or a gateway with lower limits, must not fail the texts beside it.
      if (texts.length > 1 && error instanceof GatewayError && !kindOfError(error.code).stopsRun) {
        const half = Math.ceil(jobs.length / 2);
        await Promise.all([this.send(jobs.slice(0, half)), this.send(jobs.slice(half))]);
      } else {
        for (const job of jobs) job.reject(error);
      }
    }
  }
}

/** One request on behalf of several callers: it ends when all have left, and each pays by the length of its texts. */
function sharedCall(jobs: Job[]): Call & Disposable {
  const lengths = new Map<Call, number>();
  for (const { call, text } of jobs) lengths.set(call, (lengths.get(call) ?? 0) + text.length);
  const signals = [...new Set(jobs.map(({ call }) => call.signal))];
  const controller = new AbortController();
  const abortIfAllLeft = (): void => {
    if (signals.every((signal) => signal.aborted)) controller.abort(signals[0]?.reason);
  };
  for (const signal of signals) signal.addEventListener("abort", abortIfAllLeft);
  abortIfAllLeft();
  return {
    signal: controller.signal,
    admit() {
      for (const call of lengths.keys()) call.admit();
    },
    record: (spend) => share(spend, lengths),
    [Symbol.dispose]() {
      for (const signal of signals) signal.removeEventListener("abort", abortIfAllLeft);
    },
  };
}

/** The shares add up to the whole, in whole calls and tokens. */
function share(spend: Spend, lengths: Map<Call, number>): void {
  const total = lengths.values().reduce((sum, length) => sum + length, 0);
  const tokensUpTo = (length: number): number => Math.round((spend.inputTokens * length) / total);
  let before = 0;
  for (const [call, length] of lengths) {
    const inputTokens = tokensUpTo(before + length) - tokensUpTo(before);
    const eur = spend.eur === null ? null : (spend.eur * length) / total;
    call.record({ ...spend, calls: before === 0 ? 1 : 0, inputTokens, outputTokens: 0, eur });
    before += length;
  }
}
