import type { Provider } from "./provider.ts";

/** Google's Gemini API. */
export const google: Provider = {
  prefix: "google",
  keyVariables: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"],
  urlVariable: "GOOGLE_GEMINI_BASE_URL",
  defaultUrl: () => "https://generativelanguage.googleapis.com",
  versionPath: "/v1beta",
  async load(connection) {
    const { createGoogle } = await import("@ai-sdk/google");
    return createGoogle(connection);
  },
  errors: [
    [400, /API_KEY_INVALID|FAILED_PRECONDITION/, "bad_key"],
    [400, /(mode|calling|instruction|Penalty) is not enabled for/, "parameter_refused"],
    // A limit for the minute has the same message as one for the day. Only the details tell them apart.
    [429, /"quotaId":"\w*PerDay|limit: 0\b|credits are depleted|spending cap/, "quota_spent"],
  ],
  waitMs: (body) => Number(/"retryDelay":"([\d.]+)s"/.exec(body)?.[1]) * 1000 || undefined,
};
