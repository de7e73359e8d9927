import { resolveResourcePath } from '../../platform/build-info.ts';
import type { TrayModel } from '../tray-menu.ts';

const getIconPath = (name: string): string => resolveResourcePath(`icons/${name}.png`);

export const APP_ICON_PATH = getIconPath('app');

/** `Template` makes macOS tint the icon to match the menu bar. `@2x` gives Linux enough pixels for any panel. */
const ICON_SUFFIX_BY_PLATFORM: Partial<Record<NodeJS.Platform, string>> = { darwin: 'Template', linux: '@2x' };

export const getTrayIconPath = (icon: TrayModel['icon']): string =>
  getIconPath(icon + (ICON_SUFFIX_BY_PLATFORM[process.platform] ?? ''));
