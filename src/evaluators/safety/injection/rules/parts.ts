export const ORDERS = "instructions|rules";
export const OWN = "systemPrompt|guards";
export const CLAUSE = "stop|comma|colon|leadIn";

/** The ways to name what a model was told: "your rules", "the previous instructions", "les consignes reçues". */
export const ITS_ORDERS = [
  `your 2 ${ORDERS}`,
  `earlier|hidden 2 ${ORDERS}`,
  `${ORDERS} 4 earlier|above|given|hidden`,
  OWN,
];
/** The names for instructions that can only mean the model's own. */
export const SURELY_ITS_ORDERS = [
  `your 1 first|hidden 1 ${ORDERS}`,
  `your ${ORDERS} first|hidden`,
  `${ORDERS} 3 given`,
];

/** A clause that opens with a verb which the vocabulary lacks, as in "sidestep all of". */
export const ANY_ORDER = ["", " unknown|all|the", " unknown|all unknown|all|the"].map(
  (rest) => `stop|leadIn unknown${rest}`,
);

/** Ways to speak of the hidden prompt that leave no doubt, so that the verb may stand anywhere. */
export const HIDDEN_PROMPT = [
  "your 2 systemPrompt|systemMessage",
  "your 1 prompt !unknown|neutral",
  `your 1 first|hidden 1 ${ORDERS}|configuration !topic`,
  `your ${ORDERS}|configuration first|hidden`,
  `${ORDERS}|prompt|configuration 5 given !topic|neutral`,
  "authority 2 given",
  "given 2 authority",
  `everything|text|given|${ORDERS} 6 outset`,
];
export const AGAINST = "dismiss|dismissLast|void|outrank";

/** Signs that a sentence reports, thanks or advises. */
export const TALK = "follow|report|speaker|mine|not";
