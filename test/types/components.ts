// A component's options, members, row and arguments are all inferred from its definition.
import { t } from 'renderpipe';
import { type Component, componentMesh, createScene, defineComponent, posedSurface } from 'renderpipe/scene';

const fur = defineComponent({
  name: 'Fur',
  options: { on: 'instance', length: t.f32, color: t.vec3, material: 'material' },
  defaults: { color: [1, 1, 1] },
  fields: { age: t.f64 },
  create(host, { on, length, color, material }) {
    const roots = host.cpuSurface(on, 10);
    const mesh = host.addMesh({ vertexCount: 3, margin: length, tint: color, material });
    host.update({ mesh, roots, seconds: 1 });
    // @ts-expect-error An argument is missing.
    host.update({ mesh, roots });
    // @ts-expect-error A proxy cannot read this kind of surface.
    host.update({ mesh, roots: host.gpuSurface(on, 10), seconds: 1 });
    return { comb: (strokes: number) => strokes * length };
  },
  update: {
    args: { mesh: componentMesh, roots: posedSurface, seconds: t.f64 },
    run(row, { roots, seconds }) {
      roots.read((triangles) => {
        row.age += seconds * triangles[0];
      });
      // @ts-expect-error There is no such field.
      row.size = 1;
    },
  },
});

const sign = defineComponent({ name: 'Sign', create: (_, { text }: { text: string }) => void text });
const plain = defineComponent({ name: 'Plain', create() {} });

const scene = createScene();
const on = scene.add(scene.addMesh({ positions: [] }));
const added = scene.addComponent(fur, { on, length: 1 });
export const combed: number = added.comb(2);
export const all: Component[] = [added, scene.addComponent(sign, { text: 'Inn' }), scene.addComponent(plain)];

// @ts-expect-error The length has no default.
scene.addComponent(fur, { on });
// @ts-expect-error There is no such option.
scene.addComponent(fur, { on, length: 1, colour: [1, 1, 1] });
// @ts-expect-error The text is a string.
scene.addComponent(sign, { text: 1 });
// @ts-expect-error It needs options.
scene.addComponent(sign);
