import type { JSONObject, LanguageModelV4, SharedV4ProviderOptions, SharedV4Warning } from "@ai-sdk/provider";
import { ProofmarkError } from "../../core/errors.ts";
import { ConnectionError } from "../../core/http/client.ts";
import { abortable } from "../../core/util/abortable.ts";
import { valueAt } from "../../core/util/collections.ts";
import { parseExactly, toJson } from "../../core/util/long-integers.ts";
import type { ChatRequest } from "../gateway.ts";
import type { Fault } from "../http/faults.ts";
import { BrokenReply, MAX_CHAT_BYTES, MAX_EMBEDDING_BYTES } from "../http/transport.ts";
import type { ChatContent, Exchange, Protocol } from "../protocol.ts";
import { PROVIDERS } from "../providers/index.ts";
import type { Models, Provider, Settings } from "../providers/provider.ts";
import type { Route } from "../routes.ts";
import { blameFormat, faultOfError, faultOfProvider, Refusal, responseInError } from "./failure.ts";
import { toPrompt, toTool } from "./prompt.ts";
import { readGeneration, readUsage } from "./reply.ts";
import { givenParams, paramName, splitParams, withFields } from "./settings.ts";
import { collectStream } from "./stream.ts";
import { NO_KEY, Wire } from "./wire.ts";

type Reading<Content> = Omit<Exchange<Content>, "response">;

/** A model of the AI SDK: one of a provider that we know, or an object that the user made. */
export class SdkProtocol implements Protocol {
  private readonly provider?: Provider;

  constructor(private readonly route: Route) {
    this.provider = route.api && PROVIDERS[route.api];
  }

  async chat(request: ChatRequest, signal: AbortSignal): Promise<Exchange<ChatContent>> {
    const { params, providerOptions } = this.adapt(givenParams(request.params));
    let fields: JSONObject = {};
    const edit = (body: string): string => {
      // The package tells what it left out only with the reply. A judge's call would then be paid for twice.
      if (params.temperature !== undefined && !body.includes('"temperature":')) {
        throw new Refusal("temperature is not supported for this model");
      }
      return addFields(body, fields);
    };
    const wire = new Wire(this.route, { signal, maxBytes: MAX_CHAT_BYTES, streams: request.stream, edit });
    const exchange = await this.exchange(wire, signal, async () => {
      const split = splitParams(params);
      fields = this.sendable(split.fields);
      const model =
        (this.route.object as LanguageModelV4 | undefined) ??
        (await this.load(wire)).languageModel(this.route.remoteModel);
      const options = {
        ...split.settings,
        prompt: toPrompt(request.messages, model.specificationVersion, this.provider),
        tools: request.tools?.length ? request.tools.map(toTool) : undefined,
        providerOptions,
        abortSignal: signal,
      };
      if (options.reasoning && model.specificationVersion < "v4") {
        throw new Refusal("reasoning_effort is not supported by this model's package; use its provider_options");
      }
      const generation = request.stream
        ? await collectStream((await model.doStream({ ...options, includeRawChunks: true })).stream, () =>
            wire.elapsedMs(),
          )
        : await model.doGenerate(options);
      const named = valueAt(generation.response?.body, "modelVersion") ?? generation.response?.modelId;
      const metered = {
        usage: readUsage(generation, model.provider),
        model: typeof named === "string" ? named : undefined,
      };
      try {
        return {
          ...metered,
          fault: faultOfWarnings(generation.warnings),
          content: readGeneration(generation, model.provider),
        };
      } catch (error) {
        // The tokens of a reply that broke off are paid for too.
        return { ...metered, fault: faultOfError(error) };
      }
    });
    const { fault } = exchange;
    return fault && params.response_format && !request.tools?.length
      ? { ...exchange, fault: blameFormat(fault) }
      : exchange;
  }

  embed(
    values: string[],
    params: ChatRequest["params"],
    signal: AbortSignal,
  ): Promise<Exchange<{ vectors: number[][] }>> {
    const { dimensions, ...fields } = givenParams(params);
    const wire = new Wire(this.route, {
      signal,
      maxBytes: MAX_EMBEDDING_BYTES,
      edit: (body) => addFields(body, fields),
    });
    return this.exchange(wire, signal, async () => {
      this.sendable(fields);
      const model = (await this.load(wire)).embeddingModel(this.route.remoteModel);
      // A batch over the provider's limit is refused before it is sent, and the caller then halves it.
      const {
        embeddings: vectors,
        usage,
        warnings,
      } = await model.doEmbed({ values, dimensions: dimensions as number | undefined, abortSignal: signal });
      const isWhole = vectors.length === values.length && vectors.every((vector) => vector.length > 0);
      return {
        content: isWhole ? { vectors } : undefined,
        usage: usage?.tokens ? { inputTokens: usage.tokens, outputTokens: 0 } : undefined,
        fault: faultOfWarnings(warnings),
      };
    });
  }

  /** We cannot reach the requests of a user's own model, so its provider's settings go through the AI SDK's options. */
  private adapt(params: JSONObject): Settings {
    if (this.provider) return this.provider.adapt?.(params) ?? { params };
    const { provider_options: options, ...rest } = params;
    return { params: rest, providerOptions: options as SharedV4ProviderOptions | undefined };
  }

  /** Returns the provider's own fields, or refuses them if they cannot be added to the request. */
  private sendable(fields: JSONObject): JSONObject {
    const [name] = Object.keys(fields);
    if (name === undefined || (this.provider && !this.provider.signsRequests)) return fields;
    const advice = this.provider ? "" : "; give its provider's own settings in provider_options";
    throw new Refusal(`${name} cannot be sent to this model${advice}`);
  }

  private load(wire: Wire): Promise<Models> {
    if (!this.provider) throw new Refusal("a language model gives no embeddings", "unknown_model");
    const { baseUrl, key = NO_KEY, keyVariable, env = {} } = this.route;
    const connection = { baseURL: baseUrl.replace(/\/?(\?.*)?$/, ""), apiKey: key, fetch: wire.fetch };
    return this.provider.load(connection, { keyVariable, env });
  }

  private async exchange<Content>(
    wire: Wire,
    signal: AbortSignal,
    call: () => Promise<Reading<Content>>,
  ): Promise<Exchange<Content>> {
    try {
      // A user's model may ignore the signal.
      const reading = await abortable(call(), signal);
      const { body, latencyMs } = wire.response;
      return { ...reading, response: { ...wire.response, latencyMs: body ? latencyMs : wire.elapsedMs() } };
    } catch (thrown) {
      signal.throwIfAborted();
      const error = wire.failure ?? thrown;
      const providers = this.provider ? [this.provider] : Object.values(PROVIDERS);
      for (const response of [wire.response, responseInError(error)]) {
        const fault = response && faultOfProvider(response, providers);
        if (fault) return { response, fault };
      }
      if (error instanceof ProofmarkError || error instanceof ConnectionError || error instanceof BrokenReply)
        throw error;
      // This is how the AI SDK reports a failed connection.
      const cause =
        valueAt(error, "name") === "AI_APICallError" && !valueAt(error, "statusCode") && valueAt(error, "cause");
      if (cause) throw cause;
      return { response: wire.response, fault: faultOfError(error) };
    }
  }
}

function addFields(body: string, fields: JSONObject): string {
  if (Object.keys(fields).length === 0) return body;
  return toJson(withFields(parseExactly(body) as JSONObject, fields));
}

/** The AI SDK leaves out or changes what a model does not take, and only warns. The run would not test what was asked. */
function faultOfWarnings(warnings: SharedV4Warning[] = []): Fault | undefined {
  // Version 2 of the interface has the types `unsupported-setting` and `unsupported-tool`.
  const warning = warnings.find(({ type }) => type.startsWith("unsupported"));
  if (!warning) return undefined;
  const feature = paramName(String(valueAt(warning, "feature") ?? valueAt(warning, "setting") ?? "a tool"));
  const details = valueAt(warning, "details");
  return {
    // Bedrock takes a conversation's earlier tool calls only beside tools, and that concerns one row.
    code: feature === "toolContent" ? "request_rejected" : "parameter_refused",
    detail: `${feature} is not supported for this model${details ? `: ${details}` : ""}`,
  };
}
