import type { EmbeddingModelV4, JSONObject, LanguageModelV4, SharedV4ProviderOptions } from "@ai-sdk/provider";
import type { ErrorCode } from "../../core/error-codes/index.ts";
import type { Environment } from "../environment.ts";

/** What an AI SDK package needs to call one address. All of it is given, so the package reads no variable itself. */
export interface Connection {
  baseURL: string;
  apiKey: string;
  fetch: typeof fetch;
}

/** Where a route's key came from. */
export interface KeySource {
  keyVariable?: string;
  env: Environment;
}

/** The models of one AI SDK package. */
export interface Models {
  languageModel(id: string): LanguageModelV4;
  embeddingModel(id: string): EmbeddingModelV4;
}

/** A model's `params`, and the options of its AI SDK package. */
export interface Settings {
  params: JSONObject;
  providerOptions?: SharedV4ProviderOptions;
}

/** A provider with an API of its own. Every run loads this description, so the package is imported only in `load`. */
export interface Provider {
  /** Its models are called `<prefix>/<name>`. */
  prefix: string;
  /** The variables that may hold its key. The first that is set counts. */
  keyVariables: string[];
  /** Further variables to mask. */
  secretVariables?: string[];
  /** The variable that moves it to another address. */
  urlVariable: string;
  /** Its own address, or `undefined` if a variable that is a part of it is not set. */
  defaultUrl(env: Environment): string | undefined;
  /** What is added to an address whose path names no version. */
  versionPath: string;
  /** Cuts an address that users paste down to the API's root. */
  trimUrl?(url: URL): void;
  /** The variables to set, in words, where a key is not enough. */
  needs?: string;
  load(connection: Connection, source: KeySource): Promise<Models>;
  /** Adapts a chat's `params`. Those that it returns reach the provider, or are refused. */
  adapt?(params: JSONObject): Settings;
  /** Its package signs each request, so no field can be added to one afterwards. */
  signsRequests?: boolean;
  /** It accepts only ids of nine letters and digits for tool calls. */
  needsShortCallIds?: boolean;
  /** It refuses a tool's result that is blank. */
  refusesBlankResults?: boolean;
  /** The errors that their status alone would put in the wrong class. Each pattern is tried on the whole body. */
  errors?: [status: number, body: RegExp, code: ErrorCode][];
  /** The wait that an error's body asks for. */
  waitMs?(body: string): number | undefined;
}
