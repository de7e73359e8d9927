/** A longer text is not retained. */
const MAX_MEMOIZED_CHARS = 500_000;

/** Caches the result for the latest text, which successive passes or requests repeat. The result must not be mutated. */
export function memoizeLatest<Value>(compute: (text: string) => Value): (text: string) => Value {
  let latest: { text: string; value: Value } | undefined;
  return (text) => {
    if (text.length > MAX_MEMOIZED_CHARS) return compute(text);
    if (latest?.text !== text) latest = { text, value: compute(text) };
    return latest.value;
  };
}
