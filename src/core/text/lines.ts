/** The pipeline, several compressors and the verifier each split the same text, so they share the arrays. */
let latestLines: WeakRef<Lines> | undefined;
const MIN_SHARED_CHARS = 2000;

/** A text split into lines. A line keeps its `\r`, and a final newline starts no further line. */
export class Lines {
  readonly text: string;
  readonly all: readonly string[];
  /** The start offset of each line, followed by the offset at which a further line would start. */
  readonly startOffsets: readonly number[];

  constructor(text: string) {
    this.text = text;
    const latest = text.length < MIN_SHARED_CHARS ? undefined : latestLines?.deref();
    const { all, startOffsets } = latest?.text === text ? latest : splitLines(text);
    this.all = all;
    this.startOffsets = startOffsets;
    if (text.length >= MIN_SHARED_CHARS && latest?.all !== all) latestLines = new WeakRef(this);
  }

  get length(): number {
    return this.all.length;
  }

  /** The offsets of lines `from` up to but not including `to`, without the last one's newline. */
  getRange(from: number, to = from + 1): [start: number, end: number] {
    return [this.startOffsets[from] ?? this.text.length, (this.startOffsets[to] ?? this.text.length + 1) - 1];
  }

  slice(from: number, to = from + 1): string {
    if (to === from + 1) return this.all[from] ?? '';
    return this.text.slice(...this.getRange(from, to));
  }

  /** Returns the index of the line that contains `offset`. */
  findLineIndex(offset: number): number {
    let low = 0;
    let high = this.all.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((this.startOffsets[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}

function splitLines(text: string): Pick<Lines, 'all' | 'startOffsets'> {
  const all = text.split('\n');
  if (all.length > 1 && all.at(-1) === '') all.pop();
  const startOffsets = [0];
  for (let index = 0, offset = 0; index < all.length; index++) {
    offset += (all[index] as string).length + 1;
    startOffsets.push(offset);
  }
  return { all, startOffsets };
}

/** Returns the nearest offset at or before `offset` that does not split a surrogate pair. */
export function alignToCodePoint(text: string, offset: number): number {
  const codeUnit = text.charCodeAt(offset);
  return codeUnit >= 0xdc00 && codeUnit <= 0xdfff ? offset - 1 : offset;
}

export const stripCarriageReturn = (line: string): string => (line.endsWith('\r') ? line.slice(0, -1) : line);
