// Generates calls that change how an instance of a generated model is posed. Each is a method's name and its arguments.
import { randomPlay } from './random-models.js';

/** Leaves out about half of the options. */
const some = ({ pick }, options) =>
  Object.fromEntries(Object.entries(options).filter(() => pick(true, false)));

export function randomClipCall(random, { nodes }) {
  const { integer, list, number, pick, time } = random;
  const [clip, options] = randomPlay(random);
  const [layer, fade] = [pick(0, 0, 1, 5), pick(0, 0.5, 2)];
  const someNodes = () => list(integer(0, 2), () => integer(0, nodes.length - 1));
  const layerOptions = some(random, {
    weight: pick(0, 1, number(0, 1), number(0, 1)),
    mask: pick(null, someNodes(), { exclude: someNodes() }, { include: someNodes(), exclude: someNodes() }),
    additive: pick(true, true, false),
    reference: pick('start', 'rest', { clip: integer(0, 1), time: time(0, 2) }),
  });
  const play = ['play', clip, { ...options, layer, fade }];
  const blend = [
    'blend',
    integer(0, 1),
    { ...some(random, options), layer, fade, weight: pick(0, 1, number(0, 2)) },
  ];
  return pick(
    play,
    play,
    blend,
    blend,
    ['setClipLayer', layer, { ...layerOptions, fade }],
    ['seek', time(0, 2), { layer }],
  );
}

export function randomNodeCall(random, { nodes }) {
  const { integer, list, number, pick, vector } = random;
  const node = integer(0, nodes.length - 1);
  const orNull = (value) => pick(value, value, value, null);
  const options = some(random, {
    position: orNull(vector(1)),
    rotation: orNull(vector(3, 4)),
    scale: orNull(list(3, () => number(0.5, 1.5) * pick(1, 1, -1))),
    additive: true,
  });
  const morphs = some(
    random,
    list(nodes[node].weights?.length ?? 0, () => orNull(number(-1, 1))),
  );
  return pick(...Array(6).fill(['setNode', node, { ...options, morphs }]), [
    'resetNode',
    pick(node, undefined),
  ]);
}
