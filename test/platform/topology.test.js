import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { expect, onTestFinished, test } from 'vitest';
import { defaultWorkerCount, readTopology } from '../../dist/platform/topology.js';
import { defaultPoolSize } from '../../dist/runtime/plan.js';

/** Reads a made-up system. Each CPU is a record of the files in its sysfs folder. */
function topologyOf(cpus, { mask = `0-${cpus.length - 1}`, files = {} } = {}) {
  const root = mkdtempSync(join(tmpdir(), 'topology-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const cpuFiles = cpus.flatMap((cpu, number) =>
    Object.entries(cpu).map(([name, text]) => [`sys/devices/system/cpu/cpu${number}/${name}`, text]),
  );
  const system = cpus.length > 0 && {
    'sys/devices/system/cpu/online': `0-${cpus.length - 1}`,
    'proc/self/status': `Name:\tnode\nCpus_allowed:\tff\nCpus_allowed_list:\t${mask}\nMems_allowed:\t1`,
  };
  for (const [path, text] of [...Object.entries({ ...system, ...files }), ...cpuFiles]) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), `${text}\n`);
  }
  return readTopology(root);
}

const repeat = (count, make) => Array.from({ length: count }, (_, number) => make(number));
const smtPairs = (count) => repeat(count, (n) => ({ 'topology/thread_siblings_list': `${n & ~1}-${n | 1}` }));
const hybrid = [...smtPairs(16), ...repeat(8, (n) => ({ 'topology/thread_siblings_list': 16 + n }))];
const atoms = { 'sys/devices/cpu_atom/cpus': '16-23' };

test("a phone's prime and middle cores are big, and its pool leaves room for the game and render threads", () => {
  const capacities = [325, 325, 325, 325, 828, 828, 828, 1024];
  const phone = topologyOf(capacities.map((capacity) => ({ cpu_capacity: capacity })));
  expect(phone).toMatchObject({ performanceCpus: [4, 5, 6, 7], efficiencyCpus: [0, 1, 2, 3], quota: null });
  expect(defaultWorkerCount(phone)).toBe(4);
});

test('without capacities, top frequencies tell little cores from big, but not from favoured ones', () => {
  const clocked = (rates) => topologyOf(rates.map((rate) => ({ 'cpufreq/cpuinfo_max_freq': rate * 1000 })));
  expect(clocked([1800, 1800, 2800, 2800]).efficiencyCpus).toEqual([0, 1]);
  expect(clocked([4700, 4700, 5200, 4900]).efficiencyCpus).toEqual([]);
});

test("a hybrid desktop's SMT siblings count once, and its efficiency cores as half", () => {
  const desktop = topologyOf(hybrid, { files: atoms });
  expect(desktop).toMatchObject({ logicalCpus: 24, performanceCores: 8, efficiencyCores: 8 });
  expect(defaultWorkerCount(desktop)).toBe(10);
});

test('only CPUs in the affinity mask count, and the best of those are the performance cores', () => {
  const masked = topologyOf(hybrid, { files: atoms, mask: '0-3,6,16' });
  expect(masked).toMatchObject({ logicalCpus: 6, performanceCores: 3, efficiencyCpus: [16] });
  const onlyAtoms = topologyOf(hybrid, { files: atoms, mask: '16-23' });
  expect(onlyAtoms).toMatchObject({ performanceCores: 8, efficiencyCores: 0 });
});

test("a container's pool follows the tightest quota above it", () => {
  const files = {
    'proc/self/cgroup': '0::/pods/app',
    'sys/fs/cgroup/pods/cpu.max': '550000 100000',
    'sys/fs/cgroup/pods/app/cpu.max': 'max 100000',
    'sys/fs/cgroup/cpu.max': '1600000 100000',
  };
  const container = topologyOf(smtPairs(64), { files });
  expect(container.quota).toBe(5.5);
  expect(defaultWorkerCount(container)).toBe(4);
});

test('a version 1 quota is read, -1 is no quota, and half a CPU still gets two workers', () => {
  const withQuota = (quota) => ({
    files: {
      'proc/self/cgroup': '5:cpuset:/other\n4:cpu,cpuacct:/docker/abc',
      'sys/fs/cgroup/cpu/cpu.cfs_quota_us': quota,
      'sys/fs/cgroup/cpu/cpu.cfs_period_us': 100000,
    },
  });
  const small = topologyOf(smtPairs(8), withQuota(50000));
  expect([small.quota, defaultWorkerCount(small)]).toEqual([0.5, 2]);
  expect(topologyOf(smtPairs(8), withQuota(-1)).quota).toBeNull();
});

test('the pool of a large server stops at 28', () => {
  expect(defaultPoolSize(defaultWorkerCount(topologyOf(smtPairs(128))))).toBe(28);
});

test('a system without sysfs counts every CPU as a performance core', () => {
  expect(topologyOf([])).toMatchObject({ performanceCores: availableParallelism(), efficiencyCpus: [] });
});

test.runIf(process.platform === 'linux')('pinning moves the calling thread and no other', async () => {
  const before = readTopology();
  const last = before.performanceCpus.at(-1);
  const worker = new Worker(new URL('./pinned-thread.js', import.meta.url), {
    workerData: { ...before, efficiencyCpus: [last] },
  });
  const result = await new Promise((resolve, reject) => worker.on('message', resolve).on('error', reject));
  expect(result).toEqual({ onUniformCpu: false, pinned: true, allowed: String(last) });
  expect(readTopology()).toEqual(before);
});
