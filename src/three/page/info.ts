import type { Report } from '../protocol.js';

/** Three.js's counts, as of the last frame that the render thread has answered. */
export interface Info {
  /** As in three.js. With `createRenderer` they cover all the calls of a frame. */
  render: { frame: number; calls: number; triangles: number; points: number; lines: number };
  /** As in three.js: what the render thread has uploaded. */
  memory: { geometries: number; textures: number };
  /** An empty object for each program, since the programs themselves cannot cross. */
  programs: object[];
  /** As in three.js. It has no effect with `createRenderer`. */
  autoReset: boolean;
  /** As in three.js, in its place among the calls. It has no effect with `createRenderer`. */
  reset(): void;
  /** What has crossed to the render thread. */
  bridge: {
    /** Frames sent to be drawn. */
    sent: number;
    /** Frames that a later one made needless while the render thread lagged. */
    skipped: number;
    /** Changes that the last frame carried. */
    updates: number;
    /** Objects and resources that the render thread has a counterpart of. */
    mirrored: number;
  };
}

export function createInfo(reset: () => void): Info {
  return {
    render: { frame: 0, calls: 0, triangles: 0, points: 0, lines: 0 },
    memory: { geometries: 0, textures: 0 },
    programs: [],
    autoReset: true,
    reset,
    bridge: { sent: 0, skipped: 0, updates: 0, mirrored: 0 },
  };
}

/** Without `countsFrames` the page counts its renders itself, as libraries use that number to do things once in each. */
export function readReport(info: Info, report: Report, countsFrames: boolean): void {
  const { render, memory, programs, bridge } = info;
  const [frame, calls, triangles, points, lines, geometries, textures, programCount, mirrored] = report;
  if (countsFrames) render.frame = frame;
  render.calls = calls;
  render.triangles = triangles;
  render.points = points;
  render.lines = lines;
  memory.geometries = geometries;
  memory.textures = textures;
  bridge.mirrored = mirrored;
  while (programs.length < programCount) programs.push({});
  programs.length = programCount;
}
