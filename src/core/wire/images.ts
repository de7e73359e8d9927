import type { EncodedImage } from '../tool-call/types.ts';
import { type JsonObject, type JsonPath, toObjectArray } from '../util/json.ts';
import type { ImagePartFormat, ToolResultEntry, ToolResultImage } from './types.ts';

const CACHE_BREAKPOINT_FIELDS = ['cache_control', 'prompt_cache_breakpoint'];

/** Returns an entry for each image part of `content`. */
export const parseResultImages = (
  format: ImagePartFormat,
  content: unknown,
  callId: string,
  path: JsonPath,
): ToolResultEntry[] =>
  toObjectArray(content).flatMap((part, index): ToolResultEntry | [] => {
    const encodedImage = format.parseImage(part);
    if (!encodedImage) return [];
    return { type: 'result', callId, text: '', path: [...path, index], image: { format, part, encodedImage } };
  });

/** Returns the parts that replace an image: `text`, then `newImage` if given. The last gets its cache breakpoint. */
export function createImageReplacementParts(
  { format, part }: ToolResultImage,
  text: string,
  newImage?: EncodedImage,
): JsonObject[] {
  const parts = [format.createTextPart(text), ...(newImage ? [format.createImagePart(newImage, part)] : [])];
  const cacheBreakpoints = Object.fromEntries(
    Object.entries(part).filter(([name]) => CACHE_BREAKPOINT_FIELDS.includes(name)),
  );
  return parts.with(-1, { ...parts.at(-1), ...cacheBreakpoints });
}
