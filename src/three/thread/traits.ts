import { Color } from 'three';
import { RENDERER_SETTINGS, type Reflected, type Traits } from '../protocol.js';
import type { RendererHooks } from './hooks.js';

const isPrimitive = (value: unknown): boolean => !(value instanceof Object);

export function traitsOf(renderer: Reflected, hooks: RendererHooks): Traits {
  const isWebGl = renderer.isWebGLRenderer === true;
  const abilities = isWebGl ? renderer.capabilities : renderer;
  const limits = Object.entries(renderer.capabilities ?? {}).filter(([, value]) => isPrimitive(value));
  const { enabled, type, autoUpdate = true } = renderer.shadowMap;
  const { r, g, b } = renderer.getClearColor(new Color());
  const known = RENDERER_SETTINGS.filter((name) => renderer[name] !== undefined);
  return {
    isWebGl,
    coordinateSystem: renderer.coordinateSystem,
    reversedDepth: abilities.reversedDepthBuffer === true,
    maxAnisotropy: abilities.getMaxAnisotropy(),
    capabilities: Object.fromEntries(limits) as Traits['capabilities'],
    features: [...(renderer.backend?.device?.features ?? [])],
    otherSettings: isWebGl ? [] : Object.keys(renderer).filter((name) => !/^(_|is[A-Z])/.test(name)),
    clearColor: [r, g, b, renderer.getClearAlpha()],
    shadowMap: { enabled, type, autoUpdate },
    settings: Object.fromEntries(known.map((name) => [name, renderer[name]])),
    materialHooks: Object.keys(hooks.materials ?? {}),
    objectHooks: Object.keys(hooks.objects ?? {}),
  };
}
