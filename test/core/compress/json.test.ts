import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { stringify as formatYaml } from 'yaml';
import { compressSample, createBashCall, createReadCall } from '../../support/compress.ts';
import { defineCompressorContractTests, defineInsertionPropertyTest } from '../../support/compressor-contract.ts';
import { createInsertionSamples, DATA_FORMATS, generateList, generateOrders } from '../../support/records.ts';

const apiCall = createBashCall('shop orders list');
const compressData = async (data, job = {}) =>
  (await compressSample(typeof data === 'string' ? data : JSON.stringify(data), { call: apiCall, ...job })).text;
const FAILED_ORDER_OVERRIDES = { 217: { status: 'failed' } };

describe('JSON', () => {
  defineCompressorContractTests(
    'json',
    fc.record({
      text: fc
        .tuple(fc.constantFrom(...Object.values(DATA_FORMATS)), fc.integer({ min: 10, max: 400 }), fc.nat(40))
        .map(([format, count, truncatedChars]) =>
          format(generateOrders(count, { 5: { customer: '山田 🙂' } })).slice(
            0,
            truncatedChars > 20 ? -truncatedChars : undefined,
          ),
        ),
      call: fc.constantFrom(apiCall, createReadCall('orders.json'), undefined),
    }),
  );

  defineInsertionPropertyTest('json', createInsertionSamples(DATA_FORMATS, apiCall));

  it.each(Object.entries(DATA_FORMATS))('selects records from %s and counts the omitted ones', async (_, format) => {
    const text = await compressData(format(generateOrders(600, FAILED_ORDER_OVERRIDES)));
    const rowCount = text.match(/^\d+\|ord-/gm).length;
    expect(text).toMatch(/^218\|ord-10217\|.*failed/m);
    expect(text.match(/«\d+ [^;»]*not shown/g)).toEqual([`«${600 - rowCount} rows not shown`]);
    expect(text).toContain('status: shipped;');
    expect(rowCount).toBeLessThan(100);
  });

  it('keeps every record of a medium-sized list, because any id may be needed next', async () => {
    const text = await compressData(generateOrders(80));
    for (const { id } of generateOrders(80)) expect(text).toContain(id);
    expect(text).not.toContain('not shown');
  });

  it('finds a failure in nested lists, and keeps its record untruncated', async () => {
    const trace = `TypeError: no such shelf\n${generateList(40, (line) => `    at step${line} (stock.js:${line})`).join('\n')}`;
    const files = generateList(60, (file) => ({
      file: `part${file}.js`,
      cases: generateOrders(900, { 622: { error: trace } }).slice(file * 15, file * 15 + 15),
    }));
    const text = await compressData({ files });
    expect(text).toContain('part41.js');
    expect(text).toContain(JSON.stringify(trace).slice(1, -1));
    expect(text).toMatch(/«cases: 8\d\d omitted rows; .*status: shipped;/);
  });

  it.each([
    ['an error object', { orders: generateOrders(600, { 217: { error: { code: 7, message: 'card expired' } } }) }],
    [
      'a list of errors',
      {
        orders: generateOrders(600),
        errors: generateList(300, (index) => ({
          at: index,
          message: index === 151 ? 'card expired' : `row ${index} is late`,
        })),
      },
    ],
  ])('keeps a failure given as %s', async (_, data) => {
    const { marks } = await compressSample(JSON.stringify(data), { call: apiCall, level: 'aggressive' });
    const failures = marks
      .filter(({ why: reason }) => reason === 'error')
      .map(({ span }) => JSON.stringify(data).slice(...span));
    expect(failures.join()).toContain('card expired');
  });

  it('keeps the failed condition of a wide record', async () => {
    const conditions = generateList(12, (index) => ({
      type: `Check${index}`,
      status: 'True',
      since: '2024-03-04T10:00:00Z',
    }));
    const failedCondition = { type: 'Ready', status: 'False', reason: 'ContainersNotReady' };
    const pods = generateOrders(200).map((pod, index) => ({
      ...pod,
      conditions: index === 77 ? conditions.toSpliced(5, 0, failedCondition) : conditions,
      spec: Object.fromEntries(generateList(60, (key) => [`option${key}`, `choice ${index * 61 + key}`])),
    }));
    expect(await compressData(pods)).toMatch(/ord-10077.*ContainersNotReady/);
  });

  it('selects from a map of records by key', async () => {
    const text = await compressData(
      Object.fromEntries(generateOrders(600, FAILED_ORDER_OVERRIDES).map(({ id, ...rest }) => [id, rest])),
    );
    expect(text).toMatch(/^ord-10217\|.*failed/m);
    expect(text).toMatch(/«5\d\d rows not shown/);
  });

  it('accounts for every item of a list of strings', async () => {
    const text = await compressData(
      { total: 2000, hosts: generateList(2000, (index) => `node-${index}.example.test`) },
      { query: 'Is node-1234 there?' },
    );
    expect(text).toContain('1235|node-1234.example.test');
    expect(text.match(/^\d+\|node/gm).length + Number(/«(\d+) rows not shown/.exec(text)[1])).toBe(2000);
    expect(text).toContain('total:2000');
  });

  const getLoad = (index) => (index === 700 ? 98.25 : 20 + (index % 7) / 4);
  it.each([
    ['pairs', generateList(2000, (index) => [1_700_000_000 + index * 60, getLoad(index)])],
    [
      'parallel lists',
      { time: generateList(2000, (index) => 1_700_000_000 + index * 60), load: generateList(2000, getLoad) },
    ],
  ])('shows a spike in a time series of %s with its timestamp', async (_, series) => {
    const text = await compressData({ series });
    expect(text).toContain('701|1700042000|98.25');
    expect(text.length).toBeLessThan(3000);
  });

  it('omits API links and base64 before it omits a record', async () => {
    const formatApiUrl = (id, resource) => `https://api.example.test/v2/accounts/primary/orders/${id}/${resource}`;
    const records = generateOrders(30).map(({ id }, index) => ({
      id,
      html_url: `https://example.test/${id}`,
      ...Object.fromEntries(
        ['items', 'events', 'notes'].map((resource) => [`${resource}_url`, formatApiUrl(id, resource)]),
      ),
      label: Buffer.from(generateList(600, (byte) => byte * (index + 7))).toString('base64'),
    }));
    const text = await compressData(records);
    for (const { html_url } of records) expect(text).toContain(html_url);
    expect(text).toContain('«90 fields not shown, including items_url; events_url; notes_url');
    expect(text).toContain('«776 characters not shown»');
    expect(await compressData(records, { query: 'List each notes_url' })).toContain(formatApiUrl('ord-10007', 'notes'));
  });

  it('lists the name of every omitted wide record', async () => {
    const generateSettings = (seed) =>
      Object.fromEntries(generateList(40, (index) => [`option${index}`, `choice ${seed * 41 + index}`]));
    const text = await compressData(
      generateList(60, (index) => ({ name: `cluster-${index}-eu`, settings: generateSettings(index) })),
    );
    for (let index = 0; index < 60; index++) expect(text).toContain(`cluster-${index}-eu`);
    expect(text).toContain('other fields not summarized»');
  });

  it.each([
    ['a list of lines', (message) => (message ? `ERROR ${message}` : 'served')],
    ['a field of any name', (message) => ({ state: 'done', output: message ? `IOException: ${message}` : 'fine' })],
  ])('keeps every distinct error in %s', async (_, createRecord) => {
    const getLetter = (index) => String.fromCharCode(97 + index);
    const messages = generateList(
      150,
      (index) => `lost volume ${getLetter(index % 15)}${getLetter(Math.floor(index / 15))}.`,
    );
    const text = await compressData(generateList(4500, (index) => createRecord(messages[index / 30])));
    expect(text).toContain('not shown');
    expect(messages.filter((message) => !text.includes(message))).toEqual([]);
  });

  it('parses Python repr output embedded in a wrapper', async () => {
    const rowCount = generateList(
      20,
      (index) => `{'id': ${index}, 'note': "it's ${index}", 'paid': None, 'sum': Decimal('${index}.50')}`,
    );
    const text = await compressData(
      `meta=None content=[TextContent(type='text', text=${JSON.stringify(`[${rowCount.join(', ')}]`)})]`,
    );
    expect(text).toContain('«Python data»[«20 rows, each with»{paid:null}');
    expect(text).toContain("7|it's 7|Decimal('7.50')");
  });

  it('compresses a long string according to its content kind', async () => {
    const csv = [
      'id,status,total',
      ...generateOrders(900, FAILED_ORDER_OVERRIDES).map(({ id, status, total }) => `${id},${status},${total}`),
    ];
    const text = await compressData({ type: 'text', text: csv.join('\n') });
    expect(text).toContain('\nord-10217,failed,');
    expect(text).toMatch(/omitted rows.*\n«end of text»/s);
  });

  it('keeps the text around the data, and marks where the data is truncated', async () => {
    const text = await compressData(
      `warning: token expires soon\n${JSON.stringify(generateOrders(40)).slice(0, -20)}\n[output cut]`,
    );
    expect(text).toMatch(/^warning: token expires soon\n«JSON/);
    expect(text).toContain('ord-10039');
    expect(text).toMatch(/«the data breaks off here.*»\n.*\n\[output cut\]$/);
  });

  it('produces the same rows with a byte order mark and CRLF', async () => {
    const clean = DATA_FORMATS.JSON(generateOrders(60));
    expect(await compressData(`\uFEFF${clean.replaceAll('\n', '\r\n')}\r\n`)).toBe(await compressData(clean));
  });

  it('leaves data unchanged if it exceeds the nesting limit', async () => {
    const text = `${'[1,'.repeat(10_000)}1${']'.repeat(10_000)}`;
    expect(await compressData(text, { retrievable: false })).toBe(text);
  });

  it('reports the unparsed remainder of an array that exceeds the parse limit', async () => {
    const text = await compressData(`[${`"${'ab '.repeat(3000)}",`.repeat(2000)}1]`);
    expect(text).toMatch(/too long to have been examined»\n«\d+ characters not shown/);
  });
});

describe('omitted ranges', () => {
  const generateTickets = (count) =>
    generateList(count, (index) => ({
      id: `ticket-${index}`,
      body: `Zürich "depot" ${index}\n${generateList(80, (word) => `note${index}x${word}`).join(' ')}`,
      owner: Object.fromEntries(
        ['self', 'team', 'log'].map((name) => [`${name}_url`, `https://example.test/${name}/${index}`]),
      ),
      tags: generateList(index % 3, (tag) => ({ name: `tag${tag}`, weight: null })),
    }));
  const wrapInString = (text) => JSON.stringify({ content: [{ type: 'text', text }] });
  const convertToPython = (data) =>
    JSON.stringify(data)
      .replace(/(?<!\\)"/g, "'")
      .replaceAll('null', 'None');
  const formatXmlTicket = ({ id, body }) =>
    `<ticket id="${id}" status="open"><body lang="de">${body} &amp; more</body></ticket>`;

  it.each([
    ['JSON', (data) => JSON.stringify(data, null, 2)],
    ['a map', (data) => JSON.stringify(Object.fromEntries(data.map(({ id, ...rest }) => [id, rest])))],
    ['JSON in a string', (data) => wrapInString(JSON.stringify(data, null, 2))],
    ['JSON in two strings', (data) => wrapInString(wrapInString(JSON.stringify(data)))],
    ['Python data', convertToPython],
    ['Python data in a string', (data) => wrapInString(convertToPython(data))],
    ['YAML', (data) => formatYaml(data.map((ticket) => ({ ...ticket, status: 'open' })))],
    ['XML', (data) => `<tickets>${data.map(formatXmlTicket).join('\n')}</tickets>`],
  ])('are exactly the rows, fields and string tails of %s that were not sent', async (_, format) => {
    const original = format(generateTickets(300));
    const { text, marks, kind } = await compressSample(original, { call: apiCall });
    const isOmitted = new Uint8Array(original.length);
    for (const { span, dropped } of marks) if (dropped) isOmitted.fill(1, ...span);
    const sentWords = new Set(text.match(/note\d+x\d+|test\/\w+\/\d+/g));
    const wronglyMarkedWords = [...original.matchAll(/note\d+x\d+|test\/\w+\/\d+/g)].filter(({ 0: word, index }) => {
      const markedCount = isOmitted.subarray(index, index + word.length).filter(Boolean).length;
      return sentWords.has(word) ? markedCount > 0 : markedCount === 0;
    });
    expect(kind).toBe('json');
    expect(text).toMatch(/characters not shown.*rows not shown/s);
    expect(wronglyMarkedWords.map(([word]) => word)).toEqual([]);
  });
});

describe('JSON that the agent cut in the middle', () => {
  const orders = generateOrders(300, { 280: { status: 'failed' } });
  const cutMiddle = (text, notice, offset) => text.slice(0, 9000 + offset) + notice + text.slice(-9000 - offset);

  it.each([
    ['indented', DATA_FORMATS.JSON(orders), '\n\n... [21000 characters truncated] ...\n\n'],
    ['minified', JSON.stringify({ orders, nextPage: 'cursor-7' }), '…2100 tokens truncated…'],
    ['a map', JSON.stringify(Object.fromEntries(orders.map(({ id, ...rest }) => [id, rest])), null, 2), '\n[snip]\n'],
    ['lines', DATA_FORMATS['JSON lines'](orders), '…2100 tokens truncated…'],
  ])('keeps every record of both halves, wherever the cut is: %s', async (_, json, notice) => {
    for (let offset = 0; offset < 100; offset += 9) {
      const original = cutMiddle(json, notice, offset);
      const { text, isLossy } = await compressSample(original, { call: apiCall });
      expect(isLossy).toBe(false);
      expect(text).toContain(notice.trim());
      expect(text.match(/ord-\d{5}/g)).toEqual(original.match(/ord-\d{5}/g));
      expect(text).toMatch(/^ord-10280\|.*failed/m);
      expect(text.length).toBeLessThan(original.length * 0.6);
    }
  });
});

describe('a JSON file that is read', () => {
  const file = JSON.stringify({ source: 'shop', orders: generateOrders(600, FAILED_ORDER_OVERRIDES) }, null, '\t');

  it('contains only verbatim lines of the file', async () => {
    const text = await compressData(file, { call: createReadCall('data/orders.json') });
    for (const fragment of text.split(/\n?«.*»\n?/)) expect(file).toContain(fragment);
    expect(text).toContain('\t\t\t"status": "failed",');
    expect(text.length).toBeLessThan(file.length / 5);
  });

  it.each([
    ['fewer than 50 records', generateOrders(49).map((order) => ({ ...order, note: order.customer.repeat(40) }))],
    ['a map of settings', Object.fromEntries(generateOrders(600).map((order) => [order.id, order]))],
    ['dissimilar records', generateList(600, (index) => ({ [`rule${index}`]: 'error', [`option${index}`]: index }))],
  ])('is unchanged with %s', async (_, data) => {
    const text = JSON.stringify(data, null, 2);
    expect(await compressData(text, { call: createReadCall('settings.json') })).toBe(text);
  });
});

describe('YAML and XML that are not record lists', () => {
  const yaml = DATA_FORMATS.YAML(generateOrders(300));
  it.each([
    ['a file', yaml, createReadCall('orders.yaml')],
    ['comments', `${yaml}# keep sorted\n`, apiCall],
    ['the steps of a workflow', yaml.replace('orders:', 'steps:'), apiCall],
    [
      'a document',
      `<doc>${generateList(200, (index) => `<p>Part <b>${index}</b> of the text</p>`).join('')}</doc>`,
      apiCall,
    ],
  ])('are not rewritten: %s', async (_, text, call) => {
    expect((await compressSample(text, { call })).kind).not.toBe('json');
  });
});
