import { type JsonObject, toObject, toObjectArray, toStringOrEmpty } from '../../util/json.ts';
import { extractContentText, parseResultTexts, parseToolDeclarations, toMessageItems } from '../content.ts';
import { parseResultImages } from '../images.ts';
import type { Conversation, ConversationEntry, ImagePartFormat } from '../types.ts';

const DATA_URL_PREFIX = /^data:(image\/\w+);base64,/;

const IMAGE_PART_FORMAT: ImagePartFormat = {
  parseImage({ type, image_url, detail }) {
    const url = toStringOrEmpty(image_url);
    const [prefix, mediaType] = DATA_URL_PREFIX.exec(url) ?? [];
    const isResizable = type === 'input_image' && detail !== 'low' && detail !== 'original';
    return isResizable && mediaType ? { mediaType, data: url.slice(prefix?.length) } : undefined;
  },
  createTextPart: (text) => ({ type: 'input_text', text }),
  createImagePart: ({ mediaType, data }, { type, detail }) => ({
    type,
    image_url: `data:${mediaType};base64,${data}`,
    detail,
  }),
};

export const isResponsesModelItem = ({ role, type }: JsonObject): boolean =>
  role === 'assistant' || /^reasoning$|_call$/.test(toStringOrEmpty(type));

export function parseResponsesRequest(body: unknown, includeImages = false): Conversation | undefined {
  const { model, instructions, tools, input, truncation, context_management } = toObject(body);
  if (!Array.isArray(input) && typeof input !== 'string') return undefined;
  const items = toMessageItems(input);
  // The provider ignores items that precede a compaction.
  const compactionIndex = items.findLastIndex(({ type }) => type === 'compaction');
  return {
    model: toStringOrEmpty(model),
    // Codex's code mode and tool search declare tools in `input` items.
    tools: [tools, ...toObjectArray(input).map((item) => item.tools)].flatMap(parseToolDeclarations),
    entries: [
      { type: 'system', text: toStringOrEmpty(instructions) },
      ...items.flatMap((item, index) => parseItem(item, index, includeImages)),
    ],
    serverClearsResults:
      truncation === 'auto' ||
      toObjectArray(context_management).length > 0 ||
      items.some((item, index) => index < compactionIndex && item.call_id !== undefined),
  };
}

function parseItem(item: JsonObject, index: number, includeImages: boolean): ConversationEntry[] {
  const id = toStringOrEmpty(item.call_id ?? item.id);
  const path = ['input', index, 'output'];
  // Results of a program's calls go to the program, not to the model.
  if (toObject(item.caller).type === 'program') return [];
  switch (item.type ?? 'message') {
    case 'message':
      return [
        {
          type: item.role === 'user' || item.role === 'assistant' ? item.role : 'system',
          text: extractContentText(item.content),
        },
      ];
    case 'function_call':
    case 'custom_tool_call':
      return [{ type: 'call', id, name: toStringOrEmpty(item.name), input: item.arguments ?? item.input }];
    case 'shell_call':
    case 'local_shell_call':
      return [{ type: 'call', id, name: 'shell', input: item.action }];
    case 'function_call_output':
    case 'custom_tool_call_output':
    case 'local_shell_call_output':
      return [
        ...parseResultTexts(item.output, id, path),
        ...(includeImages ? parseResultImages(IMAGE_PART_FORMAT, item.output, id, path) : []),
      ];
    case 'shell_call_output':
      return toObjectArray(item.output).flatMap((streams, outputIndex) =>
        ['stdout', 'stderr'].flatMap((name) => parseResultTexts(streams[name], id, [...path, outputIndex, name])),
      );
    default:
      return [];
  }
}
