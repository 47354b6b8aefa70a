/** The types that have a format, and so need no model. */
export const STRUCTURED_TYPES = ["email", "phone", "credit_card", "iban", "ssn", "ip_address"] as const;

/** The types that only a model can find. */
export const PERSONAL_TYPES = ["name", "address"] as const;
