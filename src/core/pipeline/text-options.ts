// Separate from types.ts, which needs @types/node. The library's public declarations import this file and must not.
import type { Level } from '../compress/types.ts';
import type { ToolCall } from '../tool-call/types.ts';

export interface TextCompressionOptions {
  /** What the reader wants to know. Lossy compression keeps the text that is relevant to it. */
  query?: string;
  level?: Level;
  /** The file that the text was read from. Source, configuration and documents are kept in full. */
  file?: string;
  /** The call that produced the text. */
  call?: ToolCall;
  modelsDir?: string;
}
