import { Menu, Tray } from 'electron';
import type { TrayAction, TrayModel } from '../tray-menu.ts';
import { buildMenuTemplate } from '../tray-menu.ts';
import { getTrayIconPath } from './icons.ts';

/** Creates the tray icon, and returns a function that renders a model to it. */
export function createTrayRenderer(onAction: (action: TrayAction) => void): (model: TrayModel) => void {
  const tray = new Tray(getTrayIconPath('starting'));
  let renderedModel: string | undefined;
  // On macOS a click only opens the menu.
  if (process.platform !== 'darwin') tray.on('click', () => onAction({ type: 'open' }));
  return (model) => {
    // Setting a menu closes an open one on some desktops.
    if (JSON.stringify(model) === renderedModel) return;
    renderedModel = JSON.stringify(model);
    const template = buildMenuTemplate(model, (action) => {
      renderedModel = undefined;
      onAction(action);
    });
    tray.setImage(getTrayIconPath(model.icon));
    tray.setToolTip(model.tooltip);
    tray.setContextMenu(Menu.buildFromTemplate(template));
  };
}
