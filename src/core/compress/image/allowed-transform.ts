import { serializeToolInput } from '../../tool-call/index.ts';
import type { ToolCall } from '../../tool-call/types.ts';

/** Tools that click at screenshot coordinates, so their images must keep their size. */
const POINTER_TOOL_NAME = /computer|mouse|desktop|simulator|(^|_)(cua|adb|mobile|android|ios)(_|$)/i;
/** Codex calls its tools from a script. */
const POINTER_SCRIPT = /tools\.\w*(computer|mouse)|\bcua\./i;
const COORDINATE_FIELDS = /"(coordinates?|x)":\{/;
/** Queries that a downscaled image may not answer. */
const FINE_DETAIL_QUERY =
  /\b(pixels?|\d*px|coordinates?|(mis)?align\w*|blurr?\w*|sharp\w*|zoom\w*|artefacts?|artifacts?|fine print|small print|tiny|(full|original) (size|resolution)|kerning|anti-?alias\w*)\b/i;
/** Queries that OCR text cannot answer. */
const APPEARANCE_QUERY =
  /\b(colou?r\w*|red|green|blue|yellow|highlight\w*|theme|fonts?|bold|styl\w+|layout|design|css|contrast|looks? (like|right|good|wrong|ok)|render\w*|cursor|charts?|graphs?|diagrams?)\b/i;

/** Decides, without decoding the image, whether it must stay unchanged, may be resized, or may be replaced by text. */
export function getAllowedImageTransform(
  query: string,
  call: ToolCall,
  tools: readonly { name: string; declaration: object }[],
): 'none' | 'size' | 'text' {
  const hasPointerTool = tools.some(
    ({ name, declaration }) => /^computer/.test(name) || COORDINATE_FIELDS.test(JSON.stringify(declaration)),
  );
  if (
    hasPointerTool ||
    POINTER_TOOL_NAME.test(call.name) ||
    POINTER_SCRIPT.test(serializeToolInput(call)) ||
    FINE_DETAIL_QUERY.test(query)
  )
    return 'none';
  return APPEARANCE_QUERY.test(query) ? 'size' : 'text';
}
