import { toObject, toObjectArray, toStringOrEmpty } from '../../util/json.ts';
import { extractContentText, parseResultTexts, parseToolDeclarations } from '../content.ts';
import { parseResultImages } from '../images.ts';
import type { Conversation, ConversationEntry, ImagePartFormat } from '../types.ts';

const IMAGE_PART_FORMAT: ImagePartFormat = {
  parseImage({ type, source, transformations }) {
    const { media_type, data } = toObject(source);
    const isInlineImage = type === 'image' && typeof data === 'string' && !transformations;
    return isInlineImage ? { mediaType: toStringOrEmpty(media_type), data } : undefined;
  },
  createTextPart: (text) => ({ type: 'text', text }),
  createImagePart: ({ mediaType, data }) => ({
    type: 'image',
    source: { type: 'base64', media_type: mediaType, data },
  }),
};

export function parseAnthropicRequest(body: unknown, includeImages = false): Conversation | undefined {
  const { model, system, tools, messages, context_management } = toObject(body);
  if (!Array.isArray(messages)) return undefined;
  const entries: ConversationEntry[] = [{ type: 'system', text: extractContentText(system) }];
  let declaredTools = parseToolDeclarations(tools);
  // Results of calls made from code execution go to the program, not to the model.
  const programmaticCallIds = new Set<unknown>();

  for (const [index, { role, content }] of toObjectArray(messages).entries()) {
    const messageEntry: ConversationEntry = {
      type: role === 'assistant' || role === 'system' ? role : 'user',
      text: extractContentText(content),
    };
    if (role === 'assistant') entries.push(messageEntry);
    for (const [blockIndex, block] of toObjectArray(content).entries()) {
      if (block.type === 'tool_use') {
        if ((toObject(block.caller).type ?? 'direct') !== 'direct') programmaticCallIds.add(block.id);
        entries.push({
          type: 'call',
          id: toStringOrEmpty(block.id),
          name: toStringOrEmpty(block.name),
          input: block.input,
        });
      } else if (block.type === 'tool_result' && !programmaticCallIds.has(block.tool_use_id)) {
        const callId = toStringOrEmpty(block.tool_use_id);
        const path = ['messages', index, 'content', blockIndex, 'content'];
        entries.push(...parseResultTexts(block.content, callId, path));
        if (includeImages) entries.push(...parseResultImages(IMAGE_PART_FORMAT, block.content, callId, path));
      } else if (block.type === 'tool_addition') {
        declaredTools.push(...parseToolDeclarations([toObject(block.tool).definition ?? block.tool]));
      } else if (block.type === 'tool_removal') {
        declaredTools = declaredTools.filter(({ name }) => name !== toObject(block.tool).name);
      }
    }
    if (role !== 'assistant' && messageEntry.text) entries.push(messageEntry);
  }

  const contextEditTypes = toObjectArray(toObject(context_management).edits).map((edit) => toStringOrEmpty(edit.type));
  return {
    model: toStringOrEmpty(model),
    tools: declaredTools,
    entries,
    canStartClearing: true,
    serverClearsResults:
      contextEditTypes.some((type) => /^(clear_tool_uses|compact)_/.test(type)) ||
      toObjectArray(messages).some(({ content }) =>
        toObjectArray(content).some((block) => block.type === 'compaction'),
      ),
  };
}
