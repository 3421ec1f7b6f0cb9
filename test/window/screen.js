// Reaches the display from outside, through a connection of its own.
import { load } from 'koffi';

const x11 = load('libX11.so.6');
const openDisplay = x11.func('void *XOpenDisplay(const char *name)');
const rootWindow = x11.func('ulong XDefaultRootWindow(void *display)');
const getImage = x11.func(
  'void *XGetImage(void *, ulong, int x, int y, uint, uint, ulong planes, int format)',
);
const getPixel = x11.func('ulong XGetPixel(void *image, int x, int y)');
const destroyImage = x11.func('int XDestroyImage(void *image)');
const Z_PIXMAP = 2;
const ALL_COLORS = 0xffffff;

const display = openDisplay(null);

export function pixelAt(x, y) {
  const image = getImage(display, rootWindow(display), x, y, 1, 1, ALL_COLORS, Z_PIXMAP);
  const pixel = getPixel(image, 0, 0);
  destroyImage(image);
  return [pixel >> 16, (pixel >> 8) & 255, pixel & 255];
}

export function setKeyRepeat(isOn) {
  x11.func(`int XAutoRepeat${isOn ? 'On' : 'Off'}(void *display)`)(display);
  x11.func('int XSync(void *display, int discard)')(display, 0);
}
