// Forces Chromium's copy of the Khronos validation layer on a process. Debian 12's own misses wrong barriers.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const LIBRARY = '/usr/lib/chromium/libVkLayer_khronos_validation.so';
const NAME = 'VK_LAYER_KHRONOS_validation';

/** The paragraphs that the layer prints for each new instance. They prove that it ran, and are not faults. */
export const LAYER_GREETING =
  /^Validation Information: \[ CURRENT-VALIDATION-ENABLED \][\s\S]*? VkInstance \w+$/gm;

/** Writes the layer's manifest into `folder`, and gives the variables that turn it on. It prints to standard output. */
export function validationEnvironment(folder) {
  if (!existsSync(LIBRARY))
    throw new Error("There is no validation layer. Install Debian's chromium package.");
  const layer = {
    name: NAME,
    type: 'GLOBAL',
    library_path: LIBRARY,
    api_version: '1.4.341',
    implementation_version: '1',
    description: 'validation',
  };
  writeFileSync(join(folder, 'layer.json'), JSON.stringify({ file_format_version: '1.2.0', layer }));
  return {
    VK_LAYER_PATH: folder,
    VK_INSTANCE_LAYERS: NAME,
    VK_LAYER_VALIDATE_SYNC: '1',
    VK_LAYER_THREAD_SAFETY: '1',
    VK_LAYER_REPORT_FLAGS: 'error,warn,info',
    VK_LAYER_DEBUG_ACTION: 'VK_DBG_LAYER_ACTION_LOG_MSG',
    VK_LAYER_LOG_FILENAME: 'stdout',
  };
}
