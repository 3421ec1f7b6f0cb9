// The calls that pose an instance refuse bad arguments at once, and change nothing.
import { createScene } from 'renderpipe/scene';
import { expect, onTestFinished, test } from 'vitest';
import { dancer } from './models.js';
import { refusal } from './refusal.js';
import { useStudio } from './studio.js';

const studio = useStudio('null');

async function arrange() {
  studio.reset();
  const made = dancer();
  const added = studio.addModel({ ...made, meshes: [{ ...made.meshes[0], targetNames: ['Swell'] }] });
  const [one, flat, gone] = [
    studio.scene.add(added),
    studio.scene.add(added, { scale: 0 }),
    studio.scene.add(added),
  ];
  const [group, others, short] = [2, 2, 2].map((count) => studio.scene.addMany(added, { count }));
  gone.remove();
  short.remove([1]);
  // Hanging `group` from `others` closes a cycle only with both of its members.
  others.at(0).setParent(group.at(1));
  others.at(1).setParent(group.at(0));
  const three = studio.scene.addMany(added, { count: 3 });
  await studio.draw();
  return { added, one, flat, gone, group, others, short, three };
}

const MOVE = { position: [1, 2, 3] };

test.each([
  [/layer cannot be -1/, ({ one }) => one.play(0, { layer: -1 })],
  [/layer cannot be 0.5/, ({ one }) => one.seek(0, { layer: 0.5 })],
  [/weight cannot be -1/, ({ one }) => one.blend(0, { weight: -1 })],
  [/weight cannot be 1e\+300/, ({ one }) => one.blend(0, { weight: 1e300 })],
  [/speed cannot be NaN/, ({ one }) => one.blend(0, { speed: Number.NaN })],
  [/"wieght"/, ({ one }) => one.blend(0, { wieght: 1 })],
  [/weight cannot be 2/, ({ one }) => one.setClipLayer(1, { weight: 2 })],
  [/node cannot be "Tail"/, ({ one }) => one.setClipLayer(1, { weight: 0, mask: [0, 'Tail'] })],
  [/mask cannot be "Spine"/, ({ one }) => one.setClipLayer(1, { mask: 'Spine' })],
  [/"except"/, ({ one }) => one.setClipLayer(1, { mask: { except: [0] } })],
  [/reference cannot be "bind"/, ({ one }) => one.setClipLayer(1, { reference: 'bind' })],
  [/node cannot be 3/, ({ one }) => one.setNode(3, MOVE)],
  [/node cannot be null/, ({ one }) => one.resetNode(null)],
  [/rotation/, ({ one }) => one.setNode(0, { ...MOVE, rotation: [0, 0, 0, 0] })],
  [/"Smile".*"Swell"/, ({ one }) => one.setNode(2, { ...MOVE, morphs: { Smile: 1 } })],
  [/1 targets/, ({ one }) => one.setNode(2, { morphs: [1, 1] })],
  [/0 targets/, ({ one }) => one.setNode(0, { morphs: [1] })],
  [/morph weight/, ({ one }) => one.setNode(2, { morphs: ['1'] })],
  [/morphs cannot/, ({ one }) => one.setNode(2, { morphs: new Map([[0, 1]]) })],
  [/own ancestor/, ({ one }) => one.setParent(one)],
  [/not in this scene/, ({ one, gone }) => one.setParent(gone)],
  [/not in this scene/, ({ one }) => one.setParent()],
  [/only with a parent/, ({ one }) => one.setParent(null, { node: 0 })],
  [/node cannot be "Hand"/, ({ one, flat }) => one.setParent(flat, { node: 'Hand' })],
  [/keepWorld/, ({ one, flat }) => one.setParent(flat, { keepWorld: true })],
  [/own ancestor/, ({ group }) => group.setParent(group.at(1))],
  [/own ancestor/, ({ group, others }) => group.setParent(others)],
  [/group of 2/, ({ group, three }) => group.setParent(three)],
  [/parents were removed/, ({ group, short }) => group.setParent(short)],
  [/weights cannot be -1/, ({ group }) => group.blend(0, { weights: [1, -1] })],
  [/weights cannot be 2/, ({ group }) => group.setClipLayer(0, { weights: [1, 2] })],
  [/length of positions/, ({ group }) => group.setNode(0, { positions: [1, 2, 3] })],
  [/morphWeights\[1]/, ({ group }) => group.setNode(2, { morphWeights: [1, Number.NaN] })],
  [/indices/, ({ group }) => group.resetNode(0, [0, 2])],
])(
  '%s',
  async (message, call) => {
    const things = await arrange();
    expect(() => call(things)).toThrow(refusal('RP_BAD_ARGUMENT', message));
    expect(things.added.context.changes.changed.size).toBe(0);
  },
  20_000,
);

test('an unknown clip, a removed instance and a parent in another scene are refused', async () => {
  const { one, gone } = await arrange();
  expect(() => one.blend('Fly')).toThrow(/^RP_UNKNOWN_ANIMATION/);
  expect(() => one.setClipLayer(1, { reference: { clip: 9 } })).toThrow(/^RP_UNKNOWN_ANIMATION/);
  for (const [name, ...args] of [
    ['blend', 0],
    ['setClipLayer', 1, {}],
    ['setNode', 0, {}],
    ['resetNode'],
    ['setParent', one],
    ['worldMatrix'],
  ])
    expect(() => gone[name](...args)).toThrow(/^RP_STALE_HANDLE/);
  const other = createScene();
  onTestFinished(() => other.dispose());
  expect(() => one.setParent(other.add(other.addModel(dancer())))).toThrow(/not in this scene/);
}, 20_000);
