import type { AgentStatus } from '../api/agents.ts';
import type { ServiceController } from './service-controller.ts';
import type { DesktopShell } from './types.ts';

/** The dialog lists the files that change. Native dialogs may not scroll, so only the dashboard shows the diff. */
export async function confirmAndToggleAgent(
  service: ServiceController,
  desktop: DesktopShell,
  { id, name, wrapped }: Pick<AgentStatus, 'id' | 'name' | 'wrapped'>,
): Promise<void> {
  const { summary, changes, manualSteps, statusLine, choice, warning } = await service.call(
    'GET /control/agents/:id/preview',
    {
      id,
      wrapped,
    },
  );
  const files = changes.map(({ action, path }) => `${action} ${path}`).join('\n');
  const footer = "The switch on the dashboard's Agents page shows each line first.";
  const modeText = choice && `Mode: ${choice.mode}. ${choice.problem ?? choice.summaries[choice.mode]}`;
  const statusLineText = statusLine === 'on' && 'A status line shows the saving, the cache countdown and the quota.';
  const isConfirmed = await desktop.confirm({
    message: wrapped ? `Send ${name} through Headroom?` : `Stop sending ${name} through Headroom?`,
    detail: [summary?.join('\n'), warning, modeText, statusLineText, files, ...manualSteps, footer]
      .filter(Boolean)
      .join('\n\n'),
    confirmLabel: wrapped ? 'Switch on' : 'Switch off',
  });
  if (isConfirmed) await service.call('PUT /control/agents/:id', { id, wrapped });
}

/** Shows a confirmation dialog only if agents have used the service recently. */
export async function confirmQuit(service: ServiceController, desktop: DesktopShell): Promise<boolean> {
  const warning = await service.call('GET /control/agents').then(
    (report) => report.warning,
    () => undefined,
  );
  return !warning || desktop.confirm({ message: 'Quit Headroom?', detail: warning, confirmLabel: 'Quit' });
}
