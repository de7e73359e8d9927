import type { ToolCall } from '../tool-call/types.ts';

export interface UnwrappedPayload {
  /** The serialized payload without its output field. */
  fields: string;
  output: string;
  /** The offsets of the escaped output in the payload, without its quotes. */
  outputSpan: [start: number, end: number];
}

/** The start of a result, and a shorter text that tells the model the same. */
export interface HeaderRewrite {
  header: string;
  replacement: string;
}

/** The text that an agent wraps around a tool's output. It is forwarded verbatim, except for `shortenHeader`. */
export interface Envelope {
  /** Each matches at the start of a result. */
  prefixes?: RegExp[];
  /** Each matches the start of the agent's trailing text, which extends to the end of the result. */
  suffixes?: RegExp[];
  /** Each matches a notice within the output, such as a truncation notice. */
  notices?: RegExp[];
  /** Extracts the tool's output from a payload that contains it in escaped form. */
  unwrap?(payload: string): UnwrappedPayload | undefined;
  /**
   * Removes from the header of `result` what the model cannot use, or wrote itself in `call`. It must accept only the
   * agent's own tools, since the output of any other may be a file that starts like a header.
   */
  shortenHeader?(result: string, call: ToolCall): HeaderRewrite | undefined;
}
