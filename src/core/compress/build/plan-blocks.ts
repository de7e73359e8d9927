import type { Lines } from '../../text/lines.ts';
import { createNoteSegment, createTextSegment } from '../segments.ts';
import type { LineRange, LineRewrite } from '../shared/line-ranges.ts';

const RESOURCE_HEADING = /^ {2}# (\S.*?) ((?:will|must) be .+)/;
const BLOCK_END = /^ {4}\}\r?$/;
/** An attribute's line up to its value, or a resource's line up to its name. */
const KEY = /^.*?(?: = |resource "\w+" )/;
const MAX_DIFFERENT_LINE_RATIO = 0.35;
const MIN_SAVED_CHARS = 120;

/** The change to one resource in a Terraform plan. The range excludes its heading. */
interface ResourceBlock extends LineRange {
  address: string;
  action: string;
}

/** Prints a resource that has the attributes of an earlier one as its heading and the lines that differ. */
export function collapseSimilarResources(lines: Lines): LineRewrite[] {
  const firstBlockByShape = new Map<string, ResourceBlock>();
  return findResourceBlocks(lines).flatMap((block) => {
    const blockLines = lines.all.slice(block.from, block.to);
    const keys = blockLines.map((line) => KEY.exec(line)?.[0] ?? line);
    const shape = [block.action, ...keys].join('\n');
    const base = firstBlockByShape.get(shape);
    if (!base) {
      firstBlockByShape.set(shape, block);
      return [];
    }
    const offsets = [...keys.keys()].filter((offset) => blockLines[offset] !== lines.all[base.from + offset]);
    const differences = offsets.map((offset) => createTextSegment(lines, block.from + offset, block.from + offset + 1));
    const keyGroups = Map.groupBy(keys, (key) => key.replace(/\s/g, ''));
    const isAmbiguous = offsets.some((offset) => keyGroups.get(keys[offset]?.replace(/\s/g, '') ?? '')?.length !== 1);
    const sameChars = blockLines.join('').length - differences.map(({ text }) => text).join('').length;
    if (isAmbiguous || offsets.length > keys.length * MAX_DIFFERENT_LINE_RATIO || sameChars < MIN_SAVED_CHARS)
      return [];
    const noteText = `same as ${base.address}${offsets.length > 0 ? ', except:' : ''}`;
    return { ...block, segments: [createNoteSegment(noteText, lines.getRange(block.from, block.to)), ...differences] };
  });
}

function findResourceBlocks(lines: Lines): ResourceBlock[] {
  const blocks: ResourceBlock[] = [];
  let openBlock: Omit<ResourceBlock, 'to'> | undefined;
  for (const [index, line] of lines.all.entries()) {
    const [, address, action] = RESOURCE_HEADING.exec(line) ?? [];
    if (address && action) openBlock = { address, action, from: index + 1 };
    else if (openBlock && BLOCK_END.test(line)) {
      blocks.push({ ...openBlock, to: index + 1 });
      openBlock = undefined;
    }
  }
  return blocks;
}
