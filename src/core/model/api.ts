// What the service and its command-line client must agree on. The client loads nothing else of the service.

/** How long a gate may take, unless its request says otherwise. */
export const GATE_TIMEOUT_MS = 600_000;

/** In an upload that is a form, the part that holds the Definition. Every other part is a file, named by its path. */
export const DEFINITION_PART = "definition";

/** The media type of an error's body, from RFC 9457. */
export const PROBLEM_TYPE = "application/problem+json";
