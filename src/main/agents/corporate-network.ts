import type { Settings } from '../settings/schema.ts';

/** The environment variables that correspond to each `network` setting. */
const VARIABLES_BY_NETWORK_SETTING = {
  proxy: ['HTTPS_PROXY', 'https_proxy'],
  caFile: ['NODE_EXTRA_CA_CERTS'],
  clientCertFile: ['CLAUDE_CODE_CLIENT_CERT'],
  clientKeyFile: ['CLAUDE_CODE_CLIENT_KEY'],
};

/** Adds 127.0.0.1 to NO_PROXY if a proxy is configured, because a corporate proxy cannot reach loopback. */
export function getLoopbackNoProxyVariables(env: NodeJS.ProcessEnv): Record<string, string> {
  const usesProxy = Object.entries(env).some(([name, value]) => value && /^(https?|all)_proxy$/i.test(name));
  const noProxyHosts = (env.no_proxy || env.NO_PROXY || '').split(/[\s,]+/).filter(Boolean);
  if (!usesProxy || noProxyHosts.includes('*') || noProxyHosts.includes('127.0.0.1')) return {};
  const hosts = [...noProxyHosts, '127.0.0.1'].join(',');
  return { NO_PROXY: hosts, no_proxy: hosts };
}

/** Finds proxy and CA variables that break a persistent wrap, whose processes do not inherit `env`. */
export function findNetworkRisks(env: NodeJS.ProcessEnv, { network }: Settings): { risk: string; fix: string }[] {
  const risks = Object.entries(VARIABLES_BY_NETWORK_SETTING).flatMap(([key, names]) => {
    const name = names.find((candidate) => env[candidate]);
    if (!name || network[key as keyof typeof VARIABLES_BY_NETWORK_SETTING]) return [];
    const fix = `Run \`headroom config set network.${key} "$${name}"\`.`;
    return { risk: `a service that starts at login will not have ${name}.`, fix };
  });
  const risk = 'agents may send loopback requests to the corporate proxy.';
  return 'NO_PROXY' in getLoopbackNoProxyVariables(env)
    ? [...risks, { risk, fix: 'Add 127.0.0.1 to NO_PROXY.' }]
    : risks;
}
