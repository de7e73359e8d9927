import { isRecord } from '../../../core/util/json.ts';
import type { HostEnvironment } from '../types.ts';

const CONTAINER_COMMANDS = ['docker', 'podman', 'runsc', 'lxc'];

/** Returns the value of the last `--sandbox` flag in `args`, if any. */
function parseSandboxFlag(args: readonly string[]): string | undefined {
  const values = args.flatMap((arg, index) => {
    if (arg === '--no-sandbox') return 'false';
    const match = /^(?:--sandbox|-[dy]*s[dy]*)(?:=(.*))?$/.exec(arg);
    return match ? (match[1] ?? (args[index + 1] === 'false' ? 'false' : 'true')) : [];
  });
  return values.at(-1);
}

/** Whether Gemini CLI runs in a container, where 127.0.0.1 is not this machine. `setting` is its `tools.sandbox`. */
export function usesContainerSandbox(
  { platform }: HostEnvironment,
  { variable, args, setting }: { variable: unknown; args: readonly string[]; setting: unknown },
): boolean {
  const configured = isRecord(setting) ? setting.enabled && (setting.command ?? true) : setting;
  const sandbox = String(variable || (parseSandboxFlag(args) ?? configured))
    .trim()
    .toLowerCase();
  // The default on macOS is Seatbelt, which shares the machine's network.
  return CONTAINER_COMMANDS.includes(sandbox) || (/^(1|true)$/.test(sandbox) && platform !== 'darwin');
}
