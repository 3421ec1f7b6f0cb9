import * as v from 'valibot';
import { defineExtension, type Extensible, jsonOf } from './extension.js';

/** Lets a channel name what it animates by a JSON pointer. pointers.ts follows it. */
export const animationPointer = defineExtension({
  name: 'KHR_animation_pointer',
  schemas: { channelTarget: v.object({ pointer: v.string() }) },
});

export function pointerOf(target: Extensible): string | undefined {
  return jsonOf(animationPointer, 'channelTarget', target)?.pointer;
}
