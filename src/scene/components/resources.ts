// What the components of one scene share.
import { ShaderStage } from '../../core.js';
import { memoize } from '../../model/index.js';
import { checkChoice, refuse } from '../game/checks.js';
import type { SceneContext } from '../game/scene-context.js';
import { AddedMaterial } from '../materials/material.js';
import { createBufferLayout } from '../render/layouts.js';
import { createComputePipeline } from '../shaders/load.js';
import type { SharedResources } from './api.js';

function resourcesOf({ library, link }: SceneContext): SharedResources {
  return {
    addMaterial: (definition, values = {}, options = {}) =>
      AddedMaterial.create(library, definition, values, options) as never,
    addComputeShader(label, wgsl, buffers) {
      if (typeof wgsl !== 'string') refuse('wgsl', wgsl, 'a string');
      if (!Array.isArray(buffers)) refuse('buffers', buffers, "an array such as ['uniform', 'write']");
      for (const kind of buffers) checkChoice('a buffer', kind, ['uniform', 'read', 'write']);
      const layout = link.owned.keep(createBufferLayout(label, ShaderStage.COMPUTE, ...buffers));
      return { layout, pipeline: link.owned.keep(createComputePipeline(label, wgsl, layout)) };
    },
    keep: (resource) => link.owned.keep(resource),
  };
}

/** For `SceneContext.shared`: calls each function once, and remembers what it returned. */
export function sharedThings(
  context: SceneContext,
): (make: (resources: SharedResources) => unknown) => unknown {
  const resources = resourcesOf(context);
  return memoize((make: (resources: SharedResources) => unknown) => make(resources));
}
