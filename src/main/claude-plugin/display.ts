// Claude Code draws a rewritten result's text. The user should see what the tool printed.
const MAX_CACHED_CHARS = 4_000_000;

/** By call id, oldest first. Each maps a rewritten text to its original. */
const originalsByCall = new Map<string, Map<string, string>>();
let cachedCharCount = 0;

export function cacheOriginalText(callId: string, rewrittenText: string, originalText: string): void {
  originalsByCall.set(callId, (originalsByCall.get(callId) ?? new Map()).set(rewrittenText.trim(), originalText));
  cachedCharCount += originalText.length;
  for (const [oldestId, originals] of originalsByCall) {
    if (cachedCharCount <= MAX_CACHED_CHARS) break;
    for (const text of originals.values()) cachedCharCount -= text.length;
    originalsByCall.delete(oldestId);
  }
}

/** Returns the `output` of a call with each rewritten text replaced by its original, or `undefined` if it has none. */
export function restoreOriginalOutput(callId: string, output: unknown): unknown {
  const originals = originalsByCall.get(callId);
  if (!originals || output === undefined) return undefined;
  return JSON.parse(JSON.stringify(output), (_key, value) =>
    typeof value === 'string' ? (originals.get(value.trim()) ?? value) : value,
  );
}
