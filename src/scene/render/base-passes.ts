// The passes that draw a view's meshes. Usually that is one pass, so that the samples and the depth are never stored. A
// user's pass at `afterOpaque` splits it, and so does glass, which shows a picture of all else:
//
//   opaque ► the user's passes ► floor ─┬► backdrop ► glass ► blended
//               blended, but for glass ─┘
import { type BindGroupHandle, TextureUsage } from '../../core.js';
import type { GraphBuilder, GraphTexture, PassResources } from '../../render-graph/index.js';
import type { Targets } from '../passes/frame.js';
import type { PassList } from './draw-lists.js';
import type { Drawing } from './drawing.js';
import type { PassArgs } from './draws.js';
import type { Frame } from './frame.js';
import { colorFormatOf, DEPTH_FORMAT, Mode } from './pipelines.js';
import type { SceneLight } from './screen-passes.js';

const { RENDER_ATTACHMENT, TEXTURE_BINDING, COPY_SRC } = TextureUsage;
export const READABLE = RENDER_ATTACHMENT | TEXTURE_BINDING | COPY_SRC;
const CLEAR = [0, 0, 0, 0] as const;

/** What the passes need of their view. */
export interface BaseView {
  readonly frame: Frame;
  readonly opaque: PassList;
  readonly blended: PassList;
  /** The bits of `Mode` that all of its draws have. */
  readonly mode: number;
  /** The shadow maps and the environment. */
  readonly reads: readonly GraphTexture[];
  /** Whether a user's pass may read the depth or the light, and whether one may change the light. */
  readonly isRead: boolean;
  readonly isChanged: boolean;
  readonly hasGlass: boolean;
  frameGroup(resources: PassResources, backdrop?: GraphTexture): BindGroupHandle;
  floor(resources: PassResources): PassArgs['floor'];
  readonly afterOpaque: ((targets: Targets) => void) | undefined;
  addBackdrop(opaque: GraphTexture, blended: GraphTexture | undefined): GraphTexture;
}

/** With one sample for each pixel, the two are the same. */
interface Color {
  readonly samples: GraphTexture;
  readonly resolved: GraphTexture;
}

interface Step {
  readonly label: string;
  readonly clears?: 'color' | 'all' | false;
  readonly opaque?: boolean;
  readonly floor?: boolean;
  readonly blended?: boolean;
  /** With it, glass is the only opaque thing that is drawn. Without it, glass is left out. */
  readonly backdrop?: GraphTexture;
  readonly resolves?: boolean;
}

function createColor(builder: GraphBuilder, label: string, { width, height, view, samples }: Frame): Color {
  const [size, format] = [[width, height] as const, colorFormatOf(view)];
  const resolved = builder.createTexture({ label: `${label} color`, size, format, usage: READABLE });
  if (samples === 1) return { samples: resolved, resolved };
  const descriptor = {
    label: `${label} samples`,
    size,
    format,
    usage: RENDER_ATTACHMENT | TEXTURE_BINDING,
    sampleCount: 4 as const,
  };
  return { samples: builder.createTexture(descriptor), resolved };
}

/** What the tone mapping reads, and what the user's passes get, which has one sample for each pixel. */
export interface DrawnScene {
  readonly light: SceneLight;
  readonly targets: Targets;
}

export function addBasePasses(builder: GraphBuilder, drawing: Drawing, view: BaseView): DrawnScene {
  const { frame, opaque, blended, afterOpaque } = view;
  const sampleCount = frame.samples > 1 ? 4 : 1;
  const scene = createColor(builder, 'scene', frame);
  const keepsSamples = sampleCount > 1 && frame.view === 'lit' && !view.isChanged;
  const resolves = view.isRead || !keepsSamples;
  const depth = builder.createTexture({
    label: 'scene depth',
    size: [frame.width, frame.height],
    format: DEPTH_FORMAT,
    usage: RENDER_ATTACHMENT | (view.isRead ? TEXTURE_BINDING : 0),
    sampleCount,
  });

  function add({ samples, resolved }: Color, step: Step): void {
    const { label, clears, backdrop } = step;
    const mode = backdrop ? view.mode | Mode.backdrop : view.mode;
    const resolveTarget = step.resolves && sampleCount > 1 ? resolved : undefined;
    const pass = {
      label,
      reads: backdrop ? [...view.reads, backdrop] : view.reads,
      colorAttachments: [{ texture: samples, clearValue: clears ? CLEAR : undefined, resolveTarget }],
      depthStencilAttachment: { texture: depth, depthClearValue: clears === 'all' ? 0 : undefined },
    };
    const drawCount = (step.opaque ? opaque.drawCount : 0) + (step.blended ? blended.drawCount : 0);
    drawing.addPass(builder, pass, drawCount, (resources) => ({
      frame: view.frameGroup(resources, backdrop),
      opaque: step.opaque ? drawing.meshesOf(opaque, mode) : undefined,
      isWarmUp: drawing.pipelines.isWarmingUp,
      floor: step.floor ? view.floor(resources) : undefined,
      blended: step.blended ? drawing.meshesOf(blended, mode | Mode.blended) : undefined,
    }));
  }

  const targetsOn = (color: GraphTexture, samples: 1 | 4, light?: GraphTexture): Targets => ({
    color,
    format: colorFormatOf(frame.view),
    samples,
    depth,
    depthSamples: sampleCount,
    light,
  });

  if (afterOpaque) {
    add(scene, { label: 'Opaque', clears: 'all', opaque: true });
    afterOpaque(targetsOn(scene.samples, sampleCount));
  }
  add(scene, {
    label: view.hasGlass ? 'Behind glass' : afterOpaque ? 'Blended' : 'Base',
    clears: !afterOpaque && 'all',
    opaque: !afterOpaque,
    floor: true,
    blended: !view.hasGlass,
    resolves: resolves || view.hasGlass,
  });
  if (view.hasGlass) {
    const behind = blended.drawCount > 0 ? createColor(builder, 'blended', frame) : undefined;
    if (behind)
      add(behind, { label: 'Blended behind glass', clears: 'color', blended: true, resolves: true });
    const backdrop = view.addBackdrop(scene.resolved, behind?.resolved);
    add(scene, { label: 'Glass', backdrop, opaque: true, blended: true, resolves });
  }
  return {
    light: keepsSamples ? { texture: scene.samples, samples: 4 } : { texture: scene.resolved, samples: 1 },
    targets: targetsOn(scene.resolved, 1, scene.resolved),
  };
}
