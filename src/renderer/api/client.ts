import { buildRouteRequest } from '../../core/util/route.ts';
import type { ApiInput, ApiInputArguments, ApiOutput, ApiRoute } from '../../main/api/index.ts';

const DOWNLOAD_URL_TTL_MS = 60_000;

let bearerToken = '';

export function setBearerToken(token: string): void {
  bearerToken = token;
}

/** A response with an error status, as opposed to a service that cannot be reached. */
export class HttpError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export async function fetchRoute<Route extends ApiRoute>(
  route: Route,
  input: ApiInput<Route>,
  signal?: AbortSignal,
  token = bearerToken,
): Promise<Response> {
  const { path, ...options } = buildRouteRequest(route, input, token);
  const response = await fetch(path, { ...options, signal }).catch((cause) => {
    throw new Error('The service did not respond.', { cause });
  });
  if (response.ok) return response;
  const errorBody = await response.json().catch(() => undefined);
  throw new HttpError(response.status, errorBody?.error?.message ?? `${route} failed with HTTP ${response.status}.`);
}

export const callRoute = async <Route extends ApiRoute>(
  route: Route,
  ...[input]: ApiInputArguments<Route>
): Promise<ApiOutput<Route>> => (await fetchRoute(route, input)).json();

/** A link cannot send the token, so the file is fetched into a blob first. */
export async function downloadFile<Route extends ApiRoute>(
  route: Route,
  input: ApiInput<Route>,
  fileName: string,
): Promise<void> {
  const href = URL.createObjectURL(await (await fetchRoute(route, input)).blob());
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_URL_TTL_MS);
}
