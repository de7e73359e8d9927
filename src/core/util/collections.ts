export const computeRatio = (numerator: number, denominator: number): number | null =>
  denominator > 0 ? numerator / denominator : null;

export const mapValues = <From, To>(record: Record<string, From>, map: (value: From) => To): Record<string, To> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));

export const sumBy = <Item>(items: readonly Item[], getAmount: (item: Item) => number): number =>
  items.reduce((sum, item) => sum + getAmount(item), 0);

/** Adds `amount` to the count of `key`, and returns the new count. */
export function incrementCount<Key>(counts: Map<Key, number>, key: Key, amount = 1): number {
  const count = (counts.get(key) ?? 0) + amount;
  counts.set(key, count);
  return count;
}

/** Returns the distinct values with their counts, most frequent first. */
export function countByFrequency<Value>(values: Iterable<Value>): [value: Value, count: number][] {
  const counts = new Map<Value, number>();
  for (const value of values) incrementCount(counts, value);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

/** Whether `values` has more than `limit` distinct members. It stops as soon as it knows. */
export function exceedsDistinctCount<Value>(values: Iterable<Value>, limit: number): boolean {
  const distinctValues = new Set<Value>();
  for (const value of values) if (distinctValues.add(value).size > limit) return true;
  return false;
}

export function appendToGroup<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}
