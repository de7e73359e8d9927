// Renders resources/icons. The logo is a block below a horizontal bar.
import { writeFileSync } from 'node:fs';
import { Resvg } from '@resvg/resvg-js';

const ACCENT = '#0d7a68';

// A 16-unit grid aligns every edge with a pixel at the tray icon's size.
const STATES = {
  on: {
    color: ACCENT,
    shape: '<rect x="4" y="4" width="8" height="1" rx=".5"/><rect x="4" y="8" width="8" height="4" rx="1"/>',
  },
  off: { color: '#6b7280', dim: true, shape: '<path d="M5 5h2v6H5zM9 5h2v6H9z"/>' },
  starting: { color: '#5b8f86', dim: true, shape: '<path d="M4 7h2v2H4zM7 7h2v2H7zM10 7h2v2h-2z"/>' },
  degraded: { color: '#c2570c', shape: '<path d="M7 4h2v5H7zM7 10h2v2H7z"/>' },
};

const FRAME =
  '<rect x="1.25" y="1.25" width="13.5" height="13.5" rx="3.2" fill="none" stroke="#000" stroke-width="1.5"/>';
/** macOS tints a template image with the menu bar's foreground color. */
const renderTemplateIcon = ({ shape, dim }) => `<g opacity="${dim ? 0.5 : 1}">${FRAME}${shape}</g>`;
/** Windows and Linux do not tint, so the icon has a background that is visible in light and dark themes. */
const renderTileIcon = ({ shape, color }) =>
  `<rect width="16" height="16" rx="3.6" fill="${color}"/><g fill="#fff">${shape}</g>`;

const APP = `
  <linearGradient id="background" x2="0" y2="1"><stop stop-color="#14967f"/><stop offset="1" stop-color="#0a6355"/></linearGradient>
  <rect width="20" height="20" rx="4.5" fill="url(#background)"/>
  <g fill="#fff"><rect x="4.7" y="4.7" width="10.6" height="1.6" rx=".8"/><rect x="4.7" y="10.5" width="10.6" height="4.8" rx="1.2"/></g>`;

function writeIcon(name, pixels, viewBox, body) {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="${viewBox}">${body}</svg>`;
  const image = new Resvg(svg, { fitTo: { mode: 'width', value: pixels } }).render();
  writeFileSync(`resources/icons/${name}.png`, image.asPng());
}

for (const [name, state] of Object.entries(STATES)) {
  for (const [suffix, pixels] of Object.entries({ '': 16, '@2x': 32 })) {
    writeIcon(`${name}Template${suffix}`, pixels, '0 0 16 16', renderTemplateIcon(state));
    writeIcon(`${name}${suffix}`, pixels, '0 0 16 16', renderTileIcon(state));
  }
}
// The view box includes the margin of Apple's icon grid.
writeIcon('app', 1024, '-2.4 -2.4 24.8 24.8', APP);
