// Stand-ins for `renderer.getContext()`, `renderer.state` and `renderer.properties`, through which libraries reach WebGL
// itself. A call that returns nothing is made on the render thread, in its place. One that makes a WebGL object returns
// a stand-in for it. Limits are answered by the page's probe, and any other question is refused by name.
import { Fixed, type Reflected } from '../protocol.js';
import { Attachments, type Buffers } from './frames/coverage.js';
import type { Pass } from './frames/passes.js';
import type { Link } from './links/link.js';
import { StandInLink } from './links/plain.js';
import type { Probe } from './probe.js';
import type { Recorder } from './recorder.js';

export interface RawHost {
  probe: Probe;
  renderer: Reflected;
  recorder(): Recorder;
  isContextLost(): boolean;
  refuse(call: string): never;
}

class WebGlStandIn {
  /** For the framebuffer of a render target. */
  target: Reflected | undefined;
}

/** The render targets whose framebuffers the application has bound itself. */
interface Framebuffers {
  read?: Reflected;
  draw?: Reflected;
}

const FROM_PROBE = /^get(ShaderPrecisionFormat|SupportedExtensions|InternalformatParameter)$/;
const QUESTIONS = /^(get|is|check|client|fence|wait|readPixels)/;
/** The calls that only set state. Any other may read or write pixels. */
const SETS_STATE =
  /^(enable|disable|blend|colorMask|cull|depth|frontFace|hint|lineWidth|pixelStorei|polygonOffset|sample|scissor|stencil|viewport|clear(Color|Depth|Stencil)$|bind|activeTexture|delete|flush|finish)/;
const LIMITS =
  /^(MAX_|MIN_|ALIASED_)|^(VERSION|VENDOR|RENDERER|SHADING_LANGUAGE_VERSION|COMPRESSED_TEXTURE_FORMATS|SUBPIXEL_BITS|UNIFORM_BUFFER_OFFSET_ALIGNMENT)$/;

function getParameter(host: RawHost, name: number): unknown {
  const { gl, capabilities } = host.probe;
  const names = Object.keys(WebGL2RenderingContext).filter((key) => (gl as Reflected)[key] === name);
  // A number that the context has no name for belongs to an extension, and those are limits too.
  if (names.length === 0 || names.some((key) => LIMITS.test(key))) return gl.getParameter(name);
  if (name === gl.SAMPLES) return capabilities.samples;
  if (!names.some((key) => key.includes('BINDING') || key === 'CURRENT_PROGRAM'))
    host.refuse(`gl.getParameter(gl.${names[0]})`);
  const standIn = new WebGlStandIn();
  host.recorder().call(['getParameter'], [name], { id: Fixed.context, standIn });
  return standIn;
}

/** An extension's constants. Its methods act on a context, so only those that have a counterpart work. */
export function extensionOf(host: RawHost, name: string): object | null {
  const { renderer, probe } = host;
  // Its results would never come, and libraries do without it.
  const extension: Reflected | null = name.startsWith('EXT_disjoint_timer_query')
    ? null
    : probe.gl.getExtension(name);
  if (extension === null) return null;
  if (name === 'WEBGL_lose_context')
    return { loseContext: renderer.forceContextLoss, restoreContext: renderer.forceContextRestore };
  host.recorder().call(['getExtension'], [name], { id: Fixed.context });
  const members: Reflected = {};
  for (const key in extension) {
    const value = extension[key];
    if (typeof value !== 'function') members[key] = value;
    else
      members[key] = key.startsWith('getSupported')
        ? value.bind(extension)
        : () => host.refuse(`${name}.${key}()`);
  }
  return members;
}

function methodOf(host: RawHost, name: string, bound: Framebuffers): (...args: never[]) => unknown {
  const { gl, attributes } = host.probe;
  if (name === 'getContextAttributes') return () => (host.isContextLost() ? null : { ...attributes });
  if (name === 'isContextLost') return host.isContextLost;
  // The render thread's errors appear in the console.
  if (name === 'getError') return () => gl.NO_ERROR;
  if (name === 'getParameter') return (parameter: number) => getParameter(host, parameter);
  if (name === 'getExtension') return (extension: string) => extensionOf(host, extension);
  if (FROM_PROBE.test(name)) return (gl as Reflected)[name].bind(gl);
  if (QUESTIONS.test(name)) return () => host.refuse(`gl.${name}()`);
  return (...args: unknown[]) => {
    const recorder = host.recorder();
    const standIn = name.startsWith('create') ? new WebGlStandIn() : undefined;
    const isPass = standIn === undefined && !SETS_STATE.test(name);
    recorder.hasRawState ||= /^(enable|colorMask|depthMask|stencilMask)/.test(name);
    if (name === 'bindFramebuffer') {
      const target = (args[1] as WebGlStandIn | null)?.target;
      if (args[0] !== gl.DRAW_FRAMEBUFFER) bound.read = target;
      if (args[0] !== gl.READ_FRAMEBUFFER) bound.draw = target;
    }
    const touch = (pass: Pass): void => {
      if (name === 'blitFramebuffer' && bound.read && bound.draw)
        touchInBlit(pass, recorder, bound, args as number[]);
      else pass.isOpaque = true;
    };
    recorder.call([name], args, { id: Fixed.context, standIn, touch: isPass ? touch : undefined });
    return standIn;
  };
}

/** The postprocessing library copies depths so in every frame, which must not keep its frames from being dropped. */
function touchInBlit(pass: Pass, recorder: Recorder, { read, draw }: Framebuffers, args: number[]): void {
  const [from, to] = [read, draw].map(
    (target) => new Attachments(recorder.tracker.links, { target: target ?? null, face: 0, level: 0 }, false),
  );
  const [left, bottom, right, top, mask] = args.slice(4);
  const { COLOR_BUFFER_BIT, DEPTH_BUFFER_BIT, STENCIL_BUFFER_BIT } = WebGL2RenderingContext;
  const buffers = [COLOR_BUFFER_BIT, DEPTH_BUFFER_BIT, STENCIL_BUFFER_BIT].map(
    (bit) => (mask & bit) !== 0,
  ) as Buffers;
  const isWhole = left <= 0 && bottom <= 0 && right >= draw?.width && top >= draw?.height;
  from.read(pass);
  to.clear(pass, buffers, isWhole && recorder.coversAll);
}

export function contextOf(host: RawHost): WebGL2RenderingContext {
  const { gl } = host.probe;
  const { domElement } = host.renderer;
  const context = Object.create(WebGL2RenderingContext.prototype);
  const bound: Framebuffers = {};
  const getters: Reflected = {
    canvas: () => domElement,
    drawingBufferWidth: () => domElement.width,
    drawingBufferHeight: () => domElement.height,
  };
  for (const [name, { value, get }] of Object.entries(
    Object.getOwnPropertyDescriptors(WebGL2RenderingContext.prototype),
  )) {
    if (get !== undefined) {
      const set = (patch: string): void =>
        host.recorder().tracker.outbox.addEdit(Fixed.context, { set: [[name, patch]] });
      Object.defineProperty(context, name, {
        get: getters[name] ?? (() => (gl as Reflected)[name]),
        set,
        enumerable: true,
      });
    } else if (typeof value === 'function' && name !== 'constructor')
      context[name] = methodOf(host, name, bound);
  }
  return context;
}

/** Reflector and the like make sure of these before they draw, and they cannot make a pass cover less. */
const isHarmless = (method: string, args: unknown[]): boolean =>
  method === 'viewport' || (method === 'setMask' && args[0] === true);

export function stateOf(host: RawHost, path = ['state']): Reflected {
  const members = new Map<string, unknown>();
  const member = (key: string): unknown => {
    if (path.length === 1 ? key === 'buffers' : path.length === 2) return stateOf(host, [...path, key]);
    if (key === 'getReversed') return () => host.probe.traits.reversedDepth;
    if (key.startsWith('get')) return () => host.refuse(`renderer.${[...path, key].join('.')}()`);
    return (...args: unknown[]) => {
      host.recorder().hasRawState ||= !isHarmless(key, args);
      host.recorder().call([...path, key], args);
    };
  };
  const get = (target: object, key: string | symbol): unknown => {
    if (typeof key === 'symbol' || key in target || key === 'then' || key === 'toJSON')
      return Reflect.get(target, key);
    if (!members.has(key)) members.set(key, member(key));
    return members.get(key);
  };
  return new Proxy({}, { get });
}

export function propertiesOf(host: RawHost): Reflected {
  const glObjectOf = (object: Reflected, key: string): object => {
    const { tracker } = host.recorder();
    const standIn = new WebGlStandIn();
    if (key === '__webglFramebuffer') standIn.target = object;
    tracker.describe([object]);
    const of = (tracker.links.linkOf(object) as Link).id;
    tracker.outbox.addInOrder({ op: 'glObject', id: new StandInLink(tracker.links, standIn).id, of, key });
    return standIn;
  };
  return {
    has: (object: object) => host.recorder().tracker.links.existing(object) !== undefined,
    remove: (object: object) => host.recorder().tracker.links.release(object),
    get: (object: Reflected) =>
      new Proxy(
        {},
        {
          get(_, key) {
            if (typeof key === 'symbol' || key === 'then') return undefined;
            const isGlObject =
              /^__webgl.*(Texture|buffer)$/.test(key) && (object.isTexture || object.isRenderTarget);
            return isGlObject ? glObjectOf(object, key) : host.refuse(`renderer.properties.get(…).${key}`);
          },
          set: (_, key) => host.refuse(`setting renderer.properties.get(…).${String(key)}`),
        },
      ),
  };
}
