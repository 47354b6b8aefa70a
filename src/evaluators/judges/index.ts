export { citations } from "./citations/citations.ts";
export { classifier } from "./classifier.ts";
export { contextRelevance } from "./context-relevance.ts";
export { faithfulness } from "./faithfulness.ts";
export { goalCompletion } from "./goal-completion.ts";
export { pairwise } from "./pairwise.ts";
export { rubric } from "./rubric.ts";
export { correctness, helpfulness, relevance, safety, tone } from "./rubrics.ts";
