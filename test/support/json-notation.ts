// Parses the lossless notation as specified in docs/kinds/json.md, independently of the product's code.
// Plain JSON is a subset of the notation, so the same parser produces the expected value.

const QUOTED = /"(?:[^"\\]|\\.)*"/y;
const LITERAL = /^(-?\d+(\.\d+)?([eE][+-]?\d+)?|true|false|null)$/;
const BARE = { cell: /[^|\n]+/y, inline: /[^,\]}|\n]+/y, key: /[^:,\]}|\n]+/y };

/** Returns scalars as JSON text, lists as arrays, and objects as `{entries}` sorted by key. */
export function decodeJsonNotation(text) {
  const anchors = new Map();
  let offset = text.startsWith('«') ? text.indexOf('\n') + 1 : 0;

  function consumeToken(pattern) {
    if (typeof pattern === 'string') {
      if (!text.startsWith(pattern, offset)) return undefined;
      offset += pattern.length;
      return [pattern];
    }
    pattern.lastIndex = offset;
    const match = pattern.exec(text);
    offset += match?.[0].length ?? 0;
    return match;
  }
  const throwSyntaxError = (expected) => {
    throw new Error(`expected ${expected} at: ${text.slice(offset, offset + 60)}`);
  };
  const requireToken = (pattern) => consumeToken(pattern) ?? throwSyntaxError(pattern);
  const parseKey = () => consumeToken(QUOTED)?.[0].slice(1, -1) ?? requireToken(BARE.key)[0];

  function parseValue(context) {
    const reference = consumeToken(/\*(\d+)/y);
    if (reference) return anchors.get(reference[1]);
    const anchor = consumeToken(/&(\d+) /y);
    if (anchor) return anchors.set(anchor[1], parseValue(context)).get(anchor[1]);
    if (consumeToken('«JSON»')) return { json: parseValue('inline') };
    if (consumeToken('$')) return { column: parseKey() };
    if (consumeToken('['))
      return parseTable(']')?.map(([, record]) => record) ?? parseItems(']', () => parseValue('inline'));
    if (consumeToken('{')) return createObject(parseTable('}') ?? parseItems('}', parseEntry));
    const quoted = consumeToken(QUOTED);
    if (quoted) return quoted[0];
    const [bare] = requireToken(BARE[context]);
    return LITERAL.test(bare) ? bare : `"${bare}"`;
  }

  function parseEntry() {
    if (consumeToken('...')) return [undefined, parseValue('inline')];
    const name = parseKey();
    requireToken(':');
    return [name, parseValue('inline')];
  }

  function parseItems(closingToken, parseItem) {
    const parsedItems = [];
    while (!consumeToken(closingToken)) {
      if (parsedItems.length > 0) requireToken(/,\n?/y);
      parsedItems.push(parseItem());
    }
    return parsedItems;
  }

  function parseTable(closingToken) {
    const heading = consumeToken(/«(\d+) rows(, each with)?»/y);
    if (!heading) return undefined;
    const template = heading[2] ? parseValue('inline') : createObject([]);
    requireToken('\n');
    const isKeyed = closingToken === '}' && requireToken('#');
    const names = [];
    while (!consumeToken('\n')) {
      if (isKeyed || names.length > 0) requireToken('|');
      names.push(parseKey());
    }
    const rows = Array.from({ length: Number(heading[1]) }, () => {
      const label = isKeyed ? parseKey() : undefined;
      const cells = new Map();
      for (const name of names) {
        if (isKeyed || cells.size > 0) requireToken('|');
        cells.set(name, /[|\n]/.test(text[offset]) ? undefined : parseValue('cell'));
      }
      requireToken('\n');
      return [label, buildRecord(template, cells)];
    });
    requireToken(closingToken);
    return rows;
  }

  const root = parseValue('inline');
  if (offset < text.length) throwSyntaxError('the end');
  return root;
}

const createObject = (entries) => ({ entries: entries.toSorted(([a], [b]) => (a < b ? -1 : Number(a > b))) });

function buildRecord(template, cells) {
  const usedColumns = new Set();
  const fillTemplate = (slot) => {
    if (typeof slot === 'string') return slot;
    if (Array.isArray(slot)) return slot.map(fillTemplate);
    if ('json' in slot) return { json: fillTemplate(slot.json) };
    if ('column' in slot) return usedColumns.add(slot.column) && cells.get(slot.column);
    const entries = slot.entries.flatMap(([name, inner]) =>
      name === undefined ? (fillTemplate(inner)?.entries ?? []) : [[name, fillTemplate(inner)]],
    );
    return createObject(entries.filter(([, inner]) => inner !== undefined));
  };
  const filled = fillTemplate(template);
  const remainingCells = [...cells].filter(([name, cell]) => !usedColumns.has(name) && cell !== undefined);
  return remainingCells.reduce((target, [name, cell]) => setNestedField(target, name.split('.'), cell), filled);
}

function setNestedField({ entries }, [name, ...rest], cell) {
  const inner = entries.find(([other]) => other === name)?.[1] ?? createObject([]);
  return createObject([
    ...entries.filter(([other]) => other !== name),
    [name, rest.length > 0 ? setNestedField(inner, rest, cell) : cell],
  ]);
}
