// Fills the frame's uniforms for its environment, its exposure and its background.
import { FrameStruct } from '../shaders/structs.js';
import { channelLimitOf, lightShownAs } from '../shaders/tone-mapping.js';
import { cameraFill, turned } from '../studio-lights.js';
import type { Frame } from './frame.js';

const { at } = FrameStruct;

/** All of an orthographic camera's rays are one, so its background is seen as through a lens of 35 degrees. */
const ORTHOGRAPHIC_SLOPE = Math.tan((35 / 2) * (Math.PI / 180));

function writeGradient(
  values: Float32Array,
  start: number,
  step: number,
  top: ArrayLike<number>,
  bottom: ArrayLike<number>,
  height: number,
): void {
  values.set(top, start);
  for (let i = 0; i < 4; i++) values[step + i] = (bottom[i] - top[i]) / height;
}

function writeRays(values: Float32Array, { camera, width, height }: Frame): void {
  const view = camera.viewFromWorld;
  const pixel = (2 * (camera.slope || ORTHOGRAPHIC_SLOPE)) / height;
  for (let i = 0; i < 3; i++) {
    const [across, down] = [view[i] * pixel, -view[4 + i] * pixel];
    values[at.rayAcross + i] = across;
    values[at.rayDown + i] = down;
    values[at.firstRay + i] = -view[8 + i] - (across * width + down * height) / 2;
  }
}

export function writeLook(values: Float32Array, frame: Frame): void {
  const { environmentRotation: rotation, studioFill, toneMapping, camera } = frame;
  values.set(frame.sky, at.sky);
  values.set(frame.horizon, at.horizon);
  values.set(frame.ground, at.ground);
  values[at.environmentTurn] = Math.cos(rotation);
  values[at.environmentTurn + 1] = Math.sin(rotation);
  values[at.imageScale] = frame.imageScale;
  values[at.exposure] = frame.exposure;
  values[at.isNeutral] = Number(toneMapping === 'neutral');
  // Under an image, all goes through the curve alike, as in Khronos's renderer.
  if (!frame.environmentTextures) values[at.unlitLift] = values[at.isNeutral];
  if (studioFill > 0) {
    const view = camera.viewFromWorld;
    const back = turned([view[8], view[9], view[10]], -rotation);
    const fill = cameraFill(back);
    values.set(back, at.fillDirection);
    for (let i = 0; i < 3; i++) values[at.fillColor + i] = fill[i] * studioFill;
    values[at.matteLift] = values[at.isNeutral];
  }
  writeGradient(
    values,
    at.background,
    at.backgroundStep,
    frame.backgroundTop,
    frame.backgroundBottom,
    frame.height,
  );
  if (frame.showsEnvironment) writeRays(values, frame);
}

/** `isChanged` says that a user's pass may change the light, which then has one sample for each pixel. */
export function writeLightLimit(values: Float32Array, { toneMapping }: Frame, isChanged: boolean): void {
  values[at.channelLimit] = channelLimitOf(toneMapping, isChanged);
}

/** For a frame with glass, which needs the background's colours as light. */
export function writeBackgroundLight(values: Float32Array, frame: Frame): void {
  const [top, bottom] = [frame.backgroundTop, frame.backgroundBottom].map((color) => [
    ...lightShownAs([color[0], color[1], color[2]], frame.toneMapping).map((light) => light * color[3]),
    color[3],
  ]);
  writeGradient(values, at.backgroundLight, at.backgroundLightStep, top, bottom, frame.height);
}
