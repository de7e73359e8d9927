import { estimateTokens } from '../../tokens/estimate.ts';
import type { ImageSize } from './types.ts';

/** How a model family bills an image: per square patch, after the provider downscales it to these limits. */
export interface ImageBillingRule {
  modelPattern: RegExp;
  patchSize: number;
  tokensPerPatch: number;
  maxPatchCount: number;
  maxEdgePixels: number;
  /** The model's text tokens per token of `estimateTokens`. */
  textTokenRatio: number;
}

/**
 * The first matching rule applies. Other models bill per image or by unknown rules, so their images are unchanged.
 * https://platform.claude.com/docs/en/build-with-claude/vision
 * https://developers.openai.com/api/docs/guides/images-vision
 */
const IMAGE_BILLING_RULES: ImageBillingRule[] = [
  {
    modelPattern: /claude-(3|\w+-4([-.][0-6])?(?![-.]?\d\b))/,
    patchSize: 28,
    tokensPerPatch: 1,
    maxPatchCount: 1568,
    maxEdgePixels: 1568,
    textTokenRatio: 1.2,
  },
  {
    modelPattern: /claude/,
    patchSize: 28,
    tokensPerPatch: 1,
    maxPatchCount: 4784,
    maxEdgePixels: 2576,
    textTokenRatio: 1.5,
  },
  // The rule for `detail: "high"`. Some models bill more at `auto`, in which case the saving is underestimated.
  {
    modelPattern: /gpt-(5\.[2-9]|[6-9])/,
    patchSize: 32,
    tokensPerPatch: 1.2,
    maxPatchCount: 2500,
    maxEdgePixels: 2048,
    textTokenRatio: 1,
  },
];

const MAX_SNAP_RATIO = 0.03;

export const findImageBillingRule = (model: string): ImageBillingRule | undefined =>
  IMAGE_BILLING_RULES.find(({ modelPattern }) => modelPattern.test(model));

export const scaleSize = ({ width, height }: ImageSize, scale: number): ImageSize => ({
  width: Math.max(1, Math.round(width * scale)),
  height: Math.max(1, Math.round(height * scale)),
});

export function computeImageTokens(
  size: ImageSize,
  { patchSize, tokensPerPatch, maxPatchCount, maxEdgePixels }: ImageBillingRule,
): number {
  const longEdge = Math.max(size.width, size.height);
  for (let edge = Math.min(longEdge, maxEdgePixels); ; edge--) {
    const { width, height } = scaleSize(size, edge / longEdge);
    const patchCount = Math.ceil(width / patchSize) * Math.ceil(height / patchSize);
    if (patchCount <= maxPatchCount) return Math.ceil(patchCount * tokensPerPatch);
  }
}

/** Reduces `scale` by up to `MAX_SNAP_RATIO` to align an edge with a patch, since a partial patch is billed in full. */
export function snapScaleToPatches(
  scale: number,
  { width, height }: ImageSize,
  { patchSize }: ImageBillingRule,
): number {
  const alignedScales = [width, height].map((edge) => (Math.floor((edge * scale) / patchSize) * patchSize) / edge);
  return Math.min(scale, ...alignedScales.filter((alignedScale) => alignedScale >= (1 - MAX_SNAP_RATIO) * scale));
}

/** Estimates the combined tokens of `text` and an optional `image`. */
export const estimateTextAndImageTokens = (
  text: string,
  image: ImageSize | undefined,
  billing: ImageBillingRule,
): number =>
  Math.ceil(estimateTokens(text) * billing.textTokenRatio) + (image ? computeImageTokens(image, billing) : 0);
