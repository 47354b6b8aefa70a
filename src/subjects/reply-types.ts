// The types of what an agent function may return. core/replies reads the same forms at run time.
import type { CamelKeys } from "../core/model/declaration.ts";
import type { OrdinaryName } from "../core/replies/extra.ts";
import type { Jsonified } from "../core/util/json-value.ts";

interface WireFields {
  /** The answer, as text. */
  final_text?: string | null;
  /** The answer, as any JSON value. Your own checks get it as that value, and built-in ones as JSON text. */
  output?: unknown;
  /** The answer, as any JSON value. Every check gets it as text. */
  value?: unknown;
  /** The calls that the agent made, in order, each as `{ name, arguments }` or as a name. */
  tool_calls?: readonly (string | object)[] | null;
  tools_called?: readonly (string | object)[] | null;
  tool_calls_unknown?: string | null;
  /** The tools that the agent was offered. */
  tools?: readonly object[] | null;
  /** The whole conversation, in the form of chat completions, Anthropic or the AI SDK. */
  messages?: readonly object[] | null;
  reasoning?: unknown;
  /** The passages that the agent retrieved. */
  context?: unknown;
  /** Token counts, such as `{ inputTokens, outputTokens }`. */
  usage?: object | null;
  cost_eur?: number | null;
  latency_ms?: number | null;
  first_token_ms?: number | null;
  /** How many replies the model gave. */
  steps?: number | null;
  finish_reason?: string | null;
  stop_reason?: string | null;
  /** `false` fails the case. */
  completed?: boolean | null;
  /** Makes the case errored, unless `retryable` is `false`, which makes it fail. */
  error?: unknown;
  retryable?: boolean | null;
  /** Fields of your own, whatever their names. They may also stand beside the known ones. */
  extra?: unknown;
}

type OrUndefined<T> = { [K in keyof T]?: T[K] | undefined };

/** An agent's reply in Proofmark's own form. Its keys may be in camelCase or in snake_case. */
export interface WireTranscript extends OrUndefined<WireFields>, OrUndefined<CamelKeys<WireFields>> {}

/** A whole reply from a provider, known by the keys that tell each form from the others. */
type ProviderReply =
  | { choices: unknown }
  | { candidates: unknown }
  | { promptFeedback: unknown }
  | { content: readonly unknown[] }
  | { role: unknown; tool_calls: unknown }
  | { object: unknown; output: unknown }
  | { stopReason: unknown; output: { message?: unknown } | undefined; metrics: unknown }
  | { done: unknown; message: unknown }
  | FrameworkResult;

/** What the AI SDK, the OpenAI Agents SDK and LangChain return, whole or as a stream. */
type FrameworkResult =
  | { steps: readonly object[] | PromiseLike<readonly object[]>; totalUsage: unknown }
  | { steps: readonly { finishReason: unknown }[] }
  | { object: unknown; finishReason: unknown; usage: unknown }
  | { rawResponses: unknown; newItems: unknown }
  | LangChainMessage
  | readonly LangChainMessage[]
  | { messages: readonly LangChainMessage[] }
  | { raw: LangChainMessage; parsed: unknown }
  | AsyncIterable<object>;

interface LangChainMessage {
  additional_kwargs: unknown;
}

/** The structured answer in a framework's result. It is text where the agent asked for none. */
type FrameworkOutput<Reply> = Reply extends { finalText: string } | { final_text: string }
  ? string
  : Reply extends { rawResponses: unknown; finalOutput: infer Output }
    ? Structured<Output>
    : Reply extends
          | { output: infer Output }
          | { structuredResponse: infer Output }
          | { parsed: infer Output }
          | { object: infer Output }
      ? Structured<Awaited<Output>>
      : Reply extends AsyncIterable<infer Chunk>
        ? Chunk extends { structuredResponse: infer Output }
          ? Structured<Output>
          : string
        : string;

type Structured<Output> = unknown extends Output
  ? string
  : [NonNullable<Output>] extends [never]
    ? string
    : Jsonified<NonNullable<Output>>;

/** What an agent function returns: its answer as text, a wire transcript, a provider's reply or a framework's result. */
export type AgentReply = string | WireTranscript | ProviderReply;

/** The members of a union of replies that are neither text, nor a provider's reply, nor an object of unknown keys. */
type OwnForm<Reply> = Reply extends string
  ? never
  : string extends keyof Reply
    ? never
    : Reply extends FrameworkResult
      ? never
      : Required<Reply> extends ProviderReply
        ? never
        : Reply;

type KeysOf<Union> = Union extends unknown ? keyof Union : never;
type UnknownKeys<Reply> = Exclude<KeysOf<OwnForm<Reply>>, keyof WireTranscript>;

// These tell a misspelt key from an extra field by the same rule as core/replies/extra.ts.
type Letters<Key> = Key extends `${infer Start}_${infer End}` ? Letters<`${Start}${End}`> : Lowercase<Key & string>;
type WithOneLetterLess<Word, Start extends string = "", Found = Word> = Word extends `${infer Letter}${infer End}`
  ? WithOneLetterLess<End, `${Start}${Letter}`, Found | `${Start}${End}`>
  : Found;
type NearKnownKey = WithOneLetterLess<Letters<Exclude<keyof WireFields, "extra">>>;
type Misspelt<Key> = Key extends string
  ? Letters<Key> extends OrdinaryName
    ? never
    : [WithOneLetterLess<Letters<Key>> & NearKnownKey] extends [never]
      ? never
      : Key
  : never;

type AnswerKey = "finalText" | "final_text" | "output" | "value" | "messages" | "error" | "completed";

/** In a reply without an answer, any unknown key is likely to be meant for the answer. */
type WrongKeys<Reply> = Reply extends unknown
  ? [keyof Reply & AnswerKey] extends [never]
    ? UnknownKeys<Reply>
    : Misspelt<UnknownKeys<Reply>>
  : never;

/**
 * `unknown` for a valid reply, and otherwise a type that the reply does not fit. TypeScript does not look for excess
 * keys in what a callback returns, so a misspelt one has to be found this way.
 */
export type CheckedReply<Reply> = [Reply] extends [string | object]
  ? CheckedKeys<Reply>
  : { "the reply must be text or an object, not": Reply };

type CheckedKeys<Reply> = [WrongKeys<Reply>] extends [never]
  ? [OwnForm<Reply>] extends [WireTranscript]
    ? unknown
    : { "a value in the reply has the wrong type for": WireTranscript }
  : { "the reply has an unknown key": WrongKeys<Reply> };

/** The `output` that a check is given for such a reply. A reply that is only an error has no output to check. */
export type OutputOf<Reply> = 0 extends 1 & Reply
  ? string
  : Reply extends unknown
    ? [OwnForm<Reply>] extends [never]
      ? Reply extends FrameworkResult
        ? FrameworkOutput<Reply>
        : string
      : Reply extends { finalText: string } | { final_text: string }
        ? string
        : Reply extends { output: infer Output }
          ? Jsonified<Output>
          : Reply extends { error: string | object; finalText?: undefined; final_text?: undefined }
            ? never
            : string
    : never;

/** The extra fields of one form of a reply. A reply that is only an error has none to check. */
type FieldsOf<Reply> = Reply extends { error: string | object; finalText?: undefined; final_text?: undefined }
  ? never
  : Reply extends unknown
    ? Pick<Reply, UnknownKeys<Reply> & keyof Reply> &
        (Reply extends { extra: infer Own extends object } ? Own : unknown)
    : never;

type ValueAt<Union, Key> = Union extends unknown ? (Key extends keyof Union ? Union[Key] : undefined) : never;

/** The `extra` that a check is given for such a reply. A field that only some replies have may be `undefined`. */
export type ExtraOf<Reply> = 0 extends 1 & Reply
  ? Record<string, unknown>
  : [KeysOf<FieldsOf<Reply>>] extends [never]
    ? Record<string, unknown>
    : { [Key in KeysOf<FieldsOf<Reply>>]: Jsonified<ValueAt<FieldsOf<Reply>, Key>> };
