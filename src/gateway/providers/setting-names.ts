/** The `params` that mean the same for every provider, each with its name in the AI SDK. */
export const SETTING_NAMES = {
  temperature: "temperature",
  top_p: "topP",
  top_k: "topK",
  max_tokens: "maxOutputTokens",
  max_completion_tokens: "maxOutputTokens",
  max_output_tokens: "maxOutputTokens",
  stop: "stopSequences",
  seed: "seed",
  presence_penalty: "presencePenalty",
  frequency_penalty: "frequencyPenalty",
  reasoning_effort: "reasoning",
  response_format: "responseFormat",
  tool_choice: "toolChoice",
} as const;
