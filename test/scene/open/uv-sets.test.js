import { t } from 'renderpipe';
import { defineMaterial } from 'renderpipe/scene';
import { expect, test } from 'vitest';
import { card, channel, clip, corners, map, model, rectangle } from '../models.js';
import { FORMS, skinIn } from '../skin-forms.js';
import { onEachBackend } from './stage.js';

const SETS = [0, 1, 2, 3, 4, 5, 6, 7];
const valueOfSet = (set) => [set + 1, set + 11];
const uvsUpTo = (count) => SETS.slice(0, count).map((set) => corners(valueOfSet(set)));
const isNear = (name, [u, v]) => `distance(${name}, vec2f(${u}, ${v})) < 1e-3`;

/** Green where the sets have these values, and red elsewhere. */
function expecting(scene, values, { also = [], ...rest } = {}) {
  const checks = [...Object.entries(values).map(([set, value]) => isNear(`in.uv${set}`, value)), ...also];
  const surface = `surface.baseColor = select(vec3f(1, 0, 0), vec3f(0, 1, 0), ${checks.map((check) => `(${check})`).join(' && ')});`;
  return scene.addMaterial(defineMaterial({ name: 'Expecting', surface, ...rest }));
}

function place(scene, added, material, x = 0) {
  added.setMaterial(material);
  return scene.add(added, { position: [x, 0, 0] });
}

const square = (scene, count) => scene.addModel(card([0, 0, 1, 1], {}, { uvs: uvsUpTo(count) }));

onEachBackend((stage) => {
  test('a material reads eight UV sets, and zeros for those that a mesh lacks', async () => {
    const scene = stage.open(3, 1);
    const [all, three] = [8, 3].map((count) =>
      expecting(
        scene,
        SETS.map((set) => (set < count ? valueOfSet(set) : [0, 0])),
      ),
    );
    place(scene, square(scene, 8), all);
    place(scene, square(scene, 3), three, 1);
    place(scene, square(scene, 3), all, 2);
    expect(await stage.letters()).toBe('GGR');
  });

  test('a vertex body reads and changes a set, and a varying of the same name hides one', async () => {
    const scene = stage.open(1, 1);
    const material = expecting(
      scene,
      { 2: [5, 6], 4: valueOfSet(4), 5: valueOfSet(7) },
      {
        varyings: { uv2: t.vec2 },
        displacement: 0,
        vertex: 'vertex.uv5 = vertex.uv7; vertex.uv2 = vec2f(5, 6);',
      },
    );
    place(scene, square(scene, 8), material);
    expect(await stage.letters()).toBe('G');
  });

  test('all sets fit beside six varyings and all else that a fragment can read', async () => {
    const scene = stage.open(1, 1);
    const material = expecting(scene, SETS.map(valueOfSet), {
      parameters: { own: t.f32 },
      varyings: { a: t.vec4, b: t.vec4, c: t.vec3, d: t.f32, e: t.i32, f: t.vec2 },
      displacement: 0,
      vertex:
        'vertex.a = vec4f(1, 2, 3, 4); vertex.b.w = 5; vertex.c.y = 6; vertex.d = 7; vertex.e = -8; vertex.f.x = 9;',
      also: [
        'distance(in.a + in.b, vec4f(1, 2, 3, 9)) + distance(in.c, vec3f(0, 6, 0)) + abs(in.d - 7) < 1e-3',
        isNear('in.f', [9, 0]),
        isNear('in.meshPosition.xy + in.position.xy', [1, 1]),
        'in.e == -8 && in.normal.z > 0.99 && in.tangent.w == 0 && in.tint.g == 1 && parameters.own == 3',
      ],
    });
    material.setFor(place(scene, square(scene, 8), material), { own: 3 });
    expect(await stage.letters()).toBe('G');
  });

  test.each(FORMS)('skinned and morphed meshes keep their sets, with skinning %s', async (form) => {
    skinIn(stage.runtime, form);
    const scene = stage.open(2, 1);
    const skinned = rectangle([0, 0, 1, 1], { uvs: uvsUpTo(7), influences: corners([[0, 1]]) });
    const offsets = (u, v) => Float32Array.from(corners([u, v]).flat());
    const targets = [
      { uv3: offsets(8, 8) },
      { uv3: offsets(2, 0), uv6: offsets(0, 4), vertices: Uint32Array.of(0, 1, 2, 3) },
    ];
    const add = (primitive, node, x, values) => {
      const made = model({
        meshes: [[primitive]],
        nodes: [{}, { mesh: 0, skin: 0, ...node }],
        skins: [{ joints: [0] }],
        clips: [clip('', channel(0, 'scale', [0], [1, 1, 1]))],
      });
      place(scene, scene.addModel(made), expecting(scene, values), x).play(0);
    };
    add(skinned, {}, 0, { 3: valueOfSet(3), 6: valueOfSet(6) });
    add({ ...skinned, targets }, { weights: [0, 0.5] }, 1, { 2: valueOfSet(2), 3: [5, 14], 6: [7, 19] });
    expect(await stage.letters()).toBe('GG');
  });

  test('a mesh from arrays takes a list of sets, and an update replaces them all', async () => {
    const scene = stage.open(1, 1);
    const flat = (count) => uvsUpTo(count).map((set) => set.flat());
    const { positions, indices } = rectangle([0, 0, 1, 1]);
    const material = expecting(scene, { 1: valueOfSet(1), 4: valueOfSet(4) });
    const mesh = scene.addMesh({ positions, indices, uvs: flat(5), colors: Array(12).fill(1), material });
    scene.add(mesh);
    expect(await stage.letters()).toBe('G');
    mesh.update({ uvs: flat(4) });
    expect(await stage.letters()).toBe('R');
    expect(() => mesh.update({ uvs: [...flat(8), ...flat(1)] })).toThrow(/RP_BAD_ARGUMENT.*9 sets of uvs/);
    expect(() => mesh.update({ uvs: [...flat(2), [0, 0]] })).toThrow('2 numbers in its uvs[2]');
  });

  test("a model built with a ninth set is refused by its material's name", () => {
    const made = card(
      [0, 0, 1, 1],
      { name: 'Paint', emissiveMap: map(0, { uvSet: 8 }) },
      { images: [{ width: 1, height: 1, pixels: new Uint8Array(4) }] },
    );
    expect(() => stage.open(1, 1).addModel(made)).toThrow(/^RP_MODEL_TOO_LARGE.*"Paint".*UV set 8/);
  });
});
