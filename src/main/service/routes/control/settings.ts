import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import { validateInput } from '../../../../core/util/validation.ts';
import type { SettingsReport } from '../../../api/service.ts';
import { changeSetting } from '../../../change-setting.ts';
import { parseSettingText } from '../../../settings/parse-text.ts';
import type { TenantContext } from '../../context.ts';
import { addRoute } from './add-route.ts';

const MAX_TEXT_LENGTH = 20_000;

/** `key` is a dotted path. `text` is a value as a user typed it. Omitting both `value` and `text` restores the default. */
const settingChangeSchema = z.object({
  key: z.string().min(1),
  value: z.unknown().optional(),
  text: z.string().max(MAX_TEXT_LENGTH).optional(),
});

export async function registerSettingsRoutes(app: FastifyInstance, { paths, settings }: TenantContext): Promise<void> {
  const buildSettingsReport = (): SettingsReport => ({
    settings: settings.current,
    overridden: settings.overriddenKeys,
  });
  addRoute(app, 'GET /control/settings', async () => buildSettingsReport());
  addRoute(app, 'PATCH /control/settings', async ({ body, socket }) => {
    const { key, value, text } = validateInput(settingChangeSchema, body);
    const newValue = text === undefined ? value : parseSettingText(key, text);
    await changeSetting({ paths, settings, servicePort: socket.localPort }, key, newValue);
    // The user's choice replaces the pause that quitting the app leaves.
    if (key === 'paused') settings.setOverride('paused', undefined);
    return buildSettingsReport();
  });
}
