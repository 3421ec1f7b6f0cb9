// What is built in place of an optional pipeline that has failed. It fits the same passes, groups and vertex buffers,
// so that recorded draws need no change, and it draws nothing.
import type { Description } from '../driver/descriptions.js';
import type { RenderPipelineDescription } from '../driver/pipeline-descriptions.js';
import { STAND_IN_MODULE } from '../driver/shader-sources.js';

/** Null for a resource that has none. `hasFailed` says whether one of its layouts has failed too. */
export function standInFor(
  description: Description,
  hasFailed: (handle: number) => boolean,
): RenderPipelineDescription | null {
  if (description.kind !== 'renderPipeline' || !description.optional || description.layout.some(hasFailed))
    return null;
  const { vertex, fragment, targets, multisample } = description;
  const stage = { module: STAND_IN_MODULE, constants: {} };
  return {
    ...description,
    fault: null,
    vertex: { ...stage, entryPoint: 'vertexMain', buffers: vertex.buffers },
    fragment: fragment && { ...stage, entryPoint: 'fragmentMain' },
    targets: targets.map((target) => target && { ...target, blend: null, writeMask: 0 }),
    multisample: { ...multisample, alphaToCoverageEnabled: false },
  };
}
