// A stand-in for Khronos's Fox with the same amount of work: 24 joints, 21 channels of 83 keys, and 576 triangles.
// Set BENCH_MODEL to measure the real one.
import { Document, NodeIO } from '@gltf-transform/core';

const JOINTS = 24;
const CHANNELS = 21;
const KEYS = 83;
const AROUND = 12;
const [BONE, RADIUS] = [6, 22];

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).flat(Infinity);

/** The corners of a tube's triangles, as [ring, angle]. */
const corners = Array.from({ length: JOINTS * AROUND }, (_, quad) =>
  [0, 1, 2, 2, 1, 3].map((corner) => [
    Math.floor(quad / AROUND) + (corner >> 1),
    (2 * Math.PI * (quad + (corner & 1))) / AROUND,
  ]),
).flat();

export function standInFox() {
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type, values, Values = Float32Array) =>
    document.createAccessor().setType(type).setArray(Values.from(values)).setBuffer(buffer);
  const attribute = (type, make, Values) => accessor(type, corners.flatMap(make), Values);

  const joints = times(JOINTS, (joint) =>
    document.createNode(`joint${joint}`).setTranslation([0, 0, joint && BONE]),
  );
  for (let joint = 1; joint < JOINTS; joint++) joints[joint - 1].addChild(joints[joint]);
  const inverseBinds = times(JOINTS, (joint) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -joint * BONE, 1]);
  const skin = document.createSkin().setInverseBindMatrices(accessor('MAT4', inverseBinds));
  for (const joint of joints) skin.addJoint(joint);

  const primitive = document
    .createPrimitive()
    .setAttribute(
      'POSITION',
      attribute('VEC3', ([ring, angle]) => [RADIUS * Math.cos(angle), RADIUS * Math.sin(angle), ring * BONE]),
    )
    .setAttribute(
      'JOINTS_0',
      attribute('VEC4', ([ring]) => [Math.max(ring - 1, 0), Math.min(ring, JOINTS - 1), 0, 0], Uint16Array),
    )
    .setAttribute(
      'WEIGHTS_0',
      attribute('VEC4', () => [0.5, 0.5, 0, 0]),
    );
  const body = document
    .createNode('body')
    .setMesh(document.createMesh().addPrimitive(primitive))
    .setSkin(skin);
  document.getRoot().setDefaultScene(document.createScene().addChild(joints[0]).addChild(body));

  const animation = document.createAnimation('Wriggle');
  const input = accessor(
    'SCALAR',
    times(KEYS, (key) => key / 24),
  );
  for (let joint = 0; joint < CHANNELS; joint++) {
    const turns = times(KEYS, (key) => {
      const half = 0.04 * Math.sin((2 * Math.PI * key) / (KEYS - 1) + joint / 3);
      return [0, Math.sin(half), 0, Math.cos(half)];
    });
    const sampler = document.createAnimationSampler().setInput(input).setOutput(accessor('VEC4', turns));
    const channel = document.createAnimationChannel().setSampler(sampler).setTargetNode(joints[joint]);
    animation.addSampler(sampler).addChannel(channel.setTargetPath('rotation'));
  }
  return new NodeIO().writeBinary(document);
}
