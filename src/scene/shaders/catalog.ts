// The shaders that the build compiles to SPIR-V. Any other is compiled when it is first needed.

import { particlesWgsl } from '../built-in/particles/shaders.js';
import { surfaceShaders } from '../components/surface-shaders.js';
import type { DefinedMaterial } from '../materials/define.js';
import { makeProgram } from '../materials/make-program.js';
import { BASE_MAPS, type MapName } from '../materials/maps.js';
import { standardMaterial } from '../materials/standard.js';
import type { ToneMapping } from '../picture-api.js';
import { skinningWgsl } from '../skeletal/shaders.js';
import { contactShaders } from './contact.js';
import { hardFloorShaders, softFloorWgsl } from './floor.js';
import { LightFeature } from './lights.js';
import { DEFORMS, fragmentWgsl, vertexWgsl } from './mesh.js';
import { gatherWgsl, scatterWgsl } from './rows.js';
import { BACKGROUNDS, backdropWgsl, outputWgsl } from './screen.js';
import { TONE_MAPPINGS } from './tone-mapping.js';

const [base, factors, normal, occlusion, emissive] = BASE_MAPS;

/** The sets of maps that most materials have. Those before `LIT_BY_LAMPS` are also compiled for `COMMON_LIGHTING`, and for an image. */
const COMMON_MAPS: readonly (readonly MapName[])[] = [
  [],
  [base],
  [base, factors, normal],
  BASE_MAPS,
  [base, normal],
  [base, factors],
  [base, emissive],
  [base, factors, normal, occlusion],
  [base, factors, normal, emissive],
];
const LIT_BY_LAMPS = 4;
const { others, cascades, unshadowedSun } = LightFeature;
const COMMON_LIGHTING = [others, cascades, unshadowedSun, others | unshadowedSun];

/** The lobes that products most often have, by the parameters that turn them on. */
const COMMON_LOBES = [
  ['specularStrength'],
  ['specularStrength', 'ior'],
  ['ior'],
  ['clearcoat'],
  ['clearcoat', 'specularStrength', 'ior'],
  ['sheenColor'],
  ['transmission'],
  ['transmission', 'ior'],
  ['transmission', 'ior', 'specularStrength'],
  ['transmission', 'thickness'],
  ['transmission', 'thickness', 'ior'],
];

const EVERY_SET_OF_MAPS = BASE_MAPS.reduce<MapName[][]>(
  (sets, map) => sets.flatMap((set) => [set, [...set, map]]),
  [[]],
);

const programWith = (present: readonly string[]) =>
  makeProgram(standardMaterial as unknown as DefinedMaterial, present);

/** Only what an unmasked mesh that keeps its shape needs under the default light. */
function* plainShaders(present: readonly string[]): Generator<string | undefined> {
  const program = programWith(present);
  for (const shading of ['depth', 'lit'] as const) {
    const variant = { shading, isMasked: false, deform: 'none', lighting: 0, hasImage: false } as const;
    yield vertexWgsl(program, variant);
    yield fragmentWgsl(program, variant);
  }
}

function* meshShaders(maps: readonly MapName[], mayHaveLights: boolean): Generator<string | undefined> {
  const program = programWith(maps);
  for (const shading of ['depth', 'encoded', 'unlit', 'lit'] as const) {
    if (shading === 'unlit' && maps.length > 1) continue;
    for (const isMasked of [false, true]) {
      const variant = { shading, isMasked, deform: 'none', lighting: 0, hasImage: false } as const;
      for (const deform of DEFORMS) yield vertexWgsl(program, { ...variant, deform });
      yield fragmentWgsl(program, variant);
      for (const lighting of mayHaveLights ? COMMON_LIGHTING : [])
        yield fragmentWgsl(program, { ...variant, lighting });
      // An image often replaces the sun.
      for (const lighting of mayHaveLights ? [0, unshadowedSun] : [])
        yield fragmentWgsl(program, { ...variant, lighting, hasImage: true });
    }
  }
}

export function listShaders(): string[] {
  const meshes = COMMON_MAPS.flatMap((maps, index) => [...meshShaders(maps, index < LIT_BY_LAMPS)]);
  const underLobes = [...COMMON_MAPS, [normal], [base, normal, occlusion]];
  const withLobes = COMMON_LOBES.flatMap((lobes) => underLobes.map((maps) => [...maps, ...lobes]));
  const plain = [...EVERY_SET_OF_MAPS, ...withLobes].flatMap((present) => [...plainShaders(present)]);
  const others = [
    scatterWgsl,
    gatherWgsl,
    ...Object.values(hardFloorShaders),
    softFloorWgsl,
    ...Object.values(contactShaders),
    skinningWgsl,
    particlesWgsl,
    ...Object.values(surfaceShaders),
    ...[undefined, ...(Object.keys(TONE_MAPPINGS) as ToneMapping[])].map((curve) =>
      outputWgsl(curve, 'colors', 1),
    ),
    ...(Object.keys(TONE_MAPPINGS) as ToneMapping[]).map((curve) => outputWgsl(curve, 'colors', 4)),
    outputWgsl('neutral', 'image', 4),
    ...BACKGROUNDS.map((background) => backdropWgsl(background, false)),
  ];
  return [...new Set([...meshes, ...plain, ...others])].filter((wgsl) => wgsl !== undefined);
}
