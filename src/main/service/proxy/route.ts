import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { unescape as decodePercentEscapes } from 'node:querystring';
import { toStringOrEmpty } from '../../../core/util/json.ts';
import { findWireFormat } from '../../../core/wire/index.ts';
import type { WireFormat } from '../../../core/wire/types.ts';
import type { Exchange } from '../context.ts';

/** `/p/NAME` attributes a request to a project, and `/u/NAME` selects a configured upstream. */
const PATH_PREFIXES = /^(?:\/p\/(?<project>[^/?]+))?(?:\/u\/(?<upstreamName>[^/?]+))?(?<rest>.*)$/s;
/** The conventional log status for a request whose client closed the connection first. */
const CLIENT_CLOSED_STATUS = 499;

/** The routing information in a request's URL and headers. */
export interface ProxyRoute {
  /** Without Headroom's path prefixes, with the query. */
  url: string;
  path: string;
  headers: IncomingHttpHeaders;
  wire?: WireFormat;
  /** Set if the wire format has the model in its path. */
  model?: string;
  project?: string;
  upstreamName?: string;
  /** New results are not compressed. Earlier compressed results are still replayed, to keep the prefix stable. */
  isBypassed: boolean;
}

export function parseRoute({ url: rawUrl = '/', headers }: Pick<IncomingMessage, 'url' | 'headers'>): ProxyRoute {
  const {
    project = getHeadroomHeader(headers, 'project'),
    upstreamName,
    rest,
  } = PATH_PREFIXES.exec(rawUrl)?.groups ?? {};
  const url = rest?.startsWith('/') ? rest : `/${rest}`;
  const [path = ''] = url.split('?');
  const wire = findWireFormat(path);
  const model = wire?.route.exec(path)?.groups?.model;
  return {
    url,
    path,
    headers,
    wire,
    model: model && decodePercentEscapes(model),
    project: project && decodePercentEscapes(project),
    upstreamName,
    isBypassed:
      /^(true|1)$/i.test(getHeadroomHeader(headers, 'bypass') ?? '') ||
      /^passthrough$/i.test(getHeadroomHeader(headers, 'mode') ?? ''),
  };
}

export const getHeadroomHeader = (headers: IncomingHttpHeaders, name: string): string | undefined =>
  toStringOrEmpty(headers[`x-headroom-${name}`]) || undefined;

/** Creates the initial record of an exchange. Its status stays 499 unless a response starts. */
export const createExchange = ({ path, project, headers }: ProxyRoute): Exchange => ({
  at: Date.now(),
  path,
  upstream: '',
  project,
  // The ledger identifies a session by the header that agents send.
  requestHeaders: { 'x-session-id': getHeadroomHeader(headers, 'session-id'), ...headers },
  responseHeaders: {},
  status: CLIENT_CLOSED_STATUS,
  outcomes: [],
  quotaReports: [],
  addedMs: 0,
});
