/** Each is one field of the telemetry payload, and can be disabled. Separate from `schema.ts`, which loads zod. */
export const TELEMETRY_CATEGORY_NAMES = ['traffic', 'compression', 'cache', 'models', 'system'] as const;

export type TelemetryCategory = (typeof TELEMETRY_CATEGORY_NAMES)[number];
