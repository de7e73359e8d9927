import { expect, it } from 'vitest';
import { startTeam } from '../../main/team/support.ts';
import { createLogStep, sendSteps } from '../../support/conversations.ts';
import { isBrowserMissing, navigateTo, openTab, pollPage } from './browser.ts';

it.skipIf(isBrowserMissing)(
  "shows a gateway's tenant its own pages, and asks for nothing that it may not have",
  async () => {
    const { url, ada, bob } = await startTeam();
    await sendSteps(bob, [createLogStep(2)]);
    const page = await openTab(`${url}/dashboard#token=${ada.token}`);
    await page.getByText('Set your agent’s base URL').waitFor();
    const titles = await page.getByRole('navigation').getByRole('link').allInnerTexts();
    expect(titles).toHaveLength(4);
    expect(await page.getByRole('switch', { name: 'Compress new results' }).isDisabled()).toBe(true);

    await page.reload();
    await sendSteps(ada, [createLogStep(1)]);
    for (const title of titles) {
      await navigateTo(page, title);
      await page.getByRole('heading', { name: title, level: 1 }).waitFor();
    }
    await navigateTo(page, 'Originals');
    await pollPage(() => page.getByRole('main').innerText()).toContain('shop-1');
    expect(await page.getByRole('main').innerText()).not.toContain('shop-2');
  },
);
