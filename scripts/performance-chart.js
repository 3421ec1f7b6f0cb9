// Draws the chart of docs/reference/performance.md from that page's own tables, so that each figure is written down once.
const RESULT_ROW = /^\| `([a-z-]+)` \|(?:[^|]*\|){3} \**([\d.]+)\** \|[^|]*\| ?([\d.]*) ?\|$/gm;
const TICKS = [0.5, 1, 2, 5, 10, 20, 50, 100, 200];
const [WIDTH, LEFT, TOP, ROW, PIXELS_A_DECADE] = [760, 200, 56, 21, 185];
const Colour = { met: '#2f7ab8', missed: '#d9822b', ink: '#222', grid: '#ddd' };

const xOf = (ratio) => Math.round(LEFT + PIXELS_A_DECADE * Math.log10(ratio / 0.4));
const label = (x, y, text, anchor = 'start') =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}" fill="${Colour.ink}">${text}</text>`;
const box = (x, y, width, height, fill) =>
  `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="${fill}"/>`;

function bar([, name, ratio, target], row) {
  const y = TOP + row * ROW;
  const [from, to] = [xOf(Math.min(ratio, 1)), xOf(Math.max(ratio, 1))];
  const isMissed = Number(ratio) < Number(target);
  return [
    label(LEFT - 8, y + 12, name, 'end'),
    box(from, y + 2, Math.max(to - from, 1), 13, isMissed ? Colour.missed : Colour.met),
    target && box(xOf(target) - 1, y, 2, 17, Colour.ink),
    label(Math.max(to, xOf(target || 1)) + 7, y + 12, `${ratio}x`),
  ].join('');
}

export function performanceChart(page) {
  const results = [...page.matchAll(RESULT_ROW)];
  const bottom = TOP + results.length * ROW;
  const tick = (ratio) =>
    box(xOf(ratio), TOP - 4, 1, bottom - TOP + 4, ratio === 1 ? '#888' : Colour.grid) +
    label(xOf(ratio), bottom + 16, `${ratio}x`, 'middle');
  return `${[
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 28}" width="${WIDTH}" font-family="sans-serif" font-size="12">`,
    '<title>renderpipe against its peers</title>',
    box(0, 0, WIDTH, bottom + 28, '#fff'),
    label(LEFT, 20, 'renderpipe against each peer: right of 1x is faster'),
    box(LEFT, 29, 2, 15, Colour.ink) + label(LEFT + 8, 41, 'target'),
    box(LEFT + 70, 31, 16, 11, Colour.missed) + label(LEFT + 92, 41, 'misses its target'),
    ...TICKS.map(tick),
    ...results.map(bar),
    '</svg>',
  ].join('\n')}\n`;
}
