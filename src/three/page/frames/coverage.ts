// What a clear or a render does to the pixels of its target. Where that is in doubt it is a write, which is never unsafe.
import { NoBlending, NormalBlending } from 'three';
import type { Reflected } from '../../protocol.js';
import type { LinkTable } from '../links/link.js';
import { CanvasSurface, type Pass } from './passes.js';

export type Buffers = [color: boolean, depth: boolean, stencil: boolean];

/** Where the renderer draws. */
export interface Binding {
  target: Reflected | null;
  face: number;
  level: number;
  isScissored: boolean;
  /** Whether the viewport takes in all of it. */
  isViewportWhole: boolean;
}

/** The surfaces of a target. Depth and stencil count as one. */
export class Attachments {
  readonly #colors: number[];
  readonly #depth: number | undefined;
  readonly #hasStencil: boolean;
  readonly #part: number;

  constructor(
    links: LinkTable,
    { target, face, level }: Pick<Binding, 'target' | 'face' | 'level'>,
    canvasHasStencil: boolean,
  ) {
    const idOf = (object: Reflected): number => links.linkOf(object)?.id ?? CanvasSurface.color;
    this.#colors = target === null ? [CanvasSurface.color] : target.textures.map(idOf);
    if (target === null) this.#depth = CanvasSurface.depth;
    else if (target.depthBuffer || target.depthTexture) this.#depth = idOf(target.depthTexture ?? target);
    this.#hasStencil = target === null ? canvasHasStencil : target.stencilBuffer;
    this.#part = target === null ? 0 : face * 32 + level;
  }

  isAllOf([color, depth, stencil]: Buffers): boolean {
    return color && depth && (stencil || !this.#hasStencil);
  }

  clear(pass: Pass, [color, depth, stencil]: Buffers, isWhole: boolean): void {
    if (color) for (const id of this.#colors) pass.touch(isWhole ? 'cover' : 'write', id, this.#part);
    const hasStencil = this.#hasStencil;
    if (this.#depth === undefined || !(depth || (stencil && hasStencil))) return;
    pass.touch(isWhole && depth && (stencil || !hasStencil) ? 'cover' : 'write', this.#depth, this.#part);
  }

  draw(pass: Pass): void {
    this.clear(pass, [true, true, true], false);
  }

  read(pass: Pass): void {
    for (const id of this.#colors) pass.touch('read', id);
    if (this.#depth !== undefined) pass.touch('read', this.#depth);
  }
}

function isFullScreenTriangle({ index, attributes: { position } }: Reflected): boolean {
  if (index !== null || position?.count !== 3) return false;
  const corners = [0, 1, 2].map((i) => `${position.getX(i)},${position.getY(i)}`);
  return ['-1,-1', '3,-1', '-1,3'].every((corner) => corners.includes(corner));
}

/** Whether a render replaces every colour of its target with no clear, as the passes of post-processing do. */
export function fillsTarget(scene: Reflected, { target, isViewportWhole }: Binding): boolean {
  const mesh = scene.isMesh ? scene : scene.children.length === 1 && scene.children[0];
  if (!mesh?.isMesh || !mesh.visible || mesh.children.length > 0 || scene.overrideMaterial) return false;
  const { material, geometry } = mesh;
  if (!material.isShaderMaterial || !material.visible || !material.colorWrite || material.stencilWrite)
    return false;
  const isOpaque =
    material.blending === NoBlending || (material.blending === NormalBlending && !material.transparent);
  const ignoresDepth = !material.depthTest || target?.depthBuffer === false;
  return (
    isOpaque &&
    ignoresDepth &&
    isViewportWhole &&
    isFullScreenTriangle(geometry) &&
    !material.fragmentShader.includes('discard')
  );
}
