// Draws the picture as ink on paper: outlines from its depth, and hatching where it is dark.
import { t } from 'renderpipe';
import { definePass } from 'renderpipe/scene';

export const ink = definePass({
  name: 'Ink',
  at: 'afterToneMapping',
  parameters: { color: t.vec3, spacing: t.f32 },
  defaults: { color: [0.1, 0.1, 0.22], spacing: 6 },
  wgsl: /* wgsl */ `
    // On a plane, 1 / distance changes evenly across the screen. So this is 0 but at an edge or a crease.
    fn bend(uv: vec2f, step: vec2f) -> f32 {
      return abs(distanceAt(uv) * (1.0 / distanceAt(uv - step) + 1.0 / distanceAt(uv + step)) - 2.0);
    }

    fn stroke(across: f32, width: f32) -> f32 {
      return saturate(width + 0.5 - abs(fract(across / parameters.spacing) - 0.5) * parameters.spacing) * saturate(width * 2.0);
    }`,
  fragment: /* wgsl */ `
    let paper = sampleColor(in.uv);
    let texel = 1.0 / view.size;
    let outline = smoothstep(0.0001, 0.0004, bend(in.uv, vec2f(texel.x, 0.0)) + bend(in.uv, vec2f(0.0, texel.y)));
    let dark = 0.8 - max(paper.r, max(paper.g, paper.b));
    let hatching = max(stroke(in.pixel.x + in.pixel.y, dark * 4.0), stroke(in.pixel.x - in.pixel.y, dark * 4.0 - 0.8));
    return vec4f(mix(paper.rgb, parameters.color, max(outline, 0.6 * hatching)), paper.a);`,
});
