import { join } from 'node:path';
import { generateList } from './records.ts';
import { createClaudeRows, TRANSCRIPT_WRITERS, writeJsonLines } from './transcripts.ts';

const HOUR_MS = 3_600_000;

export const declareTool = (name) => ({ name, description: `${name} does a thing. `.repeat(150) });

/** Returns `count` small shell calls. Those at `pauseIndexes` follow a pause of `pauseMinutes`. */
export const createSteps = (count, { pauseIndexes = [], pauseMinutes = 8, result = () => '/work/shop' } = {}) =>
  generateList(count, (index) => ({
    name: 'Bash',
    input: { command: `./step ${index}` },
    result: result(index),
    pauseMs: pauseIndexes.includes(index) ? pauseMinutes * 60_000 : undefined,
  }));

/** Writes `count` conversations of `agent` under `home`, six hours apart. The last begins six hours before `endsAt`. */
export function writeHistory(
  home,
  steps,
  { agent = 'claude', count = 10, endsAt = Date.now(), editRows, ...options } = {},
) {
  for (let index = 0; index < count; index++) {
    const at = endsAt - (count - index) * 6 * HOUR_MS;
    const session = { ...options, at, id: `past${at}` };
    if (editRows)
      writeJsonLines(
        join(home, `.claude/projects/shop/${session.id}.jsonl`),
        editRows(createClaudeRows(steps, session)),
      );
    else TRANSCRIPT_WRITERS[agent](home, steps, session);
  }
}
