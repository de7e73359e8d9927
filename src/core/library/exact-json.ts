/** Parses `json` so that `stringifyExactJson` reproduces the source text of every number: 9007199254740993, 1.10. */
export function parseExactJson(json: string): unknown {
  return JSON.parse(json, (_key, value, { source }) =>
    typeof value === 'number' && source && String(value) !== source ? JSON.rawJSON(source) : value,
  );
}

export function stringifyExactJson(value: unknown): string {
  return (
    JSON.stringify(value, (_key, member) => (typeof member === 'bigint' ? JSON.rawJSON(`${member}`) : member)) ?? ''
  );
}
