import { createHash, createHmac } from 'node:crypto';
import { beforeEach, expect, test, vi } from 'vitest';
import { createLogStep, findMarkerHash } from '../../support/conversations.ts';
import { startProxy } from '../../support/service.ts';
import { WIRE_CASES } from '../../support/wire-cases.ts';

const format = WIRE_CASES.converse;
const SECRET = 'made-up-secret';
const SIGNED_HEADERS = {
  authorization: 'AWS4-HMAC-SHA256 Credential=CLIENT/20270102/eu-west-1/bedrock/aws4_request, Signature=00',
  'x-amz-date': '20270102T090000Z',
  'x-amz-security-token': "the client's",
};

beforeEach(() => {
  const variables = { AWS_ACCESS_KEY_ID: 'SERVICE', AWS_SECRET_ACCESS_KEY: SECRET, AWS_REGION: 'us-west-2' };
  for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
  return () => vi.unstubAllEnvs();
});

/** Verifies the signature as AWS does: https://docs.aws.amazon.com/IAM/latest/UserGuide/reference_sigv-create-signed-request.html */
function verifySignature({ method, url, headers, raw }) {
  const [, key, scope, names, signature] = /Credential=(\w+)\/(\S+), SignedHeaders=(\S+), Signature=(\w+)/.exec(
    headers.authorization,
  );
  const computeSha256 = (data) => createHash('sha256').update(data).digest('hex');
  const computeHmac = (key, data) => createHmac('sha256', key).update(data).digest();
  const lines = names.split(';').map((name) => `${name}:${headers[name]}\n`);
  const canonical = [method, url.replaceAll('%', '%25'), '', lines.join(''), names, computeSha256(raw)].join('\n');
  const stringToSign = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, computeSha256(canonical)].join('\n');
  expect(signature).toBe(
    computeHmac(scope.split('/').reduce(computeHmac, `AWS4${SECRET}`), stringToSign).toString('hex'),
  );
  expect(names.split(';')).toContain('host');
  return `${key} ${scope.split('/').slice(1, 3).join(' ')}`;
}

test('rejects a signed request with an error that names both alternatives', async () => {
  const proxy = await startProxy();
  const response = await proxy.post(format.path, format.request([]), SIGNED_HEADERS);
  expect(response.status).toBe(400);
  expect((await response.json()).message).toMatch(/AWS_BEARER_TOKEN_BEDROCK.*signBedrock/);
  expect(proxy.provider.received).toEqual([]);
});

test.each([
  ['a signed request, for its own region', SIGNED_HEADERS, 'SERVICE eu-west-1 bedrock'],
  ["an unsigned request, for the service's region", {}, 'SERVICE us-west-2 bedrock'],
])('with signBedrock, signs the compressed body of %s', async (_name, headers, signer) => {
  const proxy = await startProxy({ overrides: { signBedrock: true } });
  const received = await proxy.forwardRequest(format.path, format.request([createLogStep(1)]), headers);
  expect(findMarkerHash(format.results(received.json)[0])).toBeDefined();
  expect(verifySignature(received)).toBe(signer);
  expect(received.headers['x-amz-security-token']).toBeUndefined();
});

test('never signs a request that has an API key or goes to another upstream', async () => {
  const proxy = await startProxy({ overrides: { signBedrock: true } });
  const authorization = 'Bearer ABSKkey';
  proxy.settings.set('upstreams.gateway', proxy.provider.url);
  expect((await proxy.forwardRequest(format.path, {}, { authorization })).headers.authorization).toBe(authorization);
  expect((await proxy.forwardRequest('/v1/messages', {})).headers.authorization).toBeUndefined();
  expect((await proxy.forwardRequest(`/u/gateway${format.path}`, {})).headers.authorization).toBeUndefined();
  expect((await proxy.post(`/u/gateway${format.path}`, {}, SIGNED_HEADERS)).status).toBe(400);
});
