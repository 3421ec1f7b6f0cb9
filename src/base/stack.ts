const fileOf = (frame: string): string | undefined =>
  frame.match(/(?:\w+:\/|\/|[A-Z]:\\)[^()\n]*(?=:\d+:\d+)/)?.[0];

/** The build puts the core in one file, and the device in another. */
const DEVICE = '/chunks/device.mjs';

function framesOf(error: Error): { frames: string[]; caller: number } {
  const frames = error.stack?.split('\n').filter((line) => fileOf(line) !== undefined) ?? [];
  const caller = frames.findIndex((frame) => fileOf(frame) !== fileOf(frames[0]) && !frame.includes(DEVICE));
  return { frames, caller };
}

/** The frames of an error made inside the core, from its caller on. */
export function callerFrames(error: Error): string[] {
  const { frames, caller } = framesOf(error);
  return frames.slice(Math.max(caller, 0));
}

/** Undefined when the stack shows only the core's own file, as it does in a bundle. */
export function callerFile(error: Error): string | undefined {
  const { frames, caller } = framesOf(error);
  return caller < 0 ? undefined : fileOf(frames[caller]);
}
