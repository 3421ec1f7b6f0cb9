// The render thread's copy of a scene's materials.
import { type BindGroupHandle, type BindGroupLayoutHandle, device } from '../../core.js';
import type { ModelMaterial } from '../../model/index.js';
import type { Program } from './program.js';

export interface ProgramProxy {
  readonly id: number;
  readonly code: Program;
  readonly layout: BindGroupLayoutHandle;
}

/** It is replaced, and never changed, so a mesh can tell by identity that its pipelines still fit. */
export interface MaterialProxy extends Pick<ModelMaterial, 'alphaMode' | 'doubleSided' | 'unlit'> {
  readonly program: ProgramProxy;
  readonly group: BindGroupHandle;
  /** The id of the material that a model came with, as long as this one's alpha is still that one's. Otherwise -1. */
  readonly asLoaded: number;
}

export class MaterialProxies {
  private readonly programs: ProgramProxy[] = [];
  private readonly materials = new Map<number, MaterialProxy>();

  addProgram(program: ProgramProxy): void {
    this.programs[program.id] = program;
  }

  get(id: number): MaterialProxy {
    return this.materials.get(id) as MaterialProxy;
  }

  set(id: number, material: Omit<MaterialProxy, 'program'> & { readonly program: number }): void {
    this.delete(id);
    this.materials.set(id, { ...material, program: this.programs[material.program] });
  }

  delete(id: number): void {
    const old = this.materials.get(id);
    this.materials.delete(id);
    if (old) device.release(old.group);
  }

  release(): void {
    for (const id of this.materials.keys()) this.delete(id);
  }
}
