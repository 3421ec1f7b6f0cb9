// What a WebGLRenderer must answer at once, before its render thread has started: capabilities, extensions and limits.
// They come from a real renderer on a context of one pixel, which all of the page's renderers share and none draws to.
import * as three from 'three';
import type { Reflected, Traits } from '../protocol.js';

let shared: WebGL2RenderingContext | undefined;

export interface Probe {
  gl: WebGL2RenderingContext;
  attributes: Required<WebGLContextAttributes>;
  capabilities: three.WebGLCapabilities;
  extensions: three.WebGLRenderer['extensions'];
  xr: three.WebXRManager;
  debug: object;
  /** Older releases have `copyTextureToTexture` under a second name. */
  hasCopy3D: boolean;
  /** Those of a new renderer. */
  traits: Traits;
}

const SAMPLES_WITH_ANTIALIAS = 4;

/** Undefined where the page has no WebGL 2, or none that is as fast as was asked for. */
export function pageContext(options: WebGLContextAttributes = {}): WebGL2RenderingContext | undefined {
  if (shared !== undefined && !shared.isContextLost() && !options.failIfMajorPerformanceCaveat) return shared;
  const made = new OffscreenCanvas(1, 1).getContext('webgl2', { ...options, antialias: false, depth: false });
  shared = made ?? shared;
  return made ?? undefined;
}

export function probe(parameters: Reflected): Probe | undefined {
  const { powerPreference = 'default', failIfMajorPerformanceCaveat = false } = parameters;
  const gl = pageContext({ powerPreference, failIfMajorPerformanceCaveat });
  if (gl === undefined) return undefined;
  const real = new three.WebGLRenderer({ ...parameters, canvas: gl.canvas, context: gl as never });
  const { capabilities, extensions, xr, shadowMap, coordinateSystem, debug } = real;
  real.dispose();
  const { antialias = false, depth = true, stencil = false, premultipliedAlpha = true } = parameters;
  const { preserveDrawingBuffer = false, alpha = false } = parameters;
  capabilities.samples = antialias ? Math.min(SAMPLES_WITH_ANTIALIAS, capabilities.maxSamples) : 0;
  const given = {
    antialias,
    depth,
    stencil,
    premultipliedAlpha,
    preserveDrawingBuffer,
    failIfMajorPerformanceCaveat,
  };
  const flags = Object.fromEntries(Object.entries(given).map(([name, value]) => [name, Boolean(value)]));
  const attributes = { ...gl.getContextAttributes(), ...flags, powerPreference } as Probe['attributes'];
  const traits: Traits = {
    isWebGl: true,
    coordinateSystem,
    reversedDepth: capabilities.reversedDepthBuffer === true,
    maxAnisotropy: capabilities.getMaxAnisotropy(),
    capabilities: { precision: capabilities.precision },
    features: [],
    otherSettings: [],
    clearColor: [0, 0, 0, alpha ? 0 : 1],
    shadowMap: { enabled: shadowMap.enabled, type: shadowMap.type, autoUpdate: shadowMap.autoUpdate },
    settings: {},
    materialHooks: [],
    objectHooks: [],
  };
  return {
    gl,
    attributes,
    capabilities,
    extensions,
    xr,
    debug,
    hasCopy3D: 'copyTextureToTexture3D' in real,
    traits,
  };
}
