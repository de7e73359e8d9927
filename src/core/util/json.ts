// Request bodies are untrusted, so these coercions treat a value of another type as absent.
export const toObject = (value: unknown): JsonObject => (isRecord(value) ? value : {});
export const toObjectArray = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.map(toObject) : []);
export const toStringOrEmpty = (value: unknown): string => (typeof value === 'string' ? value : '');
export const toNumber = (value: unknown, fallback = 0): number => (typeof value === 'number' ? value : fallback);

/** The keys and indexes from the root of a JSON document to one of its values. */
export type JsonPath = readonly (string | number)[];

export type JsonObject = Record<string, unknown>;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Returns `undefined` if `text` is not valid JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Merges nested objects key by key. Later `layers` take precedence, and `undefined` values are ignored. */
export function deepMerge(...layers: Record<string, unknown>[]): Record<string, unknown> {
  const merged: Record<string, unknown> = {};
  for (const [key, value] of layers.flatMap(Object.entries)) {
    const existing = merged[key];
    if (value !== undefined) merged[key] = isRecord(existing) && isRecord(value) ? deepMerge(existing, value) : value;
  }
  return merged;
}
