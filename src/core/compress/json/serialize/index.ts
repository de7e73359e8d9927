import type { OmissionRule } from '../../omission.ts';
import { createNoteSegment } from '../../segments.ts';
import type { Segment } from '../../types.ts';
import type { ContainerNode, JsonNode, OmittedItems } from '../tree.ts';
import { quoteKeyIfUnsafe, serializeScalar } from './quoting.ts';
import { SegmentBuilder } from './segment-builder.ts';
import { buildJsonTable, type JsonTable } from './table.ts';
import type { TemplateContainer, TemplateNode } from './template.ts';

/** Only a `block` value may span several lines. A value that is an entire `cell` needs the least quoting. */
type ValuePosition = 'block' | 'cell' | 'inline';

const MIN_OWN_LINE_CHARS = 200;
const BRACKETS = { list: '[]', object: '{}', embedded: '' };
/** Source syntax that the notation replaces: Python's `None`, and XML entities and CDATA sections. */
const REPLACED_SYNTAX = /\bNone\b|&#?\w+;|<!\[CDATA\[/g;

/**
 * Serializes `roots` in a JSON-like notation with record lists as tables. The first segment is a legend. `itemRule` is
 * the rule of the omitted list items.
 */
export function serializeJsonTrees(roots: readonly JsonNode[], format: string, itemRule?: OmissionRule): Segment[] {
  const writer = new JsonSerializer(itemRule);
  for (const root of roots) {
    writer.output.startLine(root, REPLACED_SYNTAX);
    writer.writeValue(root, 'block');
  }
  const legend = [
    `${format} without needless quotes`,
    writer.hasPlaceholders && '$x: the cell in column x',
    writer.hasEmptyCells && 'empty cell: no such key',
    writer.output.anchorCount > 0 && '*1 repeats the value marked &1',
  ];
  return [createNoteSegment(legend.filter(Boolean).join('; ')), ...writer.output.build()];
}

class JsonSerializer {
  readonly output = new SegmentBuilder();
  hasPlaceholders = false;
  hasEmptyCells = false;
  readonly #itemRule: OmissionRule | undefined;

  constructor(itemRule: OmissionRule | undefined) {
    this.#itemRule = itemRule;
  }

  writeValue(node: JsonNode, position: ValuePosition): void {
    if (node.kind === 'replaced') {
      for (const segment of node.segments) this.output.append({ inline: true, ...segment });
      if (node.omittedItems) this.output.append({ ...this.#createGap(node.omittedItems, 'item'), inline: true });
      return;
    }
    if (this.output.tryWriteAlias(node)) return;
    if (node.kind === 'scalar') this.output.append(serializeScalar(node, position === 'cell'));
    else {
      const table = position === 'block' && node.kind !== 'embedded' ? buildJsonTable(node) : undefined;
      this.#writeOpening(node);
      if (table) this.#writeTable(table);
      else this.#writeItems(node, position === 'block' ? position : 'inline');
      this.output.append(BRACKETS[node.kind].charAt(1));
    }
  }

  #writeOpening(node: ContainerNode): void {
    this.output.append(
      node.kind === 'embedded' ? { ...createNoteSegment(node.format), inline: true } : BRACKETS[node.kind].charAt(0),
    );
  }

  #writeItems(node: ContainerNode, position: ValuePosition): void {
    for (const [index, item] of node.items.entries()) {
      if (index > 0) this.output.append(',');
      if (index > 0 && position === 'block' && item.size > MIN_OWN_LINE_CHARS) this.output.startLine(item);
      if (node.kind === 'object') this.output.append(`${quoteKeyIfUnsafe(node.keys[index] ?? '')}:`);
      this.writeValue(item, position);
    }
  }

  #writeTable(table: JsonTable): void {
    const { records, rowLabels, columns, columnNames, sharedTemplate, omittedItems } = table;
    const omittedCount = omittedItems.count;
    const rowCount = records.length;
    const heading =
      omittedCount > 0
        ? `${rowCount} of ${rowCount + omittedCount} rows${sharedTemplate ? ', each of these with' : ''}`
        : `${rowCount} rows${sharedTemplate ? ', each with' : ''}`;
    this.output.append({ ...createNoteSegment(heading), inline: true });
    if (sharedTemplate) this.#writeTemplateNode(sharedTemplate, columnNames);
    this.output.startLine();
    this.output.append(
      [...(rowLabels ? ['#'] : []), ...columns.map((column) => quoteKeyIfUnsafe(columnNames.get(column) ?? ''))].join(
        '|',
      ),
    );
    for (const [row, record] of records.entries()) {
      this.output.startLine(record);
      if (rowLabels) this.output.append(quoteKeyIfUnsafe(rowLabels[row] ?? ''));
      for (let index = 0; index < columns.length; index++) {
        const cell = columns[index]?.cells[row];
        if (rowLabels || index > 0) this.output.append('|');
        if (cell) this.writeValue(cell, 'cell');
        else this.hasEmptyCells = true;
      }
    }
    if (omittedCount > 0) this.output.append(this.#createGap(omittedItems, 'row'));
    else this.output.startLine();
  }

  #writeTemplateNode(templateNode: TemplateNode, columnNames: JsonTable['columnNames']): void {
    this.hasPlaceholders ||= templateNode.kind === 'column';
    if (templateNode.kind === 'column') this.output.append(`$${quoteKeyIfUnsafe(columnNames.get(templateNode) ?? '')}`);
    else if (templateNode.kind === 'container') this.#writeTemplateContainer(templateNode, columnNames);
    else this.writeValue(templateNode, 'inline');
  }

  #writeTemplateContainer(
    { prototype, keys, children, restColumn }: TemplateContainer,
    columnNames: JsonTable['columnNames'],
  ): void {
    this.#writeOpening(prototype);
    for (const [index, templateNode] of [...children, ...(restColumn ? [restColumn] : [])].entries()) {
      if (index > 0) this.output.append(',');
      if (prototype.kind === 'object')
        this.output.append(index < keys.length ? `${quoteKeyIfUnsafe(keys[index] ?? '')}:` : '...');
      this.#writeTemplateNode(templateNode, columnNames);
    }
    this.output.append(BRACKETS[prototype.kind].charAt(1));
  }

  /** A zipped row has one range for each of its values. */
  #createGap({ count, ranges }: OmittedItems, unit: string): Segment {
    const size = ranges.length > count ? { count: ranges.length, unit: 'value' } : { count, unit };
    return { type: 'gap', rule: this.#itemRule ?? { name: 'ranked' }, ...size, scatteredSpans: ranges };
  }
}
