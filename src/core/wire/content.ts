import { type JsonObject, type JsonPath, toObject, toObjectArray, toStringOrEmpty } from '../util/json.ts';
import type { ToolDeclaration, ToolResultEntry } from './types.ts';

/** Returns the messages in `list`. A string is shorthand for one user message. */
export const toMessageItems = (list: unknown): JsonObject[] =>
  typeof list === 'string' ? [{ role: 'user', content: list }] : toObjectArray(list);

/** Returns the text of `content`, which is a string or an array of parts. */
export function extractContentText(content: unknown): string {
  if (!Array.isArray(content)) return toStringOrEmpty(content);
  let joinedText: string | undefined;
  // This runs for every message of every request, so it allocates nothing for a single part.
  for (const part of content) {
    const { text } = toObject(part);
    if (typeof text === 'string') joinedText = joinedText === undefined ? text : `${joinedText}\n${text}`;
  }
  return joinedText ?? '';
}

/** Returns an entry for each text in `content`, a string or an array of parts. Images and documents are skipped. */
export function parseResultTexts(content: unknown, callId: string, path: JsonPath): ToolResultEntry[] {
  if (typeof content === 'string') return [{ type: 'result', callId, text: content, path }];
  return toObjectArray(content).flatMap(({ type, text }, index): ToolResultEntry[] =>
    (type === 'text' || type === 'input_text') && typeof text === 'string'
      ? [{ type: 'result', callId, text, path: [...path, index, 'text'] }]
      : [],
  );
}

/** Accepts declarations that are flat, nested under `function` or `custom`, or grouped in a namespace. */
export function parseToolDeclarations(declarations: unknown): ToolDeclaration[] {
  return toObjectArray(declarations)
    .flatMap((declaration) => (Array.isArray(declaration.tools) ? toObjectArray(declaration.tools) : [declaration]))
    .map((declaration) => ({
      name: toStringOrEmpty(
        toObject(declaration.function ?? declaration.custom ?? declaration).name ?? declaration.type,
      ),
      declaration,
    }));
}
