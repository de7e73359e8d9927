/**
 * Returns the Copilot API of the accounts on `githubHost`, which may be a URL. Returns `undefined` for an unknown host,
 * whose tokens must not reach the public API.
 */
export function findCopilotApiUrl(githubHost = 'github.com'): string | undefined {
  const hostname = githubHost.replace(/^https?:\/\/|\/.*/g, '').toLowerCase();
  if (hostname === 'github.com') return 'https://api.githubcopilot.com';
  return /^[\w-]+\.ghe\.com$/.test(hostname) ? `https://copilot-api.${hostname}` : undefined;
}

export const formatUnknownHostNote = (setting: string): string =>
  `Nothing is routed, because Headroom cannot tell which Copilot API your GitHub Enterprise account uses. Set ${setting} to its URL, then wrap again.`;
