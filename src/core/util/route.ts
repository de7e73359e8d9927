export interface RouteRequest {
  method: string;
  /** The path and query string. */
  path: string;
  headers: Record<string, string>;
  body?: string;
}

/**
 * Builds the request for a `route` such as "PUT /agents/:id". Fields of `input` fill the path parameters. The remaining
 * fields become the query of a GET, without empty values, or the JSON body of a POST, PUT or PATCH.
 */
export function buildRouteRequest(route: string, input: object | undefined, token: string | null): RouteRequest {
  const [method = '', pattern = ''] = route.split(' ');
  const fields = new Map(Object.entries(input ?? {}));
  const path = pattern.replace(/(?<=\/):(\w+)/g, (_, name) => {
    const value = fields.get(name);
    fields.delete(name);
    return encodeURIComponent(value);
  });
  const headers = { authorization: `Bearer ${token}` };
  if (input && method !== 'GET' && method !== 'DELETE') {
    const body = JSON.stringify(Object.fromEntries(fields));
    return { method, path, headers: { ...headers, 'content-type': 'application/json' }, body };
  }
  const query = new URLSearchParams([...fields].filter(([, value]) => value !== undefined && value !== ''));
  return { method, path: query.size > 0 ? `${path}?${query}` : path, headers };
}
