// Makes a checkout ready to run: dependencies, a fresh build and a Vulkan driver. Each step does nothing
// when its result is already there. It imports only Node's own modules, because it runs before `npm ci`.
//   --tests      also the system packages that the tests need
//   --bench      also those that the benchmarks need
//   --no-driver  no system packages at all
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const root = fileURLToPath(new URL('..', import.meta.url));
const buildStamp = join(root, 'node_modules/.cache/renderpipe-build');
const builtEntry = join(root, 'dist/index.js');

/** Each need's packages, by package manager. */
const NEEDS = {
  driver: {
    name: 'a Vulkan driver',
    isMet: hasVulkanDriver,
    'apt-get': ['libvulkan1', 'mesa-vulkan-drivers'],
    dnf: ['vulkan-loader', 'mesa-vulkan-drivers'],
    pacman: ['vulkan-icd-loader', 'vulkan-swrast'],
    zypper: ['libvulkan1', 'libvulkan_lvp'],
    apk: ['vulkan-loader', 'mesa-vulkan-swrast'],
    brew: ['vulkan-loader', 'molten-vk'],
    winget: ['KhronosGroup.VulkanRT'],
  },
  glfw: {
    name: 'GLFW',
    isMet: () => process.platform !== 'linux' || hasLibrary('libglfw.so.3'),
    'apt-get': ['libglfw3'],
    dnf: ['glfw'],
    pacman: ['glfw'],
    zypper: ['libglfw3'],
    apk: ['glfw'],
  },
  display: {
    name: 'a virtual display',
    isMet: () => process.platform !== 'linux' || (onPath('Xvfb') && onPath('xdotool')),
    'apt-get': ['xvfb', 'xauth', 'xdotool'],
    dnf: ['xorg-x11-server-Xvfb', 'xdotool'],
    pacman: ['xorg-server-xvfb', 'xdotool'],
    zypper: ['xorg-x11-server-Xvfb', 'xdotool'],
    apk: ['xvfb', 'xdotool'],
  },
  compiler: {
    name: 'a C compiler',
    isMet: () => Boolean(process.env.CC) || onPath('cc'),
    'apt-get': ['gcc', 'libc6-dev'],
    dnf: ['gcc'],
    pacman: ['gcc'],
    zypper: ['gcc'],
    apk: ['gcc', 'musl-dev'],
  },
  browser: {
    name: 'Chromium',
    isMet: () => onPath('chromium') || onPath('chromium-browser'),
    'apt-get': ['chromium'],
    dnf: ['chromium'],
    pacman: ['chromium'],
    zypper: ['chromium'],
    apk: ['chromium'],
  },
  ffmpeg: {
    name: 'ffmpeg',
    isMet: () => onPath('ffmpeg') || onPath('ffmpeg.exe'),
    'apt-get': ['ffmpeg'],
    dnf: ['ffmpeg'],
    pacman: ['ffmpeg'],
    zypper: ['ffmpeg'],
    apk: ['ffmpeg'],
    brew: ['ffmpeg'],
    winget: ['Gyan.FFmpeg'],
  },
  redis: {
    name: 'a Redis server',
    isMet: () => process.platform === 'win32' || onPath('redis-server'),
    'apt-get': ['redis-server'],
    dnf: ['redis'],
    pacman: ['redis'],
    zypper: ['redis'],
    apk: ['redis'],
    brew: ['redis'],
  },
};

/** A peer of the benchmarks, which no test needs. */
const F3D = {
  name: 'F3D',
  isMet: () => process.platform !== 'linux' || onPath('f3d'),
  'apt-get': ['f3d'],
  dnf: ['f3d'],
  pacman: ['f3d'],
  zypper: ['f3d'],
  apk: ['f3d'],
};

const INSTALL_COMMANDS = {
  'apt-get': 'sudo apt-get install',
  dnf: 'sudo dnf install',
  pacman: 'sudo pacman -S',
  zypper: 'sudo zypper install',
  apk: 'sudo apk add',
  brew: 'brew install',
  winget: 'winget install',
};

function say(message) {
  console.error(`setup: ${message}`);
}

function stop(message) {
  say(message);
  process.exit(1);
}

/** Progress goes to standard error, so that the command which follows set-up has standard output to itself. */
function succeeds(command, args, options) {
  return spawnSync(command, args, { cwd: root, stdio: ['inherit', 2, 2], ...options }).status === 0;
}

function readJson(path) {
  return JSON.parse(readFileSync(join(root, path), 'utf8'));
}

function onPath(program) {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, program)));
}

function hasLibrary(name) {
  const ldconfig = onPath('ldconfig') ? 'ldconfig' : '/sbin/ldconfig';
  const { stdout } = spawnSync(ldconfig, ['-p'], { encoding: 'utf8' });
  // With musl there is no list of libraries.
  return stdout ? stdout.includes(name) : existsSync(join('/usr/lib', name));
}

/** Only the loader knows whether any of the installed drivers has a device that we can use. */
function hasVulkanDriver() {
  const args = ['dist/cli/main.js', 'doctor', '--json'];
  const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: root, encoding: 'utf8' });
  if (!stdout) stop(`renderpipe doctor failed.\n${stderr}`);
  return JSON.parse(stdout).defaultDevice !== null;
}

function checkNode() {
  const wanted = readJson('package.json').engines.node.replace('>=', '');
  if (process.versions.node.localeCompare(wanted, 'en', { numeric: true }) < 0) {
    stop(`renderpipe needs Node.js ${wanted} or later, and this is ${process.versions.node}.`);
  }
}

function dependenciesMatchLock() {
  return Object.entries(readJson('package-lock.json').packages).every(([path, { version, optional }]) => {
    if (path === '' || optional) return true;
    const manifest = join(path, 'package.json');
    return existsSync(join(root, manifest)) && readJson(manifest).version === version;
  });
}

function installDependencies() {
  say('installing dependencies with npm ci');
  const args = ['ci', '--include=dev'];
  // On Windows npm is a batch file, which only a shell can start.
  if (!succeeds('npm', args, { shell: process.platform === 'win32' })) stop('npm ci failed.');
  // Its `prepare` script has just built the package, unless scripts are turned off.
  if (process.env.npm_config_ignore_scripts !== 'true' && existsSync(builtEntry)) stampBuild();
}

/** Changes when any input of the build does, and when something else has rebuilt or removed dist/. */
function buildState() {
  const hash = createHash('sha256');
  const sources = ['src', 'scripts'].flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name)),
  );
  for (const name of [...sources.sort(), 'tsconfig.json', 'package-lock.json']) {
    if (statSync(join(root, name)).isFile()) hash.update(name).update(readFileSync(join(root, name)));
  }
  return `${hash.digest('hex')} ${statSync(builtEntry, { throwIfNoEntry: false })?.mtimeMs}`;
}

function stampBuild() {
  mkdirSync(dirname(buildStamp), { recursive: true });
  writeFileSync(buildStamp, buildState());
}

function buildIfStale() {
  if (existsSync(buildStamp) && readFileSync(buildStamp, 'utf8') === buildState()) return;
  say('building');
  if (!succeeds(process.execPath, ['scripts/build.js'])) stop('the build failed.');
  stampBuild();
}

function packageManager() {
  if (process.platform === 'darwin') return 'brew';
  if (process.platform === 'win32') return 'winget';
  return Object.keys(INSTALL_COMMANDS).find(onPath);
}

function installWithApt(packages) {
  const asRoot = process.getuid() === 0 ? [] : ['sudo'];
  const apt = (...args) => {
    const [command, ...rest] = [...asRoot, 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', ...args];
    return succeeds(command, rest);
  };
  // One unreachable source fails the update, though the packages may come from another.
  apt('update', '-qq');
  return apt('install', '-y', '-qq', '--no-install-recommends', ...packages);
}

function installSystemPackages(needs) {
  const missing = needs.filter((need) => !need.isMet());
  if (missing.length === 0) return;
  const lacks = `this machine lacks ${new Intl.ListFormat('en').format(missing.map((need) => need.name))}`;
  const manager = packageManager();
  if (!manager) stop(`${lacks}. Install what is missing with your package manager, then try again.`);

  const packages = missing.flatMap((need) => need[manager]);
  const byHand = `Run this, then try again:\n  ${INSTALL_COMMANDS[manager]} ${packages.join(' ')}`;
  const isRoot = process.getuid?.() === 0;
  if (manager !== 'apt-get' || !(isRoot || onPath('sudo'))) stop(`${lacks}. ${byHand}`);

  say(`${lacks}; installing ${packages.join(' ')} with apt-get${isRoot ? '' : ', through sudo'}`);
  if (!installWithApt(packages)) stop(`apt-get failed. ${byHand}`);
  const stubborn = missing.find((need) => !need.isMet());
  if (stubborn)
    stop(`there is still no ${stubborn.name.replace(/^a /, '')}. See: node dist/cli/main.js doctor`);
}

const { values: flags } = parseArgs({
  options: { tests: { type: 'boolean' }, bench: { type: 'boolean' }, 'no-driver': { type: 'boolean' } },
});

checkNode();
if (!dependenciesMatchLock()) installDependencies();
buildIfStale();
const needs = flags.bench
  ? [NEEDS.driver, NEEDS.display, NEEDS.compiler, NEEDS.browser, F3D]
  : [NEEDS.driver];
if (!flags['no-driver']) installSystemPackages(flags.tests ? Object.values(NEEDS) : needs);
