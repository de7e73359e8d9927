import { getAllowedImageTransform } from '../compress/image/allowed-transform.ts';
import { computeImageTokens, estimateTextAndImageTokens, findImageBillingRule } from '../compress/image/cost.ts';
import type { CompressedImage, ImageSize } from '../compress/image/types.ts';
import type { CompressionRecord, Original, SkipReason } from '../store/types.ts';
import { RETRIEVE_TOOL_NAME } from '../tool-call/tool-patterns.ts';
import type { EncodedImage } from '../tool-call/types.ts';
import { hashText } from '../util/hash.ts';
import type { ToolResultEntry } from '../wire/types.ts';
import type { ConversationState } from './conversation-state.ts';
import { isOmissionCostEffective } from './cost-model.ts';
import { formatMarker } from './markers.ts';
import type { CompressionDecision, CompressionPolicy } from './types.ts';

/** A smaller gain does not justify changing an image. */
const MIN_SAVED_TOKENS = 200;

/** Returned to clients that can retrieve only text. */
const IMAGE_PLACEHOLDER_TEXT =
  'This original is an image. The MCP tool returns it, and `headroom retrieve HASH > FILE` saves it.';

/** Decides how an image is sent the first time. `record` is its passthrough record. */
export async function decideImageCompression(
  result: ToolResultEntry,
  image: EncodedImage,
  record: CompressionRecord,
  state: ConversationState,
  { images, level, retrievable, prices }: CompressionPolicy,
): Promise<CompressionDecision> {
  const skipImage = (skipped: SkipReason): CompressionDecision => ({ record: { ...record, skipped } });
  const call = state.findCall(result);
  const billing = images && findImageBillingRule(images.model);
  if (!billing || !call || !retrievable || level === 'lossless') return skipImage('no-gain');
  if (state.backedOffKinds.includes('image')) return skipImage('backed-off');
  const allowedTransform = getAllowedImageTransform(state.query, call, images.tools);
  if (allowedTransform === 'none') return skipImage('needed-whole');

  const output = await images.compressImage({
    picture: image,
    model: images.model,
    allowOcr: allowedTransform === 'text',
  });
  if ('skipped' in output) return skipImage(output.skipped);
  const hash = hashText(image.data);
  const text = formatImageText(output, hash);
  const tokens = {
    before: computeImageTokens(output.original, billing),
    after: estimateTextAndImageTokens(text, output.outputImage, billing),
  };
  const tokensSaved = tokens.before - tokens.after;
  if (
    tokensSaved < MIN_SAVED_TOKENS ||
    !isOmissionCostEffective({ type: 'image', savedTokens: tokensSaved }, state.contextTokens, prices)
  )
    return skipImage('no-gain');

  const measuredRecord: CompressionRecord = { ...record, kind: 'image', tokensSaved, imageTokens: tokens };
  if (level === 'observe') return { record: { ...measuredRecord, skipped: 'observing' } };
  const sentImage = output.outputImage && { mediaType: output.outputImage.mediaType, data: output.outputImage.data };
  const id = hashText(record.key + text + (sentImage?.data ?? ''));
  const sentRecord = { ...measuredRecord, id, skipped: undefined, text, picture: sentImage, hash, needsRetrieve: true };
  return { record: sentRecord, original: createImageOriginal(hash, image, sentRecord) };
}

export const createImageOriginal = (hash: string, image: EncodedImage, record: CompressionRecord): Original => ({
  hash,
  text: IMAGE_PLACEHOLDER_TEXT.replace('HASH', hash),
  label: record.label,
  kind: 'image',
  picture: image,
  sent: record.text,
  sentPicture: record.picture,
});

function formatImageText({ original, lines, outputImage, isCropped }: CompressedImage, hash: string): string {
  const formatSize = ({ width, height }: ImageSize): string => `${width}x${height}`;
  const retrieveHint = `For the original: ${RETRIEVE_TOOL_NAME} hash=${hash}`;
  if (isCropped) return formatMarker(`A ${formatSize(original)} image, cropped to its text. ${retrieveHint}`);
  if (!lines)
    return formatMarker(
      `Image scaled down from ${formatSize(original)} to ${formatSize(outputImage ?? original)}. ${retrieveHint}`,
    );
  const uncertaintyNote = outputImage
    ? ' Lines marked unsure may be misread: the image below shows them as they look.'
    : '';
  return [
    formatMarker(
      `Text read by OCR from a ${formatSize(original)} image, without its colours.${uncertaintyNote} ${retrieveHint}`,
    ),
    ...lines.map(({ text, isUncertain }) => (isUncertain ? `${text} ${formatMarker('unsure')}` : text)),
  ].join('\n');
}
