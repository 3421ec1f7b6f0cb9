// The calls that set an instance's nodes, and the checks of their arguments.
import { quote } from '../../core.js';
import { weightStartsOf } from '../animation/rig.js';
import type { NodeName, NodeOptions } from '../instance-api.js';
import { checkDirection, checkFinite, checkVector, refuse } from './checks.js';
import { type NodeChange, NodeSettings } from './node-settings.js';
import type { AddedModel } from './scene-model.js';

const weightStarts = new WeakMap<AddedModel, Int32Array>();

/** The index of a node's first morph weight among all of its model's. */
export function firstWeightOf(model: AddedModel, node: number): number {
  const starts = weightStarts.get(model) ?? weightStartsOf(model.model);
  weightStarts.set(model, starts);
  return starts[node];
}

function readMorphs(model: AddedModel, node: number, morphs: NodeOptions['morphs']): NodeChange['morphs'] {
  if (morphs === undefined) return [];
  const { name, mesh, weights = [] } = model.model.nodes[node];
  const first = firstWeightOf(model, node);
  if (morphs === null) return Array.from(weights, (_, target) => [first + target, null]);
  if (
    typeof morphs !== 'object' ||
    Symbol.iterator in morphs !== (Array.isArray(morphs) || ArrayBuffer.isView(morphs))
  )
    refuse('morphs', morphs, 'an array of weights, an object with a weight for each name or index, or null');
  const names = (mesh === undefined ? undefined : model.model.meshes[mesh].targetNames) ?? [];
  const entries: [string, number | null | undefined][] = Object.entries(morphs);
  return entries
    .filter(([, weight]) => weight !== undefined)
    .map(([key, weight]) => {
      const named = Symbol.iterator in morphs ? -1 : names.indexOf(key);
      const target = named < 0 && /^\d+$/.test(key) ? Number(key) : named;
      if (target < 0 || target >= weights.length) {
        const known = names.length > 0 ? `: ${names.map((each) => quote(each)).join(', ')}` : '';
        const owner = `node ${name ? quote(name) : node} of ${quote(model.name)}`;
        refuse(
          'a morph target',
          key,
          `the name or index of one of the ${weights.length} targets of ${owner}${known}`,
        );
      }
      return [first + target, weight === null ? null : checkFinite('a morph weight', weight as number)];
    });
}

/** The keys have been checked before. */
export function readNode(model: AddedModel, name: NodeName, options: NodeOptions): NodeChange {
  const node = model.findNode(name);
  const { position, rotation, scale, morphs, visible, additive = false } = options;
  if (position !== undefined && position !== null) checkVector('position', position);
  if (rotation !== undefined && rotation !== null) checkDirection('rotation', rotation, 4);
  if (typeof scale === 'number') checkFinite('scale', scale);
  else if (scale !== undefined && scale !== null) checkVector('scale', scale);
  return {
    node,
    translation: position,
    rotation,
    scale: typeof scale === 'number' ? [scale, scale, scale] : scale,
    morphs: readMorphs(model, node, morphs),
    additive,
    // Showing what nothing else hides takes no setting.
    visible: visible && !model.visibility.mayHide(node) ? null : visible,
  };
}

/** What takes back all that was set on a node. Undefined stands for all nodes. */
export function readReset(model: AddedModel, name: NodeName | undefined): NodeChange | undefined {
  if (name === undefined) return undefined;
  return readNode(model, name, { position: null, rotation: null, scale: null, morphs: null, visible: null });
}

export function changeNode(
  { store, visibility }: AddedModel,
  slot: number,
  change: NodeChange | undefined,
): void {
  const extras = store.extend(slot);
  const flags = extras.nodes?.visibility;
  const changesFlags = change
    ? change.visible !== undefined && change.visible !== (flags?.get(change.node) ?? null)
    : Boolean(flags?.size);
  if (change) {
    extras.nodes ??= new NodeSettings();
    extras.nodes.set(change);
  } else extras.nodes = undefined;
  if (changesFlags) visibility.refresh(slot);
  store.review(slot);
}
