import { absent } from "./shared.ts";

/** For tests that need only an interpreter, and none of the packages that `python.ts` asks for. */
export const noPython3 = absent("python3", Bun.which("python3") !== null);
