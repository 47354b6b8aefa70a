export { headlineOf } from "./sentences.ts";
