// Starts the Chromium on PATH, headless and with no GPU.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const DISABLED_FEATURES = [
  // Each page has a window of its own, which would start a process to draw its address bar's menus, and a spare one.
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  'SpareRendererForSitePerProcess',
  // Chromium reads only the last such list, so the rest repeats Playwright's. These would disturb a test:
  'AvoidCorsURLLoaderRestartOnRedirect',
  'AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose',
  'HttpsFirstBalancedModeAutoEnable',
  'HttpsUpgrades',
  'LensOverlay',
  'PaintHolding',
  'SuppressFullscreenFromUnfocusedView',
  'TcpPortRandomizationWin',
  'ThirdPartyStoragePartitioning',
  // And these would reach the network:
  'AimEnabled',
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'PreconnectToSearch',
];

const ENABLED_FEATURES = [
  'Vulkan',
  // From Playwright's list, which ours replaces. It spares a request to an account server.
  'SkipListAccountsWithoutGaiaCookies',
];

/** Without it, a machine that has no GPU has no adapter. */
const SOFTWARE_WEBGPU = '--enable-unsafe-webgpu';

const FLAGS = [
  `--enable-features=${ENABLED_FEATURES}`,
  `--disable-features=${DISABLED_FEATURES}`,
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
  // SwiftShader would compile shaders just to paint the page around the canvas.
  '--disable-gpu-rasterization',
  // No traffic of the browser's own.
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/** Start one for a whole test file, and close it afterwards. */
export function launchBrowser({ hasAdapter = true, ...options } = {}) {
  const executablePath = process.env.PATH.split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)))
    .find(existsSync);
  if (!executablePath) throw new Error('chromium is not on PATH. Run "node scripts/setup.js --tests".');
  return chromium.launch({
    executablePath,
    args: [...FLAGS, hasAdapter ? SOFTWARE_WEBGPU : '--disable-gpu'],
    ...options,
  });
}
