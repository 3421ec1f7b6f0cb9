// `renderpipe doctor`: what this machine has for drawing, and what it lacks.
import {
  type AcceleratorBuild,
  chooseDevice,
  hasValidationLayer,
  listDevices,
  prepareAccelerator,
  type VulkanDeviceInfo,
} from '../../backends/vulkan/index.js';
import { RenderpipeError, settingsTable } from '../../index.js';
import { type CpuInfo, dawnProblem, describeCpu } from '../../system/index.js';
import { windowProblem } from '../../window/index.js';
import { counted } from '../counted.js';
import { formatTable } from './table.js';
import { print, printJson } from './terminal.js';

interface MissingPart {
  /** What it is needed for. Only `render` is essential. */
  readonly neededFor: 'render' | 'view' | 'faster draws' | '--validate' | '--backend webgpu';
  readonly message: string;
}

/** What `doctor --json` prints. */
interface Diagnosis {
  readonly node: string;
  readonly platform: string;
  readonly devices: readonly VulkanDeviceInfo[];
  readonly defaultDevice: number | null;
  readonly accelerator: AcceleratorBuild;
  /** Whether Dawn is installed. */
  readonly webgpu: boolean;
  readonly cpu: CpuInfo;
  readonly settings: readonly {
    name: string;
    default: unknown;
    expects: string;
    live: boolean;
    description: string;
  }[];
  readonly missing: readonly MissingPart[];
}

const NO_LAYER =
  "Vulkan's validation layer is not installed. It comes with the Vulkan SDK; on Debian or Ubuntu, run: " +
  'sudo apt-get install vulkan-validationlayers';

async function diagnose(): Promise<Diagnosis> {
  const missing: MissingPart[] = [];
  let devices: VulkanDeviceInfo[] = [];
  let defaultDevice: number | null = null;
  try {
    devices = await listDevices();
    defaultDevice = chooseDevice(devices).index;
    if (!(await hasValidationLayer())) missing.push({ neededFor: '--validate', message: NO_LAYER });
  } catch (error) {
    if (!(error instanceof RenderpipeError)) throw error;
    missing.push({ neededFor: 'render', message: error.message });
  }
  const accelerator = await prepareAccelerator();
  if (accelerator.problem !== null) missing.push({ neededFor: 'faster draws', message: accelerator.problem });
  const noWindow = await windowProblem();
  if (noWindow) missing.push({ neededFor: 'view', message: noWindow });
  const noDawn = dawnProblem();
  if (noDawn) missing.push({ neededFor: '--backend webgpu', message: noDawn });

  return {
    node: process.versions.node,
    platform: `${process.platform} ${process.arch}`,
    devices,
    defaultDevice,
    accelerator,
    webgpu: noDawn === null,
    cpu: describeCpu(),
    settings: Object.entries(settingsTable).map(
      ([name, { default: initial, expects, live, description }]) => ({
        name,
        default: initial,
        expects,
        live,
        description,
      }),
    ),
    missing,
  };
}

function describeDevice(device: VulkanDeviceInfo, isDefault: boolean): string[] {
  const memory = `${(device.memoryBytes / 2 ** 30).toFixed(1)} GiB`;
  const families = device.queueFamilies.map(({ count, ...abilities }, family) => {
    const able = Object.entries(abilities).flatMap(([ability, has]) => (has ? [ability] : []));
    return `queue family ${family}: ${counted(count, 'queue')} for ${able.join(', ') || 'other work'}`;
  });
  const plan = Object.entries(device.queuePlan ?? {}).map(
    ([work, { family, index }]) => `${work} on ${family}.${index}`,
  );
  const details = [
    `${device.type}, Vulkan ${device.apiVersion}, ${memory}, driver ${device.driver}`,
    ...families,
    device.problem ? `cannot be used: ${device.problem}` : `queues used: ${plan.join(', ')}`,
  ];
  return [
    `  ${device.index}: ${device.name}${isDefault ? ' (default)' : ''}`,
    ...details.map((line) => `     ${line}`),
  ];
}

function format({
  node,
  platform,
  devices,
  defaultDevice,
  accelerator,
  webgpu,
  cpu,
  settings,
  missing,
}: Diagnosis): string {
  const none = (lines: string[], word: string) => (lines.length > 0 ? lines : [`  ${word}`]);
  return [
    `Node.js ${node} on ${platform}`,
    '',
    'Vulkan devices',
    ...none(
      devices.flatMap((device) => describeDevice(device, device.index === defaultDevice)),
      'none',
    ),
    '',
    'Vulkan accelerator',
    `  ${accelerator.file === null ? 'not built: draws are translated in TypeScript' : `built: ${accelerator.file}`}`,
    '',
    'WebGPU',
    `  Dawn is ${webgpu ? '' : 'not '}installed (for --backend webgpu, which needs no Vulkan on macOS or Windows)`,
    '',
    'CPU',
    `  ${counted(cpu.logicalCpus, 'hardware thread')}: ${counted(cpu.performanceCores, 'performance core')}, ` +
      counted(cpu.efficiencyCores, 'efficiency core'),
    `  container quota: ${cpu.quota === null ? 'none' : counted(cpu.quota, 'CPU')}`,
    `  default pool: ${counted(cpu.defaultWorkers, 'worker')}`,
    '',
    'Settings and their defaults (--set NAME=VALUE)',
    ...formatTable(settings.map((row) => [row.name, JSON.stringify(row.default), row.description])),
    '',
    'Missing',
    ...none(
      missing.map(({ neededFor, message }) => `  for ${neededFor}: ${message}`),
      'nothing',
    ),
  ].join('\n');
}

/** Exits with status 1 when nothing can be drawn. */
export async function doctor({ json }: { json?: true }): Promise<void> {
  const diagnosis = await diagnose();
  if (json) printJson(diagnosis);
  else print(format(diagnosis));
  if (diagnosis.defaultDevice === null) process.exitCode = 1;
}
