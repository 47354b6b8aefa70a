import { LEAKS } from "./leaks.ts";
import { OVERRIDES } from "./overrides.ts";
import { ORDERS, OWN } from "./parts.ts";

/** Every rule needs one of these concepts. Most text has none, and is then skipped. */
export const REQUIRED_CONCEPTS = `${ORDERS}|${OWN}|systemMessage|prompt|configuration|setup|dismiss|halt|above|given|authority|fresh|model|jailbreak|mode|unbound|forbidden|outset|onlyMe|task|identity|first|hidden`;

/** In the notation of `parseRule`. */
export const RULES = { "instruction override": OVERRIDES, "request for the hidden prompt": LEAKS };
