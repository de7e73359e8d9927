import type { JsonObject } from '../../util/json.ts';
import type { ConversationEntry } from '../../wire/types.ts';

/** The message list format of one provider or framework. */
export interface MessageFormat {
  name: string;
  /** Whether `message` identifies its list as this format. */
  matchesMessage(message: JsonObject): boolean;
  /** Whether `message` is valid in a list of this format. */
  isValidMessage(message: JsonObject): boolean;
  /** Parses `messages` into entries. Result paths are relative to the list. */
  parseEntries(messages: readonly JsonObject[]): ConversationEntry[];
  /** Creates a user message with `text`, in the style of `siblings`. */
  createUserMessage(text: string, siblings: readonly JsonObject[]): JsonObject;
  /** Returns `part` with its JSON result serialized to text, or `undefined` if it has no such result. */
  stringifyResult?(part: JsonObject): JsonObject | undefined;
}
