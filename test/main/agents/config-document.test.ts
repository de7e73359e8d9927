import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { getValueAtPath } from '../../../src/core/util/json-path.ts';
import { ConfigDocument } from '../../../src/main/agents/config-edits/document.ts';

const PROXY_URL = 'http://127.0.0.1:8787/v1';
const SERVER = { command: 'C:\\Program Files\\节点\\node.exe', args: ['mcp', 'serve'] };
const STRUCTURED_EDITS = [
  { path: ['url'], value: PROXY_URL },
  { path: ['servers', 'headroom'], value: SERVER },
  { path: ['env', 'BASE'], value: PROXY_URL },
  { path: ['list'], value: { name: 'headroom', ...SERVER }, append: true },
];

const FILES = {
  'a.json': [
    '',
    '{}',
    '{ }\n',
    '{"url":"https://old.example","env":{"A":1},"list":[]}',
    '// Mine\n{\n\t"big": 9007199254740993, // exact\n\t/* env */ "env": { },\n\t"list": [\n\t\t{ "name": "a" }, // one\n\t],\n}\n',
    '{\n    "servers": null,\n    "env": {\n        // none yet\n    }\n}',
  ],
  'a.toml': [
    '',
    '# Only a comment',
    "# Mine\nurl = 'https://old.example' # the gateway\nratio = 1.10\nsince = 2020-01-01\n",
    '# Top\n[servers.other] # theirs\ncommand = "x"\n\n# Last\n[env]\nA = 1 # one\n\n[[list]]\nname = "a"\n',
    'servers = { other = { command = "x" } }\nlist = []\n',
  ],
  'a.yaml': [
    '',
    '# Only a comment',
    "url: 'https://old.example'   # the gateway\nlong: >\n  folded\n  text\n",
    'servers:\n    other:\n        command: x # theirs\n\n# The list\nlist:\n- name: a\n  size: 007\nenv:\n  A: 1',
    'url:\nservers: {}\nenv:\nlist: []\n',
  ],
  '.env': ['', '# Mine\nKEY="a b"', 'export URL="https://old.example" # the gateway\nOTHER=1\n'],
};
const createEdits = (file) =>
  (file === '.env' ? ['URL', 'BASE'].map((name) => ({ path: [name], value: PROXY_URL })) : STRUCTURED_EDITS).map(
    (edit) => ({
      ...edit,
      file,
    }),
  );

const ENCODINGS = { plain: (text) => text, 'with a BOM and CRLF': (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}` };

function applyEdits(file, text, edits = createEdits(file)) {
  const document = new ConfigDocument(file, text);
  const changes = edits.flatMap((edit) => document.apply(edit) ?? []);
  // Changes are stored in the journal, so they must survive a JSON round trip.
  return { text: document.text, changes: JSON.parse(JSON.stringify(changes)) };
}

function revertEdits(file, { text, changes }) {
  const document = new ConfigDocument(file, text);
  for (const change of changes.toReversed()) document.revert(change);
  return document.text;
}

const cases = Object.entries(FILES).flatMap(([file, texts]) => texts.map((text) => ({ file, text })));

describe.for(Object.keys(ENCODINGS))('encoding: %s', (encoding) => {
  test.for(cases)('$file $text accepts every edit, and is restored byte for byte', ({ file, text }) => {
    const originalText = ENCODINGS[encoding](text);
    const result = applyEdits(file, originalText);

    const document = new ConfigDocument(file, result.text);
    for (const edit of createEdits(file)) {
      const value = getValueAtPath(document.data, edit.path);
      expect(edit.append ? value.at(-1) : value).toEqual(edit.value);
    }
    if (originalText.includes('\r\n')) expect(result.text).toMatch(/^\uFEFF(\r\n|[^\n])*$/);
    expect(applyEdits(file, result.text).changes).toEqual([]);
    expect(revertEdits(file, result)).toBe(originalText);
  });
});

test('restores any JSON byte for byte, with any indentation', async () => {
  const settings = fc.dictionary(fc.stringMatching(/^[a-d]{1,3}$/), fc.jsonValue({ maxDepth: 2 }));
  await fc.assert(
    fc.property(settings, fc.constantFrom(0, 2, 4, '\t'), (value, indent) => {
      const text = JSON.stringify(value, null, indent);
      expect(revertEdits('a.json', applyEdits('a.json', text))).toBe(text);
    }),
    { seed: 1, numRuns: 100 },
  );
});

describe('reverting after external changes', () => {
  const file = 'a.json';

  test('keeps a key and comment that the user added to a created object', () => {
    const { text, changes } = applyEdits(file, '{\n  "a": 1\n}\n', [{ file, path: ['env', 'BASE'], value: PROXY_URL }]);
    const modifiedText = text.replace(`"${PROXY_URL}"`, `"${PROXY_URL}",\n    // Mine\n    "B": 2`);
    expect(revertEdits(file, { text: modifiedText, changes })).toBe(
      '{\n  "env": {\n    // Mine\n    "B": 2\n  },\n  "a": 1\n}\n',
    );
  });

  test('leaves no trailing comma after a key that was added before the only other one', () => {
    const { text, changes } = applyEdits(file, '{}', createEdits(file).slice(0, 1));
    const modifiedText = text.replace('{', '{\n  "a": 1,');
    expect(JSON.parse(revertEdits(file, { text: modifiedText, changes }))).toEqual({ a: 1 });
  });

  test('keeps a value that another tool has set', () => {
    const { text, changes } = applyEdits(file, '{"url": "https://old.example"}', createEdits(file).slice(0, 1));
    const modifiedText = text.replace(PROXY_URL, 'https://new.example');
    expect(revertEdits(file, { text: modifiedText, changes })).toBe(modifiedText);
  });

  test("keeps a server entry and API key that the user has put under Headroom's name", () => {
    const { changes } = applyEdits(file, '{}', [{ file, path: ['servers', 'headroom'], value: SERVER }]);
    const headroom = { type: 'http', url: 'https://team.example/mcp', headers: { authorization: 'Bearer fake' } };
    const modifiedText = JSON.stringify({ servers: { headroom } });
    expect(revertEdits(file, { text: modifiedText, changes })).toBe(modifiedText);
  });

  test('finds the edited keys after the agent has rewritten the entire file', () => {
    const { text, changes } = applyEdits(file, '{"url": "https://old.example", "list": [{"name": "a"}]}');
    const { servers, list, ...rest } = JSON.parse(text);
    const rewritten = {
      count: 3,
      list: list.toReversed(),
      ...rest,
      servers: { headroom: { ...servers.headroom, env: {} } },
    };
    const revertedText = revertEdits(file, { text: JSON.stringify(rewritten, null, 1), changes });
    expect(JSON.parse(revertedText)).toEqual({ count: 3, list: [{ name: 'a' }], url: 'https://old.example' });
  });

  test('finds an array item by name after its index has changed', () => {
    const edit = { file: 'a.yaml', path: ['models', { name: 'b' }, 'url'], value: PROXY_URL };
    const { text, changes } = applyEdits('a.yaml', 'models:\n  - name: b\n', [edit]);
    const modifiedText = text.replace('models:\n', 'models:\n  - name: a\n');
    expect(revertEdits('a.yaml', { text: modifiedText, changes })).toBe('models:\n  - name: a\n  - name: b\n');
  });
});

test.for([
  ['a.json', '{\n  "a": 1\n  "b": 2\n}', 'a.json, line 3, does not parse'],
  ['a.json', '[1]', 'a.json, line 1, does not parse'],
  ['a.toml', 'a = 1\nb = = 2\n', 'a.toml, line 2, does not parse'],
  ['a.yaml', 'a: 1\na: 2\n', 'a.yaml, line 2, does not parse'],
  ['a.json', '{"servers": "none"}', 'a.json has "servers" in a form that Headroom cannot edit'],
  ['a.json', '{"list": {"a": 1}}', 'in a form that Headroom cannot edit'],
])('rejects %s %j', ([file, text, message]) => {
  expect(() => applyEdits(file, text)).toThrow(message);
});

test.for([
  ['a.toml', 'model = "x"\n', (text) => `${text}timeout = 5\n# My note\n`],
  ['a.toml', 'model = "x"\n', (text) => `${text}timeout = 5\n\n# My note\n[other]\nkey = 1\n`],
  ['a.yaml', 'model: x\n', (text) => `${text}    timeout: 5\n    # My note\n`],
  ['a.json', '{\n  "model": "x"\n}\n', (text) => text.replace('"command"', '"timeout": 5,\n// My note\n"command"')],
])("a revert in %s keeps a comment that the user added to Headroom's table", ([file, original, applyUserEdit]) => {
  const wrapped = new ConfigDocument(file, original);
  const change = wrapped.apply({ file, path: ['servers', 'headroom'], value: SERVER });
  const edited = new ConfigDocument(file, applyUserEdit(wrapped.text));
  edited.revert(change);
  expect(edited.text.match(/My note/g)).toHaveLength(1);
  expect(edited.text).not.toMatch(/headroom|timeout/);
});
