import { z } from "zod";

const entry = z.string().regex(/\S/, "A blank allows nothing.");

export const allowSchema = z.union([entry, z.array(entry)]).default([]);
