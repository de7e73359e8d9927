import { expect, test } from 'vitest';
import { REQUEST_FORMATS } from '../../support/conversations.ts';
import { OPENCODE_HEADERS, TRACKER_TOOLS } from '../../support/extras.ts';
import {
  createUsageResponder,
  FIRST_TURN_USAGE,
  findAccessibilityViolations,
  isBrowserMissing,
  navigateTo,
  openDashboard,
  pollPage,
} from './browser.ts';

const tools = TRACKER_TOOLS.map(({ inputSchema, ...tool }) => ({ ...tool, input_schema: inputSchema }));

test.skipIf(isBrowserMissing)('the extras are offered, switched on, and then estimated and measured', async () => {
  let count = 0;
  const respond = createUsageResponder(() => ({
    ...FIRST_TURN_USAGE,
    cache_read_input_tokens: 20_000,
    output_tokens: 300 + 90 * (count % 7),
  }));
  const { page, service } = await openDashboard({ respond });
  async function sendRequests(requestCount) {
    for (const end = count + requestCount; count < end; count++) {
      const body = JSON.stringify({ ...REQUEST_FORMATS.anthropic.request([], { question: `Task ${count}` }), tools });
      await (await fetch(`${service.url}/v1/messages`, { method: 'POST', headers: OPENCODE_HEADERS, body })).text();
    }
  }
  const pollCardText = (name) => pollPage(() => page.getByRole('region', { name }).innerText());

  await sendRequests(1);
  await navigateTo(page, 'Extras');
  await pollCardText('Tool definitions').toMatch(/would have saved about \$0\.00[1-9]/);

  for (const name of ['Output shaper', 'Tool deferral']) {
    await page.getByRole('switch', { name }).click();
    await page.getByRole('switch', { name, checked: true }).waitFor();
  }
  await page.getByRole('textbox', { name: 'Control group' }).fill('50');
  await page.getByRole('button', { name: 'Save' }).click();
  await page.getByRole('button', { name: 'Save' }).waitFor({ state: 'detached' });
  await sendRequests(10);
  await pollCardText('Output').toMatch(/0\.0% to 12\.0%.*estimated/s);
  await pollCardText('Tool definitions').toContain('Definitions not sent');

  await sendRequests(80);
  await pollCardText('Output').toMatch(/measured.*95% interval/s);
  expect(await findAccessibilityViolations(page)).toEqual([]);
});
