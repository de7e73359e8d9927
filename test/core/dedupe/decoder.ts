// Decodes results from what the provider received, using only the marker text. Shares no code with src/.
const NUMBER = /^ *(\d+)(?:\t|→|: )/;
const BACK_REFERENCE =
  /^«(?:lines? (?<here>\d+)(?:-(?<hereEnd>\d+))?|(?<count>\d+) lines?): same as (?:lines? (?<there>\d+)(?:-\d+)? )?(?<by>in|shown by|written by) (?<name>.*?)(?<patch>, without its \+\/- column)?»$/;
const SELF_REFERENCE =
  /^«(?:lines (?<here>\d+)-(?<hereEnd>\d+): same as lines (?<there>\d+)-\d+ above|(?<count>\d+) lines: same as after the first copy of the line above)»$/;
const SOURCE_NAME = /^(?<whose>the|your) (?:earlier|(?<place>\d+)\w\w) (?<label>.*)$/;
const ENVELOPE = /^(<path>.*\n.*\n<content>\n|.*`cat -n`.*\n)|\n\n\(End of file.*\n<\/content>$/g;

const CLEARED_SOURCE_NOTE = /\n«if that text was cleared, retrieve hash=\w+»/;
const splitPayloadLines = (text) =>
  text.replace(CLEARED_SOURCE_NOTE, '').replace(ENVELOPE, '').replace(/\n$/, '').split('\n');

export const parseLines = (text, isNumbered) =>
  splitPayloadLines(text).map((line) => {
    const match = isNumbered && NUMBER.exec(line);
    return match ? { number: Number(match[1]), content: line.slice(match[0].length) } : { content: line };
  });

/** Parses the lines that were sent, and restores the line numbers that were removed. */
function parseSentLines({ sent, numbered: isNumbered }) {
  let nextNumber;
  return parseLines(sent, isNumbered).map((line) => {
    if (line.number === undefined && line.content.startsWith('«')) return { marker: line.content };
    if (!isNumbered) return line;
    const number = line.number ?? nextNumber;
    nextNumber = number + 1;
    return { ...line, number };
  });
}

const matchesLabel = ({ name, input }, label) =>
  label.startsWith('`')
    ? `\`${input.command}\`` === label
    : label === `${name} of ${input.file_path}` || label === `${name} call`;

const getWrittenText = ({ input }) => input.content ?? input.new_string ?? input.input;

function resolveSourceLines(name, earlierSteps, currentStep) {
  const { whose, place, label } = SOURCE_NAME.exec(name).groups;
  const steps = (whose === 'your' ? [...earlierSteps, currentStep] : earlierSteps).filter((step) =>
    matchesLabel(step, label),
  );
  if (!place && steps.length !== 1) throw new Error(`"${name}" fits ${steps.length} calls`);
  const step = steps[Number(place ?? 1) - 1];
  return whose === 'your' ? parseLines(getWrittenText(step), false) : parseSentLines(step);
}

function resolveSelfReference({ here, hereEnd, there, count = hereEnd - here + 1 }, lines, lineIndex) {
  const start = there
    ? lines.findIndex(({ number }) => number === Number(there))
    : lines.findIndex(({ content }) => content === lines[lineIndex - 1].content) + 1;
  return lines
    .slice(start, start + Number(count))
    .map(({ content }, index) => ({ ...(here && { number: Number(here) + index }), content }));
}

/** `steps` are `{name, input, sent, numbered}`. Returns the lines of the last step as `{number, content}`. */
export function decodeLastResult(steps) {
  const currentStep = steps.at(-1);
  let source;
  return parseSentLines(currentStep).flatMap((line, lineIndex, sentLines) => {
    if (!line.marker) return line;
    if (line.marker.includes('line numbers are left out')) return [];
    const selfReference = SELF_REFERENCE.exec(line.marker)?.groups;
    if (selfReference) return resolveSelfReference(selfReference, sentLines, lineIndex);
    const {
      here,
      hereEnd = here,
      count = hereEnd - here + 1,
      there = here,
      by,
      name,
      patch,
    } = BACK_REFERENCE.exec(line.marker).groups;
    if (name !== 'that same call') source = resolveSourceLines(name, steps.slice(0, -1), currentStep);
    const start = by === 'in' ? source.findIndex(({ number }) => number === Number(there)) : there - 1;
    return source.slice(start, start + Number(count)).map(({ content }, index) => ({
      ...(here && { number: Number(here) + index }),
      content: patch ? content.slice(1) : content,
    }));
  });
}
