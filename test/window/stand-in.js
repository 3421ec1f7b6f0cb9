// Plays window systems that this machine lacks, over the real GLFW and Vulkan driver. Every thread loads it first.
//
// As on Windows, a swapchain call on another thread sends a message, and blocks until the main thread has pumped. As on
// macOS, GLFW takes a Vulkan loader. And any call that involves a window can be made to fail.
import { createRequire } from 'node:module';
import { getEnvironmentData, isMainThread, setEnvironmentData } from 'node:worker_threads';

const SENDS_MESSAGE = /^vk(CreateSwapchain|DestroySwapchain|AcquireNextImage|QueuePresent)KHR$/;
const FALLIBLE = [
  'glfwCreateWindowSurface',
  'vkGetPhysicalDeviceSurfaceSupportKHR',
  'vkGetPhysicalDeviceSurfaceCapabilitiesKHR',
  'vkCreateSwapchainKHR',
  'vkGetSwapchainImagesKHR',
  'vkAcquireNextImageKHR',
  'vkQueuePresentKHR',
];
const OUT_OF_DATE = -1000001004;
const [MESSAGES, CALL, RESULT, TIMES, SWAPCHAINS, SEMAPHORE] = [0, 1, 2, 3, 4, 8];

if (isMainThread) setEnvironmentData('window stand-in', new Int32Array(new SharedArrayBuffer(64)));
const words = getEnvironmentData('window stand-in');

const koffi = createRequire(import.meta.url)('koffi').default;
const { load } = koffi;

// A native wait, because Node can interrupt Atomics.wait but not SendMessage.
const semaphore = words.subarray(SEMAPHORE);
const semaphoreWait = load(null).func('int sem_wait(void *)');
const semaphorePost = load(null).func('int sem_post(void *)');
if (isMainThread) load(null).func('int sem_init(void *, int, unsigned int)')(semaphore, 0, 0);

/** What this thread has asked of GLFW, apart from pumping. */
export const glfwCalls = [];
export let pumps = 0;

export const hasMessage = () => Atomics.load(words, MESSAGES) > 0;
export const liveSwapchains = () => Atomics.load(words, SWAPCHAINS);
export const failuresLeft = () => Atomics.load(words, TIMES);

/** The next `times` calls of this name fail with a VkResult. */
export function fail(name, result, times) {
  words[CALL] = FALLIBLE.indexOf(name);
  words[RESULT] = result;
  Atomics.store(words, TIMES, times);
}

function takeFailure(name) {
  if (failuresLeft() === 0 || FALLIBLE[words[CALL]] !== name) return undefined;
  Atomics.sub(words, TIMES, 1);
  return words[RESULT];
}

function sendMessage() {
  Atomics.add(words, MESSAGES, 1);
  while (semaphoreWait(semaphore) !== 0);
}

function answerMessages() {
  pumps++;
  if (Atomics.exchange(words, MESSAGES, 0) > 0) semaphorePost(semaphore);
}

function playGlfw(library) {
  const func = (declaration, ...types) => {
    const [name] = declaration.match(/glfw\w+/);
    const native = name === 'glfwInitVulkanLoader' ? () => {} : library.func(declaration, ...types);
    return (...args) => {
      if (name === 'glfwPollEvents') answerMessages();
      else glfwCalls.push({ name, args });
      return takeFailure(name) ?? native(...args);
    };
  };
  return { func, symbol: (name) => library.symbol(name) };
}

// The ES module takes its exports from this object, when it is first imported.
koffi.load = (file) => (/glfw/.test(file) ? playGlfw(load(file)) : load(file));

const { VulkanError } = await import('../../dist/backends/vulkan/api/bind.js');
const { systemLibrary } = await import('../../dist/backends/vulkan/api/library.js');

function playVulkan(name, command) {
  return (...args) => {
    if (!isMainThread && SENDS_MESSAGE.test(name)) sendMessage();
    const failure = takeFailure(name);
    // The bindings do not throw this one: they return it, or the handle that was never written.
    if (failure === OUT_OF_DATE) return name === 'vkCreateSwapchainKHR' ? 0n : failure;
    if (failure !== undefined) throw new VulkanError(name, failure);
    const result = command(...args);
    if (name === 'vkCreateSwapchainKHR') Atomics.add(words, SWAPCHAINS, 1);
    if (name === 'vkDestroySwapchainKHR') Atomics.sub(words, SWAPCHAINS, 1);
    return result;
  };
}

for (const kind of ['instanceApi', 'deviceApi']) {
  const bind = systemLibrary[kind];
  systemLibrary[kind] = (...args) => {
    const table = bind(...args);
    for (const name in table) if (name.endsWith('KHR')) table[name] = playVulkan(name, table[name]);
    return table;
  };
}
