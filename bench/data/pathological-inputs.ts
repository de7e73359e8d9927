const createRepeater = (unit: string) => (charCount: number) => unit.repeat(charCount / unit.length);

/** Generators of inputs that cause quadratic time or a stack overflow in naive patterns and parsers. */
export const PATHOLOGICAL_INPUTS: Record<string, (charCount: number) => string> = {
  'one letter': createRepeater('a'),
  'one number': createRepeater('1'),
  'spaces, then a word': (charCount) => `${createRepeater(' ')(charCount)}word`,
  'empty lines': createRepeater('\n'),
  'one line of words': createRepeater('word '),
  'one line of ideographs': createRepeater('支付失败了'),
  'carriage returns': createRepeater('50%\r'),
  'unfinished color codes': createRepeater('\x1b[1;'),
  'deeply nested JSON': (charCount) => createRepeater('[')(charCount / 2) + createRepeater(']')(charCount / 2),
  'unclosed objects': createRepeater('{"a":'),
  'one unclosed string': (charCount) => `{"a":"${createRepeater('\\"')(charCount)}`,
  'unclosed Python tuples': createRepeater("[('a',"),
  'unclosed tags': (charCount) => `<!doctype html><html><body>${createRepeater('<div><b>a ')(charCount)}`,
  'unclosed CDATA': (charCount) => `<rows>${createRepeater('<![CDATA[')(charCount)}`,
  'one unclosed cell': (charCount) => `id,name\n1,a\n2,b\n3,"${createRepeater('a,\n')(charCount)}`,
  'one row of empty cells': createRepeater(','),
  'lone +++ lines': createRepeater('+++\n'),
  'one path of many directories': createRepeater('a/'),
  'unclosed notices': createRepeater('<response clipped><NOTE>'),
};
