import type { CompressorContext } from '../../types.ts';
import { haveSimilarKeys } from '../compare.ts';
import { SETTINGS_LIST_KEY } from '../detect.ts';
import { isContainerNode, type JsonNode } from '../tree.ts';
import type { DataDocument } from './document.ts';
import { parseXmlDocument } from './xml.ts';
import { parseYamlDocument } from './yaml.ts';

const MIN_RECORD_COUNT = 8;
const MIN_LIST_RATIO = 0.9;
/** Records in program output have timestamps or statuses, and handwritten files do not. */
const RUNTIME_VALUE = /\d{4}-\d\d-\d\d[T ]\d\d:\d\d|[\s<](?:status|uid)[:=>]/g;
const OUTPUT_FORMAT_FLAG = / (?:-o|--output|--format)[ =]?(?:ya?ml|xml)\b| --(?:yaml|xml)\b/;
const KUBERNETES_CONFIG_MANIFEST = /^(?:- | {2})?kind: (?:ConfigMap|Secret)\b/m;
const SAMPLE_CHARS = 100_000;

/** Parses YAML or XML records that a program generated for this call. Returns `undefined` for a printed file. */
export async function parseYamlOrXmlOutput(
  text: string,
  { callInfo }: CompressorContext,
): Promise<DataDocument | undefined> {
  const sample = text.slice(0, SAMPLE_CHARS);
  const isProgramOutput =
    OUTPUT_FORMAT_FLAG.test(callInfo.command ?? '') || (sample.match(RUNTIME_VALUE)?.length ?? 0) >= MIN_RECORD_COUNT;
  return isProgramOutput && !KUBERNETES_CONFIG_MANIFEST.test(sample) ? parseYamlOrXmlRecords(text) : undefined;
}

/** Parses YAML or XML that consists almost entirely of one list of similar records. */
export async function parseYamlOrXmlRecords(text: string): Promise<DataDocument | undefined> {
  const document = parseXmlDocument(text) ?? (await parseYamlDocument(text, MIN_RECORD_COUNT));
  return document && containsRecordList(document.root, document.root.size * MIN_LIST_RATIO) ? document : undefined;
}

function containsRecordList(node: JsonNode, minSize: number): boolean {
  if (!isContainerNode(node) || node.size < minSize) return false;
  if (node.kind === 'list' && node.items.length >= MIN_RECORD_COUNT && haveSimilarKeys(node.items)) return true;
  return node.items.some(
    (item, index) =>
      !(node.kind === 'object' && SETTINGS_LIST_KEY.test(node.keys[index] ?? '')) && containsRecordList(item, minSize),
  );
}
