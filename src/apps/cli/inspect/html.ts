// The page that `inspect --html` writes, which needs no other file. Its script and style are those of page/, bundled at
// build time. Whatever came from the trace travels as JSON, and is shown only as text.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { PageData } from './page/data.js';

const readBundled = (name: string) => readFileSync(new URL(`./bundle/${name}`, import.meta.url), 'utf8');

export function htmlOf(data: PageData): string {
  // With no "<", no name can end the element that the JSON is in.
  const json = JSON.stringify(data).replaceAll('<', '\\u003c');
  const script = readBundled('main.js');
  const hash = createHash('sha256').update(script).digest('base64');
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
<title>renderpipe inspect</title>
<style>${readBundled('style.css')}</style>
<h1 id="title"></h1>
<p id="overview"></p>
<section id="findings"></section>
<section>
  <h2>Timeline</h2>
  <canvas id="frames" role="img" aria-label="The length of each frame"></canvas>
  <svg id="timeline" tabindex="0" role="img" aria-label="What each thread ran"></svg>
  <div id="legend"></div>
  <p class="hint">Click a frame to go to it. Drag or use ← → to move, scroll or use + − to zoom, and double-click to see it all.
  <span id="note"></span></p>
</section>
<div id="tables"></div>
<script id="data" type="application/json">${json}</script>
<script type="module">${script}</script>
</html>
`;
}
