import { HeadroomError } from '../errors.ts';

/**
 * Inserts or replaces the block delimited by the `name` comments, or removes it if `body` is `undefined`.
 * Text outside the block is unchanged.
 */
export function setMarkdownBlock(text: string, name: string, body: string | undefined): string {
  const [startMarker, endMarker] = [`<!-- ${name}:start -->`, `<!-- ${name}:end -->`];
  const [start, end] = [findMarkerOffset(text, startMarker), findMarkerOffset(text, endMarker)];
  if ((start === -1) !== (end === -1) || end < start) {
    throw new HeadroomError(
      'invalid_request',
      `${startMarker} and ${endMarker} do not pair up. Repair or remove them first.`,
    );
  }
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const block = body === undefined ? '' : [startMarker, ...body.trimEnd().split('\n'), endMarker].join(newline);
  if (start !== -1) return text.slice(0, start) + block + text.slice(end + endMarker.length);
  if (!block) return text;
  const separator = text === '' ? '' : text.endsWith('\n') ? newline : newline + newline;
  return text + separator + block + newline;
}

/** A marker counts only at the end of its line, so prose may mention it. */
const findMarkerOffset = (text: string, marker: string): number => text.search(new RegExp(`${marker}[ \t]*$`, 'm'));
