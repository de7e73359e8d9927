import { HeadroomError } from '../../core/errors.ts';
import { getValueAtPath } from '../../core/util/json-path.ts';
import { computeGatewayName } from '../settings/gateways.ts';
import { resolveKeySelectors } from './config-edits/document.ts';
import type { ConfigTransaction } from './config-edits/transaction.ts';
import { buildHeadroomCommand, createHostEnvironment, type Installation } from './headroom-installation.ts';
import { readJournal } from './journal.ts';
import type { AgentProfile, ProfileContext } from './types.ts';

/** A profile context, with records that fill as the profile uses it. */
interface TrackedProfileContext {
  context: ProfileContext;
  accessedVariables: Record<string, string>;
  /** The gateway URLs to register with the service, by upstream name. */
  upstreams: Record<string, string>;
  /** For each of `upstreams`: the variable that its URL came from, if any. */
  upstreamVariables: Record<string, string | undefined>;
}

export function createProfileContext(
  installation: Installation,
  profile: AgentProfile,
  transaction: ConfigTransaction,
  project?: string,
): TrackedProfileContext {
  const accessedVariables: Record<string, string> = {};
  const upstreamVariables: Record<string, string | undefined> = {};
  const upstreams: Record<string, string> = {};
  const hostEnvironment = createHostEnvironment(installation, accessedVariables);
  const proxyBaseUrl = project ? `${installation.url}/p/${encodeURIComponent(project)}` : installation.url;
  // Persistent edits may still contain the service's previous port.
  const serviceUrls = [installation.url, readJournal(installation.paths, profile.id)?.url ?? installation.url];
  const context: ProfileContext = {
    ...hostEnvironment,
    proxyBaseUrl,
    statusLineCommand: buildHeadroomCommand(installation.paths, 'statusline', '--agent', profile.id),
    configDirectory: profile.getConfigDirectory(hostEnvironment),
    mcpServer: buildHeadroomCommand(installation.paths, 'mcp', 'serve'),
    pluginDirectory: installation.paths.plugin,
    deferralPluginDirectory: installation.paths.deferralPlugin,
    readConfig(file, ...path) {
      const { data } = transaction.openDocument(file);
      return getValueAtPath(data, resolveKeySelectors(data, path));
    },
    getProxyUrl(baseUrl) {
      const { origin, pathname } = parseGatewayUrl(baseUrl);
      const path = pathname.replace(/\/$/, '');
      // The URL already points at the service (a nested or persistent wrap), so keep its upstream.
      if (serviceUrls.some((url) => isUrlUnder(baseUrl, url))) return proxyBaseUrl + path.replace(/^\/p\/[^/]+/, '');
      const name = computeGatewayName(origin + path, project !== undefined);
      upstreams[name] = origin + path;
      upstreamVariables[name] = Object.keys(accessedVariables).find((key) => accessedVariables[key] === baseUrl);
      // Some agents select features by these suffixes. The proxy does not duplicate them.
      return `${proxyBaseUrl}/u/${name}${/\/(v1|backend-api\/codex)$/.exec(path)?.[0] ?? ''}`;
    },
  };
  return { context, accessedVariables, upstreams, upstreamVariables };
}

const isUrlUnder = (baseUrl: string, url: string): boolean =>
  `${baseUrl.replace('//localhost:', '//127.0.0.1:')}/`.startsWith(`${url}/`);

function parseGatewayUrl(baseUrl: string): URL {
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new HeadroomError('settings', `The agent's base URL "${baseUrl}" is not an http or https URL.`);
  }
  if (url.username || url.password || url.search) {
    const message = `The agent's base URL at ${url.host} contains credentials or a query, which Headroom does not store.`;
    throw new HeadroomError('settings', `${message} Move it to a header.`);
  }
  return url;
}
