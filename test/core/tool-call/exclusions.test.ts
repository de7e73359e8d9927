import { expect, it } from 'vitest';
import { isExcludedCall } from '../../../src/core/tool-call/exclusions.ts';
import { createBashCall, createReadCall } from '../../support/compress.ts';
import { createLogStep, REQUEST_FORMATS } from '../../support/conversations.ts';
import { startProxy } from '../../support/service.ts';

it.each([
  ['ba*', createBashCall('ls'), true],
  ['bas', createBashCall('ls'), false],
  ['command:terraform plan', createBashCall('cd infra && terraform  plan -no-color | tail'), true],
  ['command:vitest', createBashCall('npx vitest run'), true],
  ['Command: git * --stat', createBashCall('git diff HEAD~2 --stat'), true],
  ['command:git log', createBashCall('git logout'), false],
  ['command:git log', createBashCall('echo "git log"'), false],
  ['path:fixtures/', createReadCall('/srv/shop/test/fixtures/orders.json'), true],
  ['path:**/test/*.csv', createReadCall('C:\\shop\\Test\\orders.csv'), true],
  ['path:*.log', createBashCall('grep -c ERROR app.log'), true],
  ['path:/var/log', { name: 'Grep', input: { pattern: 'a', path: '/var/log/nginx' } }, true],
  ['path:fixtures', createReadCall('/srv/myfixtures/orders.json'), false],
  ['command:make', { ...createReadCall('/tmp/out.txt'), producer: createBashCall('make test') }, true],
])('%s applied to %j is %s', (exclusion, call, isExcluded) => {
  expect(isExcludedCall(call, [exclusion])).toBe(isExcluded);
});

it("applies a project's exclusions to that project only", async () => {
  const proxy = await startProxy({ overrides: { neverTouchByProject: { Shop: ['command:kubectl logs'] } } });
  const { path, request, results } = REQUEST_FORMATS.anthropic;
  async function isSentUnchanged(project, step) {
    await (await proxy.post(`/p/${project}${path}`, request([step]))).text();
    return results(proxy.provider.received.at(-1).json)[0] === step.result;
  }
  expect(await isSentUnchanged('shop', createLogStep(1))).toBe(true);
  expect(await isSentUnchanged('blog', createLogStep(2))).toBe(false);
});
