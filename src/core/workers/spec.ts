import { z } from "zod";

export const interpreterSchema = z
  .union([z.string().min(1), z.array(z.string()).min(1)])
  .optional()
  .describe(
    "The interpreter for a Python module. Defaults to the active or nearest virtual environment, else python3.",
  );

export function isPythonFile(path: string | undefined): boolean {
  return path?.endsWith(".py") === true;
}
