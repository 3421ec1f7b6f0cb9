// A crust that breathes, with glowing cracks. Lights, shadows and instancing come from the scene.
import { t } from 'renderpipe';
import { defineMaterial } from 'renderpipe/scene';

export const ember = defineMaterial({
  name: 'Ember',
  parameters: { glow: t.vec3, swell: t.f32, seed: t.f32 },
  defaults: { glow: [6, 1.2, 0.15], swell: 0.06 },
  varyings: { heat: t.f32 },
  wgsl: /* wgsl */ `
    fn ripples(start: vec3f) -> f32 {
      var p = start * 4.5 + parameters.seed;
      for (var i = 1.0; i < 4.0; i += 1.0) { p += sin(p.yzx * i + view.time * 0.4) / i; }
      return (sin(p.x) + sin(p.y) + sin(p.z)) / 3.0;
    }`,
  vertex: /* wgsl */ `
    vertex.heat = 0.5 + 0.5 * sin(view.time * 2.0 + vertex.meshPosition.y * 4.0 + parameters.seed);
    vertex.position += vertex.normal * vertex.heat * parameters.swell;`,
  displacement: ({ swell }) => Math.abs(swell),
  surface: /* wgsl */ `
    let crack = 1.0 - smoothstep(0.0, 0.03 + 0.05 * in.heat, abs(ripples(in.meshPosition)));
    surface.baseColor = vec3f(0.03) * (1.0 - crack);
    surface.roughness = 0.35;
    surface.emissive = parameters.glow * crack * (0.3 + in.heat);`,
});
