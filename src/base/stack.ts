// Tells the frames of the core and the scene from those of the code that called them. The first is always ours, and
// shows which form the stack has: the built package's files, the source's (under source maps), or a bundle's.

/** V8 writes a frame as "at name (file:1:2)" or "at file:1:2", and other engines as "name@file:1:2". */
const fileOf = (frame: string): string | undefined =>
  frame.match(/(?<=[ (@])(?:[\w-]+:|[/\\]).*?(?=:\d+:\d+(?:\)|$))/)?.[0];

const CORE_FILE =
  /^(?:file:..)?(.*)[/\\](?:src|dist)[/\\](?:base|platform|memory|schema|threads|trace|tasks|rhi|commands|non-isolated|runtime|scene|chunks.(?:core|device|scene))[/\\.]/;

/** The folder of the package that has this file in its core. An application may have a src/commands/ too. */
const packageOf = (file: string): string | undefined => file.match(CORE_FILE)?.[1];

const folderOf = (file: string): string => file.replace(/[^/\\]*$/, '');

/** In a bundle, the core's frames are those that `inBundle` gives the same value as the first. */
function framesOf(error: Error, inBundle: (file: string) => string): { frames: string[]; caller: number } {
  const frames = error.stack?.split('\n').filter(fileOf) ?? [];
  const files = frames.map(fileOf) as string[];
  const origins = files.map(packageOf(files[0] ?? '') === undefined ? inBundle : packageOf);
  return { frames, caller: origins.findIndex((origin) => origin !== origins[0]) };
}

/** The frames of an error made inside the core, from its caller on. All of them, when both share a bundle's file. */
export function callerFrames(error: Error): string[] {
  const { frames, caller } = framesOf(error, (file) => file);
  return frames.slice(Math.max(caller, 0));
}

/** The module that called the core. Undefined when the stack shows only a bundler's output, which nobody can import. */
export function callerFile(error: Error): string | undefined {
  const { frames, caller } = framesOf(error, folderOf);
  return caller < 0 ? undefined : fileOf(frames[caller]);
}
