import * as v from 'valibot';
import type { ModelNode } from '../../model/index.js';
import type { GltfNode } from '../schema.js';
import { defineExtension, jsonOf } from './extension.js';

/** Hides a node and all below it. A clip can show them again, so their meshes are still read. */
export const nodeVisibility = defineExtension({
  name: 'KHR_node_visibility',
  schemas: { node: v.object({ visible: v.optional(v.boolean(), true) }) },
});

export function readVisibility(node: GltfNode): Pick<ModelNode, 'visible'> | undefined {
  return jsonOf(nodeVisibility, 'node', node);
}
