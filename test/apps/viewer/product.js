import { BLUE, colored, GREEN, paint, RED } from './page.js';

export const AWKWARD = `it's $(blue) "&" <b>`;

/** A red sheet that has two clips, three variants, and a camera each of two kinds. */
export const product = () =>
  colored(RED)
    .clip('Still', 'scale', [0, 1], 'VEC3', [1, 1, 1, 1, 1, 1])
    .clip('Slide', 'translation', [0, 2], 'VEC3', [-4, 0, 0, 4, 0, 0])
    .edit((json, fixture) => {
      const mappings = [GREEN, BLUE, GREEN].map((color, variant) => ({
        material: fixture.add('materials', paint(color)),
        variants: [variant],
      }));
      fixture.primitive.extensions = { KHR_materials_variants: { mappings } };
      const variants = ['Moss', AWKWARD, 'all'].map((name) => ({ name }));
      Object.assign(json, {
        extensionsUsed: ['KHR_materials_variants'],
        extensions: { KHR_materials_variants: { variants } },
        cameras: [
          { name: 'Far', type: 'perspective', perspective: { yfov: 0.8, znear: 0.1 } },
          { type: 'orthographic', orthographic: { xmag: 8, ymag: 8, znear: 0.1, zfar: 100 } },
        ],
      });
      for (const camera of [0, 1])
        json.scenes[0].nodes.push(fixture.add('nodes', { camera, translation: [0, 1, 30] }));
    });
