// The demo's characters, as skinned models.
import type { GroomOptions } from '../../scene/index.js';
import { DEFAULT_MATERIAL, type Model, NO_PARENT, type Vector3 } from '../../scene/index.js';
import { runnerClips } from './motion.js';
import { type Binding, ball, linear, type Ring, Shape } from './shape.js';
import { indexOfJoint, type Joint, restOf, skeletonNodes, skeletonSkin } from './skeleton.js';

type Colors = Record<'skin' | 'hair' | 'shirt' | 'shorts' | 'scarf', Vector3>;

export interface Runner {
  readonly model: Model;
  /** The hair to grow on each copy, for a runner who wears it loose. */
  readonly hair?: GroomOptions;
}

const HEADS = ['loose', 'cap', 'bun'] as const;
const SKINS = [0xf6c9a4, 0x8d5a3b, 0xe2a577, 0x5f3d2b, 0xfbd9bd].map(linear);
const HAIRS = [0xd9662b, 0x16141a, 0x5a3622, 0xf0c35a].map(linear);
/** Shirt, shorts and scarf. */
const OUTFITS = [
  [0xff5a47, 0x232b4a, 0xffe08a],
  [0xffc531, 0x1f4f7a, 0xf0483e],
  [0x12b5a5, 0xf5f1e8, 0xff7a59],
  [0xf7f4ee, 0xe2403a, 0x2f7de1],
  [0x8a5cf0, 0x262338, 0xffd23f],
  [0xff7fb0, 0x3b2a63, 0xffffff],
  [0x8fd14f, 0x20403c, 0xfff3d6],
  [0xff8f2b, 0xf5f1e8, 0x15a9b8],
  [0x283450, 0xffc531, 0xff5a47],
].map((outfit) => outfit.map(linear));
const SHOE = linear(0xfafafa);
const EYE = linear(0x14121a);

/** Binds along one axis to a chain of joints, with a soft crease of `blend` metres each side of a joint. */
function along(axis: 1 | 2, blend: number, ...chain: Joint[]): (position: Vector3) => Binding {
  return (position) => {
    let binding: Binding = [indexOfJoint(chain[0]), 0, 0];
    for (let link = 1; link < chain.length; link++) {
      const [from, to] = [restOf(chain[link - 1])[axis], restOf(chain[link])[axis]];
      const past = (position[axis] - to) * Math.sign(to - from);
      const share = Math.min(0.5 + past / (2 * blend), 1);
      if (share > 0) binding = [indexOfJoint(chain[link - 1]), indexOfJoint(chain[link]), share];
    }
    return binding;
  };
}

const rigid = (joint: Joint) => along(1, 0, joint);

function addTrunk(shape: Shape, { shirt, shorts, scarf }: Colors): void {
  const trunk: Ring[] = [
    [0, 0.62, shorts],
    [0.13, 0.65],
    [0.168, 0.73],
    [0.166, 0.78, shirt],
    [0.158, 0.87],
    [0.168, 0.95, scarf],
    [0.173, 0.99, shirt],
    [0.172, 1.08],
    [0.12, 1.145],
    [0, 1.16],
  ];
  shape.revolve(trunk, { sides: 10, scale: [1, 1, 0.76], bind: along(1, 0.1, 'hips', 'chest') });

  const collar: Ring[] = [
    [0.1, 1.11, scarf],
    [0.135, 1.155],
    [0.09, 1.2],
  ];
  shape.revolve(collar, { sides: 10, bind: rigid('chest') });
  const tail = [0.03, 0.055, 0.065, 0.072, 0.078, 0.082, 0].map(
    (width, ring): Ring => [width, Math.min(0.11 * ring, 0.57), scarf],
  );
  const bind = along(2, 0.09, 'scarfRoot', 'scarfMiddle', 'scarfTip');
  shape.revolve(tail, { sides: 4, at: [0, 1.15, -0.09], tilt: -Math.PI / 2, scale: [0.45, 1, 0.9], bind });
}

function addHead(shape: Shape, { skin, hair, shirt }: Colors, head: (typeof HEADS)[number]): void {
  const wearsCap = head === 'cap';
  const bind = rigid('head');
  const at: Vector3 = [0, 1.36, 0.01];
  const top = wearsCap ? shirt : hair;
  shape.revolve(ball(skin, 8), { sides: 14, at, scale: [0.205, 0.195, 0.195], bind });
  const crown = ball(top, 4, wearsCap ? 0.12 : -0.25);
  shape.revolve(crown, { sides: 14, at, tilt: wearsCap ? -0.25 : -0.75, scale: [0.22, 0.218, 0.214], bind });
  if (wearsCap)
    shape.revolve(ball(top, 2), { sides: 10, at: [0, 1.445, 0.19], scale: [0.15, 0.022, 0.15], bind });
  if (head === 'bun')
    shape.revolve(ball(top, 4), { sides: 8, at: [0, 1.56, -0.12], scale: [0.085, 0.085, 0.085], bind });
  for (const x of [-0.075, 0.075]) {
    shape.revolve(ball(EYE, 3), { sides: 6, at: [x, 1.355, 0.182], scale: [0.024, 0.038, 0.02], bind });
  }
}

function addLimbs(shape: Shape, { skin, shirt, shorts }: Colors, side: 'left' | 'right'): void {
  const arm: Ring[] = [
    [0, 0.61, skin],
    [0.05, 0.635],
    [0.056, 0.68],
    [0.038, 0.73],
    [0.046, 0.82],
    [0.047, 0.9],
    [0.058, 0.96, shirt],
    [0.066, 1.07],
    [0.044, 1.12],
    [0, 1.135],
  ];
  const shoulder = restOf(`${side}Arm`)[0];
  shape.revolve(arm, {
    sides: 7,
    at: [shoulder, 0, 0],
    bind: along(1, 0.06, `${side}Arm`, `${side}Forearm`),
  });

  const leg: Ring[] = [
    [0.046, 0.08, SHOE],
    [0.048, 0.2, skin],
    [0.06, 0.34],
    [0.06, 0.4],
    [0.066, 0.46],
    [0.083, 0.52, shorts],
    [0.088, 0.7],
    [0, 0.77],
  ];
  const hip = restOf(`${side}Thigh`)[0];
  shape.revolve(leg, { sides: 8, at: [hip, 0, 0], bind: along(1, 0.07, `${side}Thigh`, `${side}Shin`) });
  const foot = rigid(`${side}Foot`);
  shape.revolve(ball(SHOE, 4), { sides: 8, at: [hip, 0.06, 0.04], scale: [0.068, 0.062, 0.13], bind: foot });
}

function looseHair(color: Vector3): GroomOptions {
  const where = ([, y, z]: Vector3) => y > 1.33 && y - 1.1 * z > 1.46;
  return { where, color, strands: 130, length: 0.2, width: 0.04, droop: 0.55, sway: 0.3 };
}

/** One skinned model for each outfit, with the clips Run and Cheer. */
export function createRunners(): Runner[] {
  const clips = runnerClips();
  return OUTFITS.map(([shirt, shorts, scarf], outfit) => {
    const colors = {
      skin: SKINS[outfit % SKINS.length],
      hair: HAIRS[outfit % HAIRS.length],
      shirt,
      shorts,
      scarf,
    };
    const shape = new Shape();
    addTrunk(shape, colors);
    const head = HEADS[outfit % HEADS.length];
    addHead(shape, colors, head);
    addLimbs(shape, colors, 'left');
    addLimbs(shape, colors, 'right');
    const name = `Runner ${outfit + 1}`;
    const model: Model = {
      name,
      nodes: [
        ...skeletonNodes(),
        {
          name,
          parent: NO_PARENT,
          translation: [0, 0, 0],
          rotation: [0, 0, 0, 1],
          scale: [1, 1, 1],
          mesh: 0,
          skin: 0,
        },
      ],
      meshes: [{ name, primitives: [shape.toPrimitive(0)] }],
      materials: [{ ...DEFAULT_MATERIAL, name, metallic: 0, roughness: 0.55 }],
      images: [],
      skins: [skeletonSkin()],
      clips,
      lights: [],
      cameras: [],
      warnings: [],
    };
    return { model, hair: head === 'loose' ? looseHair(colors.hair) : undefined };
  });
}
