/**
 * Options for every undici dispatcher, which override two of its defaults. Connections use HTTP/1.1, so that a slow or
 * reset stream affects no other request and a WebSocket handshake is relayed as is. Requests through a corporate proxy
 * use CONNECT, for `http:` origins too.
 */
export const DISPATCHER_OPTIONS = { allowH2: false, proxyTunnel: true, proxyTls: { allowH2: false } };
