import { memoizeLatest } from '../../../util/memoize.ts';
import { BUILDERS } from './builders.ts';
import { DEPLOYMENT_TOOLS } from './deployment.ts';
import { TEST_RUNNERS } from './test-runners.ts';
import type { BuildTool } from './types.ts';

const TOOLS = Object.values({ ...TEST_RUNNERS, ...BUILDERS, ...DEPLOYMENT_TOOLS }).map((tool) => ({
  tool,
  program: tool.program && new RegExp(`^(?:${tool.program.source})(?: |$)`),
}));

const matchBanners = memoizeLatest((text) => TOOLS.map(({ tool }) => tool.banner.test(text)));

/** Returns the tools that one of `programs` runs, or whose banner is in `text`. */
export function identifyTools(text: string, programs: readonly string[]): BuildTool[] {
  const hasBanner = matchBanners(text);
  return TOOLS.filter(({ program }, index) => hasBanner[index] || programs.some((name) => program?.test(name))).map(
    ({ tool }) => tool,
  );
}
