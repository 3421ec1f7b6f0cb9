const fileOf = (frame: string): string | undefined =>
  frame.match(/(?:\w+:\/|\/|[A-Z]:\\)[^()\n]*(?=:\d+:\d+)/)?.[0];

/** The frames of an error made inside the core, from its caller on. The build puts the core in one file, and the device in another. */
export function callerFrames(error: Error): string[] {
  const frames = error.stack?.split('\n').filter((line) => fileOf(line) !== undefined) ?? [];
  const caller = frames.findIndex(
    (frame) => fileOf(frame) !== fileOf(frames[0]) && !frame.includes('/chunks/device.mjs'),
  );
  return frames.slice(Math.max(caller, 0));
}

export function callerFile(error: Error): string | undefined {
  return fileOf(callerFrames(error)[0] ?? '');
}
