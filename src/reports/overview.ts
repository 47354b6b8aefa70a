export { renderOverview } from "./terminal.ts";
