import { once } from 'node:events';
import { type ClientRequest, type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import type { ProviderBehavior } from './mock-provider.ts';

const HEADERS = { 'content-type': 'application/json', 'x-api-key': 'fake-key', 'anthropic-version': '2023-06-01' };

export const createPostRequest = (url: string, behavior?: ProviderBehavior): ClientRequest =>
  request(url, { method: 'POST', headers: { ...HEADERS, ...(behavior && { 'x-mock-behavior': behavior }) } });

export const postBody = (
  url: string,
  body: Buffer | string,
  behavior?: ProviderBehavior,
  expectedStatus?: number,
): Promise<string> => readResponseBody(createPostRequest(url, behavior).end(body), expectedStatus);

/** Reads the response body. Throws unless the status is `expectedStatus`, so that no failure is timed as a success. */
export async function readResponseBody(clientRequest: ClientRequest, expectedStatus = 200): Promise<string> {
  const [response] = (await once(clientRequest, 'response')) as [IncomingMessage];
  const responseBody = await text(response);
  if (response.statusCode !== expectedStatus)
    throw new Error(
      `${clientRequest.path} returned status ${response.statusCode}, expected ${expectedStatus}: ${responseBody}`,
    );
  return responseBody;
}
