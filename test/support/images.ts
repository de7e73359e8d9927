import { REQUEST_FORMATS } from './conversations.ts';

export const createImageBlock = (bytes, overrides) => ({
  type: 'image',
  source: { type: 'base64', media_type: 'image/png', data: bytes.toString('base64') },
  ...overrides,
});

export const createImageStep = (bytes, overrides) => ({
  name: 'Read',
  input: { file_path: '/tmp/shot.png' },
  result: [createImageBlock(bytes)],
  ...overrides,
});

export const decodeImageBlock = ({ source }) => Buffer.from(source.data, 'base64');

/** Sends `steps` and returns the content blocks of the last result as the provider received them. */
export async function sendImages(proxy, steps, { format = REQUEST_FORMATS.anthropic, body, ...options } = {}) {
  const request = { ...format.request(steps, options), ...body };
  return format.results((await proxy.forwardRequest(format.path, request)).json).at(-1);
}
