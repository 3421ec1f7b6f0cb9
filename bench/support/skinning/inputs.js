import { start } from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { createScene } from 'renderpipe/scene';
import { heap } from '../../../dist/core.js';

/** What the skinning kernel reads for a character, in poses spread over its first clip, copied out of a scene. */
export async function skinningInputs(character, poseCount) {
  const runtime = await start({ backend: nullBackend(), settings: { threads: 'none', workers: 0 } });
  const scene = createScene();
  const { rig, source, prepared, cacheLength, deformationLength, context } = scene.addModel(character);
  const poses = Array.from({ length: poseCount }, (_, pose) => {
    const deformation = new Float32Array(deformationLength);
    context.poser.poseAt(rig, 0, (character.clips[0].duration * pose) / poseCount);
    context.poser.readDeformation(deformation);
    return deformation;
  });
  const { scratchBytes, vertexCount } = source;
  const inputs = { pack: heap.view(source.pack).slice(), poses, cacheLength, scratchBytes, vertexCount };
  scene.dispose();
  await runtime.close();
  return { inputs, prepared };
}
