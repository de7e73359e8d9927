import * as fc from 'fast-check';

const WORDS = ['amber', 'birch', 'cedar', 'delta', 'ember', 'fjord', 'grove', 'heron'];

export const generateList = (count, createItem) => Array.from({ length: count }, (_, index) => createItem(index));

/** Returns `count` records without outliers. `changes` maps an index to fields that override that record's. */
export const generateOrders = (count, changes = {}) =>
  generateList(count, (index) => ({
    id: `ord-${10_000 + index}`,
    customer: `${WORDS[index % 8]} ${WORDS[(index * 3 + (index >> 3)) % 8]} ${(index * 7919) % 1000}`,
    status: 'shipped',
    region: ['north', 'south', 'west'][index % 3],
    total: 40 + ((index * 37) % 200) / 10,
    ...changes[index],
  }));

const toCellRows = (records) => [
  Object.keys(records[0]),
  ...records.map((record) => Object.values(record).map(String)),
];

function padCells(records) {
  const rows = toCellRows(records);
  const widths = rows[0].map((_, column) => rows.reduce((width, row) => Math.max(width, row[column].length), 0) + 2);
  const [header, ...body] = rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column])));
  return { header, body, dashes: widths.map((width) => '-'.repeat(width + 2)) };
}

const createDelimitedFormatter = (separator) => (records) =>
  toCellRows(records)
    .map((row) => row.join(separator))
    .join('\n');
const formatFramedRow = (row) => `| ${row.join(' | ')} |`;

/** Formatters of flat records, by table format. */
export const TABLE_FORMATS = {
  CSV: createDelimitedFormatter(','),
  TSV: createDelimitedFormatter('\t'),
  Markdown(records) {
    const { header, body, dashes } = padCells(records);
    return [formatFramedRow(header), `|${dashes.join('|')}|`, ...body.map(formatFramedRow)].join('\n');
  },
  psql(records) {
    const { header, body, dashes } = padCells(records);
    const [first, ...rows] = [header, ...body].map((row) => ` ${row.join(' | ')}`);
    return [first, dashes.join('+'), ...rows, `(${body.length} rows)`].join('\n');
  },
  MySQL(records) {
    const { header, body, dashes } = padCells(records);
    const separator = `+${dashes.join('+')}+`;
    return [separator, formatFramedRow(header), separator, ...body.map(formatFramedRow), separator].join('\n');
  },
  aligned(records) {
    const { header, body } = padCells(records);
    return [header.join(' ').toUpperCase(), ...body.map((row) => row.join(' '))].join('\n');
  },
};

const mapFields = (record, formatField) => Object.entries(record).map(([key, value]) => formatField(key, value));

export const DATA_FORMATS = {
  JSON: (records) => JSON.stringify({ data: { orders: records } }, null, 2),
  'JSON lines': (records) => records.map((record) => JSON.stringify(record)).join('\n'),
  YAML: (records) =>
    `orders:\n${records.map((record) => `- ${mapFields(record, (key, value) => `${key}: ${value}`).join('\n  ')}`).join('\n')}\n`,
  XML: (records) =>
    `<?xml version="1.0"?>\n<orders>\n${records.map((record) => `  <order>${mapFields(record, (key, value) => `<${key}>${value}</${key}>`).join('')}</order>`).join('\n')}\n</orders>\n`,
};

/** A failure, a novel value or an outlying value, as a change to one order. */
const NOTABLE_CHANGES = [
  { status: 'failed' },
  { status: 'refused by carrier' },
  { customer: 'ERROR disk quota exceeded' },
  { region: 'overseas' },
  { total: 98_765.25 },
  { total: -17.75 },
  { total: 'unpriced' },
];

/** Returns samples for `defineInsertionPropertyTest`: orders in each of `formats`, and one notable order. */
export const createInsertionSamples = (formats, call) =>
  fc
    .tuple(
      fc.constantFrom(...Object.values(formats)),
      fc.integer({ min: 250, max: 500 }),
      fc.constantFrom(...NOTABLE_CHANGES),
    )
    .map(([format, count, change]) => ({
      lines: generateOrders(count),
      insertion: { ...generateOrders(1)[0], id: 'ord-99999', ...change },
      expected: ['ord-99999', ...Object.values(change).map(String)],
      format,
      call,
    }));
