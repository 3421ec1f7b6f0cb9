// What is drawn over the picture: the score, a message, the keys and the minimap.
import { createOverlay } from 'renderpipe/overlay';
import { RINGS } from './look.js';
import { Shapes } from './shapes.js';

/** The minimap's view draws only this layer, which has a few flat shapes and none of the crowd. */
export const MAP_LAYER = 1;

const GOLD = [1, 0.78, 0.4];
const CREAM = [1, 0.95, 0.88];
const PANEL = [0.06, 0.04, 0.13, 0.85];
const FROZEN = [0.2, 0.62, 0.4];
const KEYS = { 'W A S D': 'Walk', Shift: 'Run', Click: 'Light a lantern', P: 'Freeze time' };

function addMap(scene) {
  const plan = new Shapes().lathe(48, [50, 0, 0, 0], 0x2e2448).lathe(4, [7, 0.2, 0, 0.2], 0xd8583a);
  for (const radius of RINGS) plan.lathe(48, [radius + 0.5, 0.1, radius - 0.5, 0.1], 0x94603c);
  scene.add(plan.addTo(scene), { layers: [MAP_LAYER] });
  return scene.addView({
    layers: [MAP_LAYER],
    camera: { eye: [0, 50, 0], target: [0, 0, 0], halfHeight: 54 },
    view: 'base-color',
    background: PANEL.slice(0, 3),
    fog: null,
    shadows: false,
  });
}

/** Returns a function that draws it for a frame. */
export async function createHud(scene) {
  const overlay = await createOverlay(scene);
  const map = addMap(scene);

  return (game, width, height) => {
    // Lengths are for a picture 720 pixels high.
    const unit = Math.max(height / 720, 0.4);
    const margin = 20 * unit;
    const edge = { width: 1.5 * unit, color: [...GOLD, 0.55] };
    const side = Math.round(168 * unit);
    map.set({ width: side, height: side });

    function drawScore(pen) {
      pen.rect({
        x: margin,
        y: margin,
        width: 228 * unit,
        height: 92 * unit,
        radius: 14 * unit,
        color: PANEL,
        border: edge,
      });
      const y = margin + 45 * unit;
      const base = { y, verticalAlign: 'baseline' };
      pen.text('Lanterns lit', { ...base, x: margin + 18 * unit, size: 18 * unit, color: CREAM });
      pen.text(`${game.score}/${game.goal}`, {
        ...base,
        x: margin + 210 * unit,
        size: 32 * unit,
        color: GOLD,
        align: 'right',
      });
      for (let index = 0; index < game.goal; index++) {
        const x = margin + (18 + index * 19.8) * unit;
        const color = index < game.score ? [1, 0.6, 0.2] : [1, 1, 1, 0.16];
        pen.rect({ x, y: y + 14 * unit, width: 14 * unit, height: 18 * unit, radius: 6 * unit, color });
      }
    }

    function drawMap(pen) {
      const place = {
        x: Math.round(width - margin - side),
        y: Math.round(margin),
        width: side,
        height: side,
        radius: side,
      };
      pen.image(map.texture, place);
      pen.rect({ ...place, color: [0, 0, 0, 0], border: edge });
    }

    function drawBanner(pen, text, color, opacity) {
      const y = margin + 21 * unit;
      const style = { size: 20 * unit, color: CREAM, align: 'center', verticalAlign: 'middle', opacity };
      const across = overlay.measure(text, style).width + 44 * unit;
      pen.rect({
        x: (width - across) / 2,
        y: y - 21 * unit,
        width: across,
        height: 42 * unit,
        radius: 21 * unit,
        color,
        opacity,
      });
      pen.text(text, { ...style, x: width / 2, y });
    }

    function drawKeys(pen) {
      const top = height - margin - 100 * unit;
      pen.rect({ x: margin, y: top, width: 196 * unit, height: 100 * unit, radius: 14 * unit, color: PANEL });
      const style = { y: top + 50 * unit, size: 13 * unit, lineHeight: 1.55, verticalAlign: 'middle' };
      pen.text(Object.keys(KEYS).join('\n'), {
        ...style,
        x: margin + 70 * unit,
        color: GOLD,
        align: 'right',
      });
      pen.text(Object.values(KEYS).join('\n'), { ...style, x: margin + 84 * unit, color: CREAM });
    }

    overlay.draw((pen) => {
      drawScore(pen);
      drawMap(pen);
      const age = game.score === game.goal ? 0 : scene.time - game.message.time;
      if (game.isFrozen) drawBanner(pen, 'Time stands still', FROZEN, 1);
      else if (age < 5) drawBanner(pen, game.message.text, PANEL, Math.min(5 - age, 1));
      drawKeys(pen);
    });
  };
}
