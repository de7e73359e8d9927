import type { LineNumbering } from '../text/numbered-lines.ts';
import type { YieldFunction } from '../util/async.ts';

/** Text that occurs earlier in the request: a tool result as it was sent, or content that the agent wrote. */
export interface ReferenceSource {
  id: string;
  callId: string;
  label: string;
  text: string;
  numbering?: LineNumbering;
  /** The text is an argument of the call, not its result. */
  isWrite?: boolean;
  /** The text is a patch or diff. Only its added and unchanged lines are matched, without their signs. */
  isDiff?: boolean;
}

/** The sources that a new result may reference. `yieldControl` is called between sources, as a search can be slow. */
export interface DedupeContext {
  sources: readonly ReferenceSource[];
  yieldControl: YieldFunction;
}
