import * as z from 'zod';
import { toObject } from '../../core/util/json.ts';
import { settingsSchema } from './schema.ts';

/** Keys under maps with user-defined names. Such a name may contain dots, as in `prices.gpt-5.4.input`. */
const USER_NAMED_KEY_PATTERNS = [
  /^(prices)\.(.+)\.(input|output|cacheRead|cacheWrite|cacheWriteLong)$/,
  /^(prices|upstreams|neverTouchByProject)\.(.+)$/,
];

/** Splits a dotted `key` into its path in the settings object. */
export const parseSettingKey = (key: string): string[] =>
  USER_NAMED_KEY_PATTERNS.map((pattern) => pattern.exec(key)?.slice(1)).find(Boolean) ?? key.split('.');

export const getSettingValue = (settings: unknown, key: string): unknown =>
  parseSettingKey(key).reduce((group, name) => toObject(group)[name], settings);

export const getSettingDefault = (key: string): unknown => getSettingValue(settingsSchema.parse({}), key);

/** Lists every dotted key. A map with user-defined names counts as one key. */
export const listSettingKeys = (group: z.ZodObject = settingsSchema): string[] =>
  Object.entries(group.shape).flatMap(([name, setting]) => {
    const inner = setting instanceof z.ZodPrefault && setting.unwrap();
    return inner instanceof z.ZodObject ? listSettingKeys(inner).map((key) => `${name}.${key}`) : name;
  });
