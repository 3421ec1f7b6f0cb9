// The members of the page's renderer that depend on which renderer the render thread has.
import type { Reflected } from '../protocol.js';
import type { Probe } from './probe.js';
import { contextOf, extensionOf, propertiesOf, type RawHost, stateOf } from './raw-webgl.js';
import type { Session, SessionOptions } from './session.js';

/** What a WebGPURenderer has and the page does not. Each is refused by name, not met with "undefined is not a function". */
const OF_WEBGPU = ['backend', 'extensions', 'getContext', 'setMRT', 'getMRT', 'compute', 'computeAsync'];

function addWebGlMembers(renderer: Reflected, session: Session, probe: Probe, limits: object): void {
  const host: RawHost = {
    probe,
    renderer,
    recorder: () => session.recorder('a WebGL call'),
    isContextLost: () => session.isContextLost,
    refuse: (call) => session.refuse(call),
  };
  let context: WebGL2RenderingContext | undefined;
  const getContext = (): WebGL2RenderingContext => (context ??= contextOf(host));
  const extensions = new Map<string, object | null>();
  const get = (name: string): object | null => {
    if (!extensions.has(name)) extensions.set(name, extensionOf(host, name));
    return extensions.get(name) ?? null;
  };
  const setSession = async (xrSession: unknown): Promise<void> => {
    if (xrSession !== null) session.refuse('renderer.xr.setSession()');
  };
  Object.assign(renderer, {
    isWebGLRenderer: true,
    capabilities: Object.assign(probe.capabilities, limits),
    extensions: { get, has: (name: string) => get(name) !== null, init() {} },
    xr: Object.assign(probe.xr, { setSession }),
    debug: probe.debug,
    state: stateOf(host),
    properties: propertiesOf(host),
    renderLists: { dispose() {}, get: () => session.refuse('renderer.renderLists.get()') },
    getContext,
    getContextAttributes: () => getContext().getContextAttributes(),
  });
  if (probe.hasCopy3D) renderer.copyTextureToTexture3D = renderer.copyTextureToTexture;
  for (const name of ['setNodesHandler', 'setRenderTargetTextures', 'setRenderTargetFramebuffer'])
    renderer[name] = () => session.refuse(`renderer.${name}()`);
}

function addWebGpuMembers(renderer: Reflected, session: Session, { traits }: SessionOptions): void {
  Object.assign(renderer, {
    isWebGPURenderer: true,
    capabilities: { getMaxAnisotropy: () => traits.maxAnisotropy },
    xr: { enabled: false, isPresenting: false },
    hasFeature: (name: string) => traits.features.includes(name),
  });
  for (const name of OF_WEBGPU)
    Object.defineProperty(renderer, name, { get: () => session.refuse(`renderer.${name}`) });
  for (const name of traits.otherSettings) {
    if (name in renderer) continue;
    const warn = (): void =>
      session
        .recorder(name)
        .tracker.links.warnOnce(
          renderer,
          `renderer.${name} is not mirrored to the render thread. Set it in the worker file, in create().`,
        );
    Object.defineProperty(renderer, name, { set: warn });
  }
}

export function addMembers(renderer: Reflected, session: Session, options: SessionOptions): void {
  if (options.probe) addWebGlMembers(renderer, session, options.probe, options.traits.capabilities);
  else addWebGpuMembers(renderer, session, options);
  // There is nothing left to wait for, but applications that were written for WebGPURenderer call it.
  if (!options.isDropIn) renderer.init = async () => renderer;
}
