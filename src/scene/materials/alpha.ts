// How each pass treats a mesh's alpha. All the rules lie in one uniform buffer, and a draw picks one by its offset, so
// a material has one bind group however its meshes blend.
import { OPAQUE_ALPHA } from '../game/opacity.js';
import type { AlphaMode } from '../render/proxies.js';

/** The opacity above which a blended surface casts a shadow, and above which it can be picked. */
const SHADOW_CUTOFF = 0.5;
const PICK_CUTOFF = 1 / 512;
/** Stands for the material's `alphaCutoff`. */
const OWN = -1;

/**
 * x is the alpha from which a fragment is opaque, y from which it casts a shadow, and w from which it is picked. A
 * shader without a mask draws opaque fragments with the alpha z, which is 0 when another pass has drawn them.
 */
const RULES: Record<AlphaMode, readonly number[]> = {
  opaque: [0, 0, 1, 0],
  mask: [OWN, OWN, 1, OWN],
  blend: [1, SHADOW_CUTOFF, 1, PICK_CUTOFF],
  mixed: [OPAQUE_ALPHA, SHADOW_CUTOFF, 0, PICK_CUTOFF],
};

/** A multiple of any device's uniform offset alignment. */
const STRIDE = 256;
export const ALPHA_RULE_BYTES = 16;

const MODES = Object.keys(RULES) as AlphaMode[];

export const alphaRuleOffset = (mode: AlphaMode): number => MODES.indexOf(mode) * STRIDE;

export function alphaRules(): Float32Array {
  const rules = new Float32Array((MODES.length * STRIDE) / 4);
  for (const mode of MODES) rules.set(RULES[mode], alphaRuleOffset(mode) / 4);
  return rules;
}
