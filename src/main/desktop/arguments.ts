import { parseArgs } from 'node:util';
import { resolveStableExecutable } from '../platform/executable.ts';

export interface DesktopArguments {
  /** Set when started at login: only the tray is shown. */
  hidden: boolean;
  offline: boolean;
  /** In a source checkout, the Node executable that runs the service. */
  node?: string;
  /** Passed to `headroom proxy`. */
  serviceFlags: string[];
}

/** Formats the app's arguments at login. They are not quoted, because Electron quotes each one on Windows. */
export function formatLoginArguments({ node, serviceFlags }: DesktopArguments, checkoutScript?: string): string[] {
  const checkoutArguments = checkoutScript
    ? [checkoutScript, ...(node ? [`--node=${resolveStableExecutable(node)}`] : [])]
    : [];
  return [...checkoutArguments, '--hidden', ...(serviceFlags.length > 0 ? ['--', ...serviceFlags] : [])];
}

/** Parses `[--hidden] [--offline] [--node=PATH] [-- FLAGS]`, and ignores Chromium's switches. */
export function parseDesktopArguments(argv: string[]): DesktopArguments {
  const { values } = parseArgs({ args: argv, strict: false });
  const forwardedFlags = argv.includes('--') ? argv.slice(argv.indexOf('--') + 1) : [];
  const serviceFlags = values.offline ? [...forwardedFlags, '--offline'] : forwardedFlags;
  return {
    hidden: values.hidden === true,
    offline: serviceFlags.includes('--offline'),
    node: typeof values.node === 'string' ? values.node : undefined,
    serviceFlags,
  };
}
