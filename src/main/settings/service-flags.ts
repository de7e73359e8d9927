import type { SettingsFile } from './index.ts';
import type { SettingsOverrides } from './schema.ts';

const FLAG_BY_SETTING = {
  port: '--port',
  upstream: '--upstream',
  level: '--level',
  injectRetrieve: '--inject-retrieve',
  offline: '--offline',
};

/** Formats `values` as flags of `headroom proxy`. A setting that has no flag is omitted. */
export const formatServiceFlags = (values: SettingsOverrides): string[] =>
  Object.entries(FLAG_BY_SETTING).flatMap(([key, flag]) => {
    const value = values[key as keyof typeof FLAG_BY_SETTING];
    if (value === undefined || value === false) return [];
    return value === true ? flag : [flag, String(value)];
  });

/** Returns the flags that reproduce the overrides of `settings`, including those from variables. */
export const getServiceFlags = ({ current, overriddenKeys }: SettingsFile): string[] =>
  formatServiceFlags(Object.fromEntries(Object.entries(current).filter(([key]) => overriddenKeys.includes(key))));
