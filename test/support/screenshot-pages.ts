// HTML pages for the screenshot tests.

export const ERROR_LINE =
  "TypeError: Cannot read properties of undefined (reading 'total') at src/cart/checkout.ts:107:19";

const TERMINAL_LINES = [
  '$ npm test',
  '',
  '> shop@2.4.1 test',
  '> vitest run',
  '',
  'PASS test/catalogue.test.ts (14 tests) 212ms',
  'PASS test/session.test.ts (9 tests) 87ms',
  'FAIL test/checkout.test.ts > applies a coupon',
  `<span style="color:#f66">${ERROR_LINE}</span>`,
  '',
  'Tests: 1 failed, 23 passed, 24 total',
  'Duration: 1.38s',
];

export const renderTerminalPage = ({
  lines = TERMINAL_LINES,
  font = '16px/1.4 monospace',
  colors = 'background:#1e1e1e;color:#ddd',
} = {}) => `<body style="margin:14px;${colors}"><pre style="font:${font}">${lines.join('\n')}</pre>`;

const renderProductCard = (name, hue) => `
  <div style="flex:1;border:1px solid #ccc;border-radius:8px;padding:16px">
    <div style="height:180px;background:linear-gradient(hsl(${hue} 70% 70%),hsl(${hue} 60% 35%))"></div>
    <h3>${name}</h3><p>Made to order from oak, and delivered within three weeks.</p>
    <button style="font:inherit;padding:8px 16px">Add to basket</button>
  </div>`;

export const SHOP_PAGE = `
  <body style="margin:0;font:16px/1.5 sans-serif">
    <nav style="background:#234;color:white;padding:18px 40px;word-spacing:24px">Joinery Tables Chairs Contact</nav>
    <main style="padding:10px 40px"><h1>Furniture for small rooms</h1><p>Free returns for thirty days.</p>
      <div style="display:flex;gap:24px">${renderProductCard('Desk', 20)}${renderProductCard('Stool', 140)}${renderProductCard('Shelf', 220)}</div></main>
    <footer style="position:fixed;bottom:0;padding:14px 40px">Registered in England</footer>`;

const WEEKLY_ORDER_COUNTS = [120, 180, 150, 310, 420, 380, 520, 470];
const MARK_RENDERERS = {
  bars: (value, x) => `<rect x="${x - 40}" y="${640 - value}" width="80" height="${value}" fill="#47a"/>`,
  dots: (value, x) => `<circle cx="${x}" cy="${640 - value}" r="5" fill="#47a"/>`,
  line: (value, x, previousValue) =>
    `<path d="M${x - 140} ${640 - previousValue}L${x} ${640 - value}" stroke="#fc9" fill="none"/>`,
};

/** OCR recognizes every label of this chart, so only its graphics distinguish it from a page of text. */
export const renderChartPage = (kind, font = 'sans-serif') => `
  <body style="margin:0"><svg viewBox="0 0 1280 720" font-family="${font}" font-size="16" text-anchor="middle">
    <text x="640" y="40">Orders per week, in all regions, since the start of the year</text>
    ${[0, 100, 200, 300, 400, 500].map((value) => `<text x="60" y="${645 - value}">${value}</text>`).join('')}
    ${WEEKLY_ORDER_COUNTS.map((value, week) => {
      const x = 170 + 140 * week;
      return `${MARK_RENDERERS[kind](value, x, WEEKLY_ORDER_COUNTS[week - 1] ?? value)}<text x="${x}" y="670">Week ${week + 1}</text>`;
    }).join('')}
  </svg>`;
