import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { estimateTextAndImageTokens, findImageBillingRule } from '../../src/core/compress/image/cost.ts';
import { createImageStep, decodeImageBlock, sendImages } from '../support/images.ts';
import { ERROR_LINE, renderChartPage, renderTerminalPage, SHOP_PAGE } from '../support/screenshot-pages.ts';
import { startProxy } from '../support/service.ts';
import { isBrowserMissing, takeScreenshot } from './dashboard/browser.ts';

async function sendScreenshot(html, { scale = 1, model = 'claude-opus-5-5', question = 'What went wrong?' } = {}) {
  const bytes = await takeScreenshot(html, scale);
  const proxy = await startProxy({ overrides: { images: true } });
  const [{ text }, imageBlock] = await sendImages(proxy, [createImageStep(bytes)], { question, body: { model } });
  const billing = findImageBillingRule(model);
  const tokensBefore = estimateTextAndImageTokens('', await sharp(bytes).metadata(), billing);
  const tokensAfter = estimateTextAndImageTokens(
    text,
    imageBlock && (await sharp(decodeImageBlock(imageBlock)).metadata()),
    billing,
  );
  return { text, imageBlock, savedRatio: 1 - tokensAfter / tokensBefore };
}

describe.skipIf(isBrowserMissing)('real screenshots', () => {
  describe.each([
    { model: 'claude-opus-5-5', scale: 1 },
    { model: 'claude-sonnet-4-6', scale: 2 },
    { model: 'gpt-5.4', scale: 1 },
  ])('use at most half the tokens for $model at device scale $scale', (options) => {
    it('a terminal, as text with its error line exact', async () => {
      const { text, savedRatio } = await sendScreenshot(renderTerminalPage(), options);
      expect(text).toContain(`\n${ERROR_LINE}`);
      expect(savedRatio).toBeGreaterThanOrEqual(0.5);
    });

    it.each(Object.entries({ 'web page': SHOP_PAGE, chart: renderChartPage('bars') }))(
      'a %s, as a smaller image',
      async (_, html) => {
        const { text, savedRatio } = await sendScreenshot(html, options);
        expect(text).toMatch(/^«Image scaled down[^\n]*»$/);
        expect(savedRatio).toBeGreaterThanOrEqual(0.5);
      },
    );
  });

  it.each(['bars', 'dots', 'line'])('a chart of %s is not transcribed, even in a monospace font', async (kind) => {
    expect((await sendScreenshot(renderChartPage(kind, 'monospace'))).text).toMatch(/^«Image scaled down/);
  });

  it('a terminal stays an image when the query is about its appearance', async () => {
    expect((await sendScreenshot(renderTerminalPage(), { question: 'Which line is red?' })).text).toMatch(
      /^«Image scaled down/,
    );
  });

  it('every line without an uncertainty marker is exact', async () => {
    const lines = ['$ make check', 'Running the tests', 'Stopped after one failure', 'The run has ended', 'npm -l'];
    lines.push("ls: cannot access '/nope': No such file or directory", 'Done, and there were no other errors');
    const { text } = await sendScreenshot(renderTerminalPage({ lines }), { scale: 2 });
    const [marker, ...recognizedLines] = text.split('\n');
    expect(marker).toContain('OCR');
    expect(lines).toEqual(expect.arrayContaining(recognizedLines.filter((line) => !line.endsWith('«unsure»'))));
  });

  it('a terminal that OCR cannot read is cropped instead', async () => {
    const lines = Array.from({ length: 5 }, (_, index) => `__init__ calls read_all_rows_${index} in __main__`);
    const { text, savedRatio } = await sendScreenshot(renderTerminalPage({ lines }));
    expect(text).toMatch(/^«A 1280x720 image, cropped to its text[^\n]*»$/);
    expect(savedRatio).toBeGreaterThan(0.8);
  });

  it.each(['execute_from_command_line(sys.argv) in __exit__', 'bb1fcfe Add a test'])(
    'an ambiguous line is marked and also sent as an image: %s',
    async (ambiguousLine) => {
      const clearLines = ['$ make check', 'Running the tests', '    reading the settings', 'Stopped after one failure'];
      const { text, imageBlock } = await sendScreenshot(renderTerminalPage({ lines: [...clearLines, ambiguousLine] }));
      const lines = text.split('\n').slice(1);
      expect(lines.slice(0, -1)).toEqual(clearLines);
      expect(lines.at(-1)).toMatch(/«unsure»$/);
      expect((await sharp(decodeImageBlock(imageBlock)).metadata()).height).toBeLessThan(40);
    },
  );
});
