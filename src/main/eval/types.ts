import type { ToolCall } from '../../core/tool-call/types.ts';
import type { JsonObject } from '../../core/util/json.ts';

export interface FunctionTool {
  name: string;
  description?: string;
  parameters?: object;
}

/** A question about one tool result. */
export interface EvalCase {
  question: string;
  context: string;
  /** The call that supposedly returned `context`. It determines how the context is compressed. */
  call: ToolCall;
  /** Any of these texts or numbers, or a call with at least these arguments. */
  expected: (string | number)[] | { name: string; arguments: JsonObject };
  tools?: FunctionTool[];
}

export interface EvalSuite {
  name: string;
  cases: EvalCase[];
}

/** The model's final response to a case. */
export interface ModelAnswer {
  text: string;
  calls: (ToolCall & { id: string })[];
}
