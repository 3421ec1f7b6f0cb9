// What translate.c knows of the stream and of Vulkan, written from the tables that the TypeScript uses.
import { MAX_HANDLES } from '../../../memory/handles.js';
import { commandTable, type FieldType, OP_BITS, Op } from '../../../rhi/driver/index.js';
import { deviceCommands } from '../api/generated/commands.js';
import * as VK from '../api/generated/constants.js';
import { Native } from '../shared-words.js';
import { acceleratedFunctions, MAX_INLINE_BYTES, TRANSLATOR_BYTES } from './accelerator.js';

const FIELD_TYPES: Partial<Record<FieldType, string>> = { i32: 'int32_t', f32: 'float' };

function prefixed(prefix: string, values: Readonly<Record<string, number>>): [string, number][] {
  return Object.entries(values).map(([name, value]) => [prefix + name, value]);
}

function declareConstants(): string[] {
  const constants = [
    ...Object.entries({
      OP_BITS,
      TRANSLATOR_BYTES,
      MAX_INLINE_BYTES,
      RESOURCE_INDEX_MASK: MAX_HANDLES - 1,
      VK_PIPELINE_BIND_POINT_GRAPHICS: VK.VK_PIPELINE_BIND_POINT_GRAPHICS,
      VK_PIPELINE_BIND_POINT_COMPUTE: VK.VK_PIPELINE_BIND_POINT_COMPUTE,
      VK_INDEX_TYPE_UINT16: VK.VK_INDEX_TYPE_UINT16,
      VK_INDEX_TYPE_UINT32: VK.VK_INDEX_TYPE_UINT32,
      VK_STENCIL_FACE_FRONT_AND_BACK: VK.VK_STENCIL_FACE_FRONT_AND_BACK,
    }),
    ...prefixed('Op_', Op),
    ...prefixed('Native_', Native),
  ];
  return constants.map(([name, value]) => `#define ${name} ${value}`);
}

function declareCommands(): string[] {
  return Object.entries(commandTable).map(([name, fields]) => {
    const members = Object.entries(fields).map(
      ([field, type]) => `${FIELD_TYPES[type] ?? 'uint32_t'} ${field};`,
    );
    return `typedef struct { uint32_t header; ${members.join(' ')} } Command_${name};`;
  });
}

function declareFunctions(): string[] {
  const members = acceleratedFunctions.map((name) => {
    const types = deviceCommands[name].parameters.map(({ native }) => native);
    return `  void (*${name})(${types.join(', ')});`;
  });
  return ['typedef struct {', ...members, '} Functions;'];
}

export function declarations(): string {
  return [
    '#include <stdint.h>',
    ...declareConstants(),
    ...declareCommands(),
    ...declareFunctions(),
    '#line 1 "translate.c"\n',
  ].join('\n');
}
