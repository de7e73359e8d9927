// Converts typed text to a setting's value, for the dashboard and `headroom config set`.
import * as z from 'zod';
import { HeadroomError } from '../../core/errors.ts';
import { isRecord, tryParseJson } from '../../core/util/json.ts';
import { parseSettingKey } from './keys.ts';
import { isLoopbackHost } from './own-address.ts';
import { getQuantity, parseQuantity } from './quantities.ts';
import { settingsSchema } from './schema.ts';

type ValueSchema = z.core.JSONSchema.JSONSchema;

const TRUE_PATTERN = /^(true|on|yes|y|1|enabled?)$/i;
const FALSE_PATTERN = /^(false|off|no|n|0|disabled?)$/i;
const QUOTED_PATTERN = /^(?:"([^"]*)"|'([^']*)'|[“‘`<](.*)[”’`>])$/s;
const PATTERN_EXCLUSION = /^(command|path)\s*:\s*/i;
const TOOL_NAME_PATTERN = /^[\p{L}\d_.*:/@-]+$/u;

function rejectText(message: string): never {
  throw new HeadroomError('settings', message);
}

function unquoteText(text: string): string {
  const trimmedText = text.trim();
  return QUOTED_PATTERN.exec(trimmedText)?.slice(1).join('').trim() ?? trimmedText;
}

function findChildSchema(schema: ValueSchema | undefined, name: string): ValueSchema | undefined {
  const { properties = {}, additionalProperties } = schema ?? {};
  const child = Object.hasOwn(properties, name) ? properties[name] : additionalProperties;
  return typeof child === 'object' ? child : undefined;
}

/** Parses `text` as the value of the dotted `key`. The error says what to enter, and does not name the key. */
export function parseSettingText(key: string, text: string): unknown {
  const rootSchema: ValueSchema | undefined = z.toJSONSchema(settingsSchema, { io: 'input' });
  return parseValue(parseSettingKey(key).reduce(findChildSchema, rootSchema), key, text);
}

function parseValue(schema: ValueSchema | undefined, key: string, text: string): unknown {
  if (schema?.type === 'array') return parseList(text);
  if (schema?.type === 'object') return parseObject(schema, key, text);
  const value = unquoteText(text);
  if (schema?.enum) return parseChoice(schema.enum.map(String), value);
  if (schema?.type === 'boolean') return parseBoolean(value);
  if (schema?.type === 'number' || schema?.type === 'integer') return parseNumber(schema, key, value);
  return schema?.format === 'uri' ? parseUrl(key, value) : value;
}

/** A member that is a string is parsed as typed text too, as in `{"input": "$3"}`. */
function parseObject(schema: ValueSchema, key: string, text: string): Record<string, unknown> {
  const object = tryParseJson(text);
  if (!isRecord(object)) rejectText('Enter a JSON object, or set one of its keys.');
  return Object.fromEntries(
    Object.entries(object).map(([name, value]) => [
      name,
      typeof value === 'string' ? parseValue(findChildSchema(schema, name), `${key}.${name}`, value) : value,
    ]),
  );
}

const parseChoice = (choices: string[], text: string): string =>
  choices.find((choice) => choice.toLowerCase() === text.toLowerCase()) ??
  rejectText(`Enter ${new Intl.ListFormat('en', { type: 'disjunction' }).format(choices)}.`);

const parseBoolean = (text: string): boolean =>
  TRUE_PATTERN.test(text) || (FALSE_PATTERN.test(text) ? false : rejectText('Enter on or off.'));

function parseNumber({ type, minimum, exclusiveMinimum, maximum }: ValueSchema, key: string, text: string): number {
  const quantity = getQuantity(key);
  const { description, example, formatValue = String } = quantity;
  const [value = Number.NaN, alternative] = parseQuantity(text, quantity);
  if (alternative !== undefined) {
    // Exactly three decimals would be ambiguous again.
    const decimalText = formatValue(alternative).replace(/\.\d{3}$/, '$&0');
    rejectText(`${text} can mean ${formatValue(value)} or ${decimalText}. Enter one of those.`);
  }
  const lowerBound = minimum ?? Number(exclusiveMinimum);
  const isInRange = (minimum === undefined ? value > lowerBound : value >= lowerBound) && value <= (maximum ?? value);
  if (isInRange && (type === 'integer' ? Number.isInteger(value) : Number.isFinite(value))) return value;
  const openRange = minimum === undefined ? `above ${lowerBound}` : `of ${formatValue(lowerBound)} or more`;
  const range = maximum === undefined ? openRange : `from ${formatValue(lowerBound)} to ${formatValue(maximum)}`;
  return rejectText(`Enter ${description} ${range}${example && `, such as ${example}`}.`);
}

/** Adds a missing scheme: `http` for this machine, and otherwise `https`. */
function parseUrl(key: string, text: string): string {
  const [host = ''] = text.split('/');
  const hasHostOnly = isLoopbackHost(host) || /^[\w-]+(\.[\w-]+)+(:\d+)?$|^[\w-]+:\d+$/.test(host);
  const isPlainHttp = isLoopbackHost(host) || key === 'network.proxy';
  const url = hasHostOnly ? `${isPlainHttp ? 'http' : 'https'}://${text}` : text;
  const [schemePattern, schemes] =
    key === 'updates.feed' ? [/^https:\/\/\S+$/i, 'https://'] : [/^https?:\/\/\S+$/i, 'https:// or http://'];
  return schemePattern.test(url) && URL.canParse(url) ? url : rejectText(`Enter a URL that starts with ${schemes}.`);
}

/** Parses exclusions: a JSON list, or entries separated by commas, semicolons or line breaks. */
function parseList(text: string): string[] {
  const json = tryParseJson(text);
  const isJsonList = Array.isArray(json) && json.every((entry) => typeof entry === 'string');
  const entries: string[] = isJsonList
    ? json
    : unquoteText(text)
        .replace(/^\[(.*)\]$/s, '$1')
        .split(/[,;\n]/)
        .map(unquoteText)
        .flatMap(splitToolNames);
  return [...new Set(entries.filter(Boolean).map(normalizeExclusion))];
}

/** Spaces also separate tool names, but belong to a `command:` or `path:` entry. */
function splitToolNames(entry: string): string[] {
  const patternOffset = entry.search(/(?<!\S)(command|path)\s*:/i);
  const names = (patternOffset === -1 ? entry : entry.slice(0, patternOffset)).split(/\s+/).map(unquoteText);
  const toolNames = names.filter((name) => name !== 'and').map(checkToolName);
  return patternOffset === -1 ? toolNames : [...toolNames, entry.slice(patternOffset)];
}

const checkToolName = (name: string): string =>
  !name || TOOL_NAME_PATTERN.test(name)
    ? name
    : rejectText(`${name} is not a tool name. Enter entries such as WebFetch, command:npm test or path:fixtures/.`);

function normalizeExclusion(entry: string): string {
  const [prefix, type] = PATTERN_EXCLUSION.exec(entry) ?? [];
  if (!prefix) return entry;
  if (prefix === entry) rejectText(`Enter a ${type} after "${type}:".`);
  return `${type?.toLowerCase()}:${entry.slice(prefix.length)}`;
}
