import type { ApiInput, ApiOutput, ApiRoute } from '../api/routes.ts';
import type { Host } from './host.ts';

const TIMEOUT_MS = 10_000;
/** After a timeout the service is not called for this long, so that a stalled one delays the agent only once. */
const BACKOFF_MS = 120_000;

export interface ServiceConnection {
  url: string;
  token: string;
}

let backoffEndTime = 0;

/** Returns `undefined` if the service is down or slow, or if it already sees this session's requests as its proxy. */
export async function findService($: Host): Promise<ServiceConnection | undefined> {
  if (Date.now() < backoffEndTime) return undefined;
  // The plugin is installed in the data directory.
  const dataDirectory = $.plugin.root.replace(/[\\/][^\\/]+[\\/]?$/, '');
  try {
    const { url, pid } = JSON.parse(await $.fs.read(`${dataDirectory}/service.json`));
    const baseUrls = await Promise.all([
      $.env.get('ANTHROPIC_BASE_URL'),
      $.env.get('ANTHROPIC_BEDROCK_BASE_URL'),
      $.env.get('ANTHROPIC_VERTEX_BASE_URL'),
      $.env.get('ANTHROPIC_FOUNDRY_BASE_URL'),
    ]);
    if (baseUrls.some((baseUrl) => `${baseUrl}/`.replace('//localhost:', '//127.0.0.1:').startsWith(`${url}/`)))
      return undefined;
    // After a crash, another program may have taken the port.
    const health = (await fetchJson($, `${url}/health`, {})) as { pid?: number } | undefined;
    return health?.pid === pid ? { url, token: (await $.fs.read(`${dataDirectory}/token`)).trim() } : undefined;
  } catch {
    return undefined;
  }
}

/** Returns the output of `route`, or `undefined` if the call fails. */
export async function postToService<Route extends ApiRoute & `POST ${string}`>(
  $: Host,
  { url, token }: ServiceConnection,
  route: Route,
  input: ApiInput<Route>,
): Promise<ApiOutput<Route> | undefined> {
  return (await fetchJson($, url + route.slice('POST '.length), {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify(input),
  })) as ApiOutput<Route> | undefined;
}

async function fetchJson($: Host, url: string, init: object): Promise<unknown> {
  const startTime = Date.now();
  try {
    const { ok, text } = await $.http.fetch(url, { ...init, timeoutMs: TIMEOUT_MS, redirect: 'manual' });
    return ok ? JSON.parse(text) : undefined;
  } catch {
    // A refused connection fails at once, so it can be retried with every result.
    if (Date.now() - startTime > TIMEOUT_MS / 2) backoffEndTime = Date.now() + BACKOFF_MS;
    return undefined;
  }
}
