import { countByFrequency } from '../../../util/collections.ts';
import { SINGLE_ITEM_KEY, type TemplateColumn, type TemplateContainer, type TemplateNode } from './template.ts';

/** A longer path is abbreviated to this many trailing keys, if they are unique. */
const MAX_COLUMN_NAME_KEYS = 2;

/** Assigns each column a unique name: its dotted path or a suffix of it. */
export function assignColumnNames(columns: readonly TemplateColumn[]): Map<TemplateColumn, string> {
  const names = new Map<TemplateColumn, string>();
  const usedNames = new Set<string>();
  const getPathKeys = ({ path }: TemplateColumn) => path.filter((key) => key !== SINGLE_ITEM_KEY);
  const getShortName = (column: TemplateColumn) =>
    getPathKeys(column).slice(-MAX_COLUMN_NAME_KEYS).join('.') || 'value';
  const shortNameCounts = new Map(countByFrequency(columns.map(getShortName)));
  for (const column of columns) {
    let name = shortNameCounts.get(getShortName(column)) === 1 ? getShortName(column) : getPathKeys(column).join('.');
    while (usedNames.has(name)) name += `~${names.size}`;
    usedNames.add(name);
    names.set(column, name);
  }
  return names;
}

/** Returns the template without the columns whose name is their full path, or `undefined` if nothing remains. */
export function computeSharedTemplate(
  root: TemplateNode,
  names: ReadonlyMap<TemplateColumn, string>,
): TemplateNode | undefined {
  const remainder = root.kind === 'column' ? undefined : removeHeaderColumns(root, names);
  return remainder?.kind === 'container' &&
    remainder.prototype.kind === 'object' &&
    remainder.children.length === 0 &&
    !remainder.restColumn
    ? undefined
    : remainder;
}

function removeHeaderColumns(
  templateNode: TemplateNode,
  names: ReadonlyMap<TemplateColumn, string>,
): TemplateNode | undefined {
  if (templateNode.kind === 'column') {
    const isPath =
      names.get(templateNode) === templateNode.path.join('.') && !templateNode.path.some((key) => key.includes('.'));
    return isPath && templateNode.referenceCount === 1 ? undefined : templateNode;
  }
  if (templateNode.kind !== 'container' || templateNode.prototype.kind !== 'object') return templateNode;
  const remainder = templateNode.children.map((child) => removeHeaderColumns(child, names));
  const children = remainder.filter((child) => child !== undefined);
  if (children.length === 0 && !templateNode.restColumn && isNeverEmpty(templateNode)) return undefined;
  return { ...templateNode, keys: templateNode.keys.filter((_, index) => remainder[index]), children };
}

/** An object that can be empty must stay in the template, because empty cells cannot distinguish `{}` from absent. */
const isNeverEmpty = ({ children }: TemplateContainer): boolean =>
  children.some((templateNode) => templateNode.kind !== 'column' || templateNode.cells.every(Boolean));
