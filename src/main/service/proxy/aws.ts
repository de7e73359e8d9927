import type { IncomingHttpHeaders } from 'node:http';
import { parse as parseQuery } from 'node:querystring';
import type { BedrockRuntimeClient } from '@aws-sdk/client-bedrock-runtime';
import { getErrorMessage, HeadroomError } from '../../../core/errors.ts';
import type { Settings } from '../../settings/schema.ts';
import type { UpstreamRequest } from './forward.ts';
import type { ProxyRoute } from './route.ts';
import type { UpstreamTarget } from './upstream.ts';

const SDK_PACKAGE = '@aws-sdk/client-bedrock-runtime';
const HOST_REGION = /\.([a-z]{2}(?:-[a-z]+)+-\d)\./;
const SIGNATURE_REGION = /Credential=[^/]+\/\d+\/([\w-]+)\//;
const SIGNATURE_HEADER = /^(authorization|x-amz-(date|security-token|content-sha256))$/;

/** Whether Headroom must sign the request. A client's signature covers the host and body, so proxying invalidates it. */
export function needsAwsSigning({ headers }: ProxyRoute, { name }: UpstreamTarget, { signBedrock }: Settings): boolean {
  const { authorization, 'x-api-key': apiKey } = headers;
  const isSigned = authorization?.startsWith('AWS4-') ?? false;
  // Regional upstreams can be named `bedrock-eu` and so on. No other upstream may receive the user's credentials.
  if (signBedrock && name.startsWith('bedrock')) return isSigned || !(authorization || apiKey);
  if (!isSigned) return false;
  throw new HeadroomError(
    'invalid_request',
    'This request has an AWS signature, which proxying invalidates. Use a Bedrock API key (AWS_BEARER_TOKEN_BEDROCK), ' +
      'or let Headroom sign requests to the upstream named bedrock: headroom config set signBedrock true',
  );
}

/** Each client caches its credentials until they expire. */
const clientsByRegion = new Map<string | undefined, BedrockRuntimeClient>();

/** Returns the headers of `request` with Headroom's SigV4 signature in place of the client's. */
export async function signAwsRequest(request: UpstreamRequest): Promise<IncomingHttpHeaders> {
  const { origin, path, method, headers, body } = request;
  const { BedrockRuntimeClient } = await import('@aws-sdk/client-bedrock-runtime').catch((cause) => {
    const message = `signBedrock requires the AWS SDK to be installed with Headroom: npm install ${SDK_PACKAGE}`;
    throw new HeadroomError('settings', message, { cause });
  });
  const { protocol, host, hostname, pathname, search } = new URL(origin + path);
  const region = HOST_REGION.exec(host)?.[1] ?? SIGNATURE_REGION.exec(headers.authorization ?? '')?.[1];
  const unsignedHeaders = Object.entries(headers).filter(([name]) => !SIGNATURE_HEADER.test(name));
  try {
    const client = clientsByRegion.get(region) ?? new BedrockRuntimeClient({ region });
    const signer = await client.config.signer();
    const signed = await signer.sign({
      method,
      protocol,
      hostname,
      path: pathname,
      query: parseQuery(search.slice(1)) as Record<string, string>,
      headers: { ...Object.fromEntries(unsignedHeaders.map(([name, value]) => [name, String(value)])), host },
      body,
    });
    clientsByRegion.set(region, client);
    return signed.headers;
  } catch (cause) {
    throw new HeadroomError('settings', `Headroom could not sign for Bedrock: ${getErrorMessage(cause)}.`, { cause });
  }
}
