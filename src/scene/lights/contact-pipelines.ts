// What all the views of a scene draw their soft floor shadows with. Each part is made when it is first needed.
import { device, ShaderStage } from '../../core.js';
import { memoize } from '../../model/index.js';
import type { Owned } from '../owned.js';
import { coveredTarget, type Pipelines } from '../render/pipelines.js';
import { contactShaders } from '../shaders/contact.js';

export const CONTACT_FORMAT = 'rgba8unorm';

const visibility = ShaderStage.FRAGMENT;

export class ContactPipelines {
  private readonly pipelines: Pipelines;
  private readonly owned: Owned;

  constructor(pipelines: Pipelines, owned: Owned) {
    this.pipelines = pipelines;
    this.owned = owned;
  }

  readonly forPass = memoize((name: keyof typeof contactShaders) => {
    const { owned, pipelines } = this;
    const label = `contact shadow ${name}`;
    const texture = name === 'layers' ? ({ sampleType: 'depth' } as const) : {};
    const entries = [
      { binding: 0, visibility, buffer: {} },
      { binding: 1, visibility, texture },
    ];
    const layout = owned.keep(device.createBindGroupLayout({ label, entries }));
    const stage = (kind: 'vertex' | 'fragment') => pipelines.stage(label, contactShaders[name], kind);
    const fragment = { ...stage('fragment'), targets: [coveredTarget(CONTACT_FORMAT)] };
    const pipeline = device.createRenderPipeline({
      label,
      layout: [layout],
      vertex: stage('vertex'),
      fragment,
    });
    return { layout, pipeline: owned.keep(pipeline) };
  });

  /** The floor's own bind group has the finished map. */
  readonly forFloor = memoize((label: 'contact shadow') => {
    const entries = [
      { binding: 0, visibility, texture: {} },
      { binding: 1, visibility, sampler: {} },
    ];
    return {
      layout: this.owned.keep(device.createBindGroupLayout({ label, entries })),
      sampler: this.owned.keep(device.createSampler({ label, minFilter: 'linear', magFilter: 'linear' })),
    };
  });
}
