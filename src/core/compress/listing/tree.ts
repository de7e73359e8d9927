import type { Lines } from '../../text/lines.ts';
import { estimateTokens } from '../../tokens/estimate.ts';
import { createNoteSegment } from '../segments.ts';
import { findLineRuns, type LineRewrite, splitRangeByKey } from '../shared/line-ranges.ts';
import { HIGH_RELEVANCE_THRESHOLD, scoreRelevance } from '../shared/relevance.ts';
import type { CompressorContext, Segment } from '../types.ts';

interface TreeNode {
  depth: number;
  label: string;
}

/** The branch prefix of tree, npm ls, cargo tree and similar tools, in box-drawing characters or ASCII. */
const BRANCH_PREFIX = /^([│| \u00a0]{0,400})(?:[├└]─[─┬]?|[|`+]--)[ \u00a0](?=\S)/;
const MIN_NODE_COUNT = 12;
const DUPLICATE_SUFFIX = / (deduped|\(\*\))$/;
const VERSIONED_NAME = /^(@?[^\s@]+)(?:@| v)\d/;
/** Anything after a name, its version and a duplicate mark is a remark: `invalid`, `UNMET`, `[error opening dir]`. */
const PLAIN_LABEL = /^\S+( v\d\S*)?( deduped| \(\*\)| \(proc-macro\))*$/;
/** A tree is very large above this multiple of the token budget, and then loses its deepest levels. */
const BUDGET_FACTOR = 8;
/** Fewer nodes cost less than an omission marker. */
const MIN_OMITTED_NODES = 3;
const LEGEND = 'tree: one space per level, commas between siblings';
const DUPLICATE_LEGEND = '; name* is marked deduped or (*), and has the only version that the tree has of it';

/** Rewrites box-drawing trees as indented trees, with adjacent leaves on one line. */
export function rewriteTrees(lines: Lines, context: CompressorContext): LineRewrite[] {
  // A tree in a file is part of that document.
  if (context.isVerbatim) return [];
  const runs = findLineRuns(lines, MIN_NODE_COUNT, parseTreeNode);
  // Tools indent by two, three or four columns per level.
  const indentWidth = runs.flatMap(({ rows }) => rows).reduce((width, { depth }) => computeGcd(width, depth), 0) || 1;
  return runs.map(({ from, to, rows }, index) => {
    const nodes = rows.map(({ depth, label }) => ({ depth: depth / indentWidth, label }));
    const visibility = context.allowedRules.includes('ranked') ? selectVisibleNodes(nodes, context) : undefined;
    // The version that `name*` refers to must be in the same tree, and shown.
    const shortNodes = runs.length === 1 ? abbreviateDuplicates(nodes, visibility) : nodes;
    const hasAbbreviation = shortNodes.some((node, row) => node !== nodes[row]);
    const legend = index === 0 ? [createNoteSegment(LEGEND + (hasAbbreviation ? DUPLICATE_LEGEND : ''))] : [];
    return { from, to, segments: [...legend, ...formatTree(shortNodes, visibility, lines, from)] };
  });
}

const computeGcd = (a: number, b: number): number => (b === 0 ? a : computeGcd(b, a % b));

function parseTreeNode(line: string): TreeNode | undefined {
  const [branch, indent = ''] = BRANCH_PREFIX.exec(line) ?? [];
  return branch ? { depth: indent.length, label: line.slice(branch.length) } : undefined;
}

/** Shortens `ms@2.1.3 deduped` to `ms*` if `ms` has one version in the tree, and a visible node states it. */
function abbreviateDuplicates(nodes: TreeNode[], visibility?: boolean[]): TreeNode[] {
  const getName = ({ label }: TreeNode): string | undefined => VERSIONED_NAME.exec(label)?.[1];
  const getRelease = ({ label }: TreeNode): string => label.replace(DUPLICATE_SUFFIX, '');
  const ambiguousNames = new Set(
    [...Map.groupBy(nodes, getName)].flatMap(([name, members]) =>
      new Set(members.map(getRelease)).size > 1 ? [name] : [],
    ),
  );
  const visibleLabels = new Set(nodes.filter((_, index) => visibility?.[index] ?? true).map(({ label }) => label));
  return nodes.map((node) => {
    const name = DUPLICATE_SUFFIX.test(node.label) && getName(node);
    return name && !ambiguousNames.has(name) && visibleLabels.has(getRelease(node))
      ? { ...node, label: `${name}*` }
      : node;
  });
}

/**
 * Selects complete levels from the root while they fit the budget, plus deeper nodes that have a remark or are relevant
 * to `query`, with their ancestors. Returns `undefined` if all nodes fit.
 */
function selectVisibleNodes(nodes: TreeNode[], { tokenBudget, query }: CompressorContext): boolean[] | undefined {
  const tokensByDepth: number[] = [];
  for (const { depth, label } of abbreviateDuplicates(nodes))
    tokensByDepth[depth] = (tokensByDepth[depth] ?? 0) + estimateTokens(label);
  let remainingTokens = tokenBudget * BUDGET_FACTOR;
  const firstOmittedDepth = tokensByDepth.findIndex((cost = 0, depth) => {
    remainingTokens -= cost;
    return remainingTokens < 0 && depth > 0;
  });
  if (firstOmittedDepth === -1) return undefined;
  const relevance = scoreRelevance(
    nodes.map(({ label }) => label),
    query,
  );
  const visibility = nodes.map(() => false);
  let requiredDepth = 0;
  for (const [index, { depth, label }] of [...nodes.entries()].reverse()) {
    const isNotable = !PLAIN_LABEL.test(label) || (relevance[index] ?? 0) >= HIGH_RELEVANCE_THRESHOLD;
    visibility[index] = isNotable || depth < Math.max(firstOmittedDepth, requiredDepth);
    if (visibility[index]) requiredDepth = depth;
  }
  for (const { from, to } of splitRangeByKey({ from: 0, to: nodes.length }, (index) => visibility[index]))
    if (to - from < MIN_OMITTED_NODES) visibility.fill(true, from, to);
  return visibility;
}

/** Formats `nodes`, the first of which is at `firstLine` of `lines`. */
function formatTree(nodes: TreeNode[], visibility: boolean[] | undefined, lines: Lines, firstLine: number): Segment[] {
  const isLeaf = (index: number): boolean => (nodes[index + 1]?.depth ?? 0) <= (nodes[index]?.depth ?? 0);
  const ranges = splitRangeByKey({ from: 0, to: nodes.length }, (index) => visibility?.[index] ?? true);
  return ranges.map(({ from, to, key: isVisible }): Segment => {
    const members = nodes.slice(from, to);
    if (!isVisible) {
      const scatteredSpans = members.map((_, offset) => lines.getRange(firstLine + from + offset));
      const rule = { name: 'ranked' } as const;
      return { type: 'gap', rule, count: to - from, unit: 'nested entry', scatteredSpans, inline: from > 0 };
    }
    const parts = members.map(({ depth, label }, offset) => {
      const text = label.includes(', ') ? JSON.stringify(label) : label;
      if (members[offset - 1]?.depth === depth && isLeaf(from + offset)) return `, ${text}`;
      return `${offset > 0 ? '\n' : ''}${' '.repeat(depth)}${text}`;
    });
    return {
      type: 'shown',
      text: parts.join(''),
      span: lines.getRange(firstLine + from, firstLine + to),
      reason: 'name',
    };
  });
}
