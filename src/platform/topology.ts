import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { posix } from 'node:path';

/** The CPUs that this process may use. */
export interface Topology {
  /** Hardware threads within the affinity mask. */
  readonly logicalCpus: number;
  /** Physical cores, counting SMT siblings once. Where all cores are alike, all are performance cores. */
  readonly performanceCores: number;
  readonly efficiencyCores: number;
  /** The numbers of the CPUs of each kind. Empty where the system does not give them. */
  readonly performanceCpus: readonly number[];
  readonly efficiencyCpus: readonly number[];
  /** The container's share of CPU time, in CPUs, or null when there is no limit. */
  readonly quota: number | null;
}

type ReadText = (path: string) => string | undefined;

/** A core this far below the fastest is a little one. Middle clusters and turbo-favoured cores are above it. */
const LITTLE_CAPACITY = 0.6;
const LITTLE_FREQUENCY = 0.75;

/** Reads Linux's /sys and /proc below `root`. Elsewhere every CPU counts as one performance core. */
export function readTopology(root = '/'): Topology {
  const read: ReadText = (path) => {
    try {
      return readFileSync(posix.join(root, path), 'utf8').trim();
    } catch {
      return undefined;
    }
  };
  const online = parseCpuList(read('sys/devices/system/cpu/online'));
  const mask = parseCpuList(read('proc/self/status')?.match(/^Cpus_allowed_list:\s*(.*)$/m)?.[1]);
  const allowed = online.length > 0 && mask.length > 0 ? online.filter((cpu) => mask.includes(cpu)) : online;
  const little = findLittleCpus(read, allowed);
  const big = allowed.filter((cpu) => !little.includes(cpu));
  return {
    logicalCpus: allowed.length || availableParallelism(),
    performanceCores: countCores(read, big) || availableParallelism(),
    efficiencyCores: countCores(read, little),
    performanceCpus: big,
    efficiencyCpus: little,
    quota: readQuota(read),
  };
}

/**
 * One worker for each performance core that the game and render threads leave free, and one for every two
 * efficiency cores. Never under two, so that pipes run side by side on small machines too.
 */
export function defaultWorkerCount(topology: Topology): number {
  return Math.max(2, usableCores(topology) - 2);
}

/** Two efficiency cores count as one, and a container's quota is the limit. */
export function usableCores({ performanceCores, efficiencyCores, quota }: Topology): number {
  const cores = performanceCores + Math.floor(efficiencyCores / 2);
  return Math.min(cores, Math.ceil(quota ?? cores));
}

/** Reads the kernel's list syntax, as in `0-3,8`. */
function parseCpuList(text: string | undefined): number[] {
  return [...(text ?? '').matchAll(/(\d+)(?:-(\d+))?/g)].flatMap(([, first, last = first]) =>
    Array.from({ length: Number(last) - Number(first) + 1 }, (_, step) => Number(first) + step),
  );
}

function countCores(read: ReadText, cpus: readonly number[]): number {
  const siblings = (cpu: number) => read(`sys/devices/system/cpu/cpu${cpu}/topology/thread_siblings_list`);
  return new Set(cpus.map((cpu) => siblings(cpu) ?? String(cpu))).size;
}

function findLittleCpus(read: ReadText, cpus: readonly number[]): number[] {
  const atoms = parseCpuList(read('sys/devices/cpu_atom/cpus'));
  if (atoms.length > 0) {
    const little = cpus.filter((cpu) => atoms.includes(cpu));
    return little.length < cpus.length ? little : [];
  }
  const slowerThan = (share: number, file: string) => {
    const speeds = cpus.map((cpu) => Number(read(`sys/devices/system/cpu/cpu${cpu}/${file}`)));
    if (speeds.some(Number.isNaN)) return undefined;
    return cpus.filter((_, place) => speeds[place] < share * Math.max(...speeds));
  };
  return (
    slowerThan(LITTLE_CAPACITY, 'cpu_capacity') ??
    slowerThan(LITTLE_FREQUENCY, 'cpufreq/cpuinfo_max_freq') ??
    []
  );
}

/** The tightest limit on this process's control group or any group above it, in version 1 or 2. */
function readQuota(read: ReadText): number | null {
  const groups = read('proc/self/cgroup') ?? '';
  const unified = ancestors(groups.match(/^0::(.*)$/m)?.[1]).map(
    (group) => read(`sys/fs/cgroup${group}/cpu.max`)?.split(' ') ?? [],
  );
  const legacy = ancestors(groups.match(/^\d+:(?:[^:]*,)?cpu(?:,[^:]*)?:(.*)$/m)?.[1]).map((group) =>
    ['quota', 'period'].map((part) => read(`sys/fs/cgroup/cpu${group}/cpu.cfs_${part}_us`)),
  );
  const limits = [...unified, ...legacy]
    .map(([quota, period]) => Number(quota) / Number(period))
    .filter((share) => share > 0);
  return limits.length > 0 ? Math.min(...limits) : null;
}

function ancestors(group = '/'): string[] {
  const parent = posix.dirname(group);
  return parent === group ? [group] : [group, ...ancestors(parent)];
}
