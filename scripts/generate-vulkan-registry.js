// Reads vk.xml into constants, struct layouts and command signatures, for 64-bit platforms.
import { readFileSync } from 'node:fs';
import { DOMParser } from '@xmldom/xmldom';

const SCALARS = {
  char: 'u8',
  uint8_t: 'u8',
  int32_t: 'i32',
  uint32_t: 'u32',
  float: 'f32',
  VkBool32: 'bool',
  size_t: 'u64',
  uint64_t: 'u64',
  VkDeviceSize: 'u64',
  VkFlags: 'u32',
  VkSampleMask: 'u32',
};
const BYTES = { u8: 1, i32: 4, u32: 4, f32: 4, bool: 4, u64: 8, handle: 8 };
const FIRST_EXTENSION_VALUE = 1_000_000_000;
const VALUES_FOR_EACH_EXTENSION = 1000;

const children = (node, tag) =>
  Array.from(node.childNodes).filter((child) => child.tagName === tag && isForVulkan(child));
const isForVulkan = (node) => (node.getAttribute('api') ?? 'vulkan').split(',').includes('vulkan');
const childText = (node, tag) => children(node, tag)[0]?.textContent;
const nameOf = (node) => node.getAttribute('name') ?? childText(node, 'name');
const alignUp = (value, alignment) => Math.ceil(value / alignment) * alignment;

export function readRegistry(path) {
  const text = readFileSync(path, 'utf8');
  const xml = new DOMParser().parseFromString(text, 'text/xml').documentElement;
  const types = new Map(children(children(xml, 'types')[0], 'type').map((node) => [nameOf(node), node]));
  const { constants, results } = readConstants(xml);

  function scalarOf(type) {
    const node = types.get(type);
    const category = node.getAttribute('category');
    if (SCALARS[type]) return SCALARS[type];
    if (node.hasAttribute('alias')) return scalarOf(node.getAttribute('alias'));
    if (category === 'bitmask') return scalarOf(childText(node, 'type'));
    if (category === 'handle' || category === 'funcpointer') return 'handle';
    if (category === 'enum') return 'i32';
    throw new Error(`No codec for the type ${type}.`);
  }

  function readDeclaration(node) {
    const code = node.textContent.replace(childText(node, 'comment') ?? '', '');
    const length = code.match(/\[(\w+)\]/)?.[1];
    return {
      name: childText(node, 'name'),
      type: childText(node, 'type'),
      constant: code.trim().startsWith('const'),
      pointers: code.split('*').length - 1,
      length: length && Number(constants.get(length) ?? length),
      countedBy: node.getAttribute('len')?.replace(/,?null-terminated/, ''),
    };
  }

  const isStruct = (type) => ['struct', 'union'].includes(types.get(type)?.getAttribute('category'));

  function layOut(type) {
    const node = types.get(type);
    const nodes = children(node, 'member');
    let size = 0;
    let alignment = 1;
    const members = nodes.map(readDeclaration).map((member) => {
      const item = member.pointers > 0 ? { size: 8, alignment: 8 } : measure(member.type);
      const offset = node.getAttribute('category') === 'union' ? 0 : alignUp(size, item.alignment);
      size = Math.max(size, offset + item.size * (member.length ?? 1));
      alignment = Math.max(alignment, item.alignment);
      return { ...member, offset };
    });
    return { members, size: alignUp(size, alignment), alignment, tag: nodes[0].getAttribute('values') };
  }

  function measure(type) {
    return isStruct(type) ? layOut(type) : { size: BYTES[scalarOf(type)], alignment: BYTES[scalarOf(type)] };
  }

  const commands = new Map();
  for (const node of children(children(xml, 'commands')[0], 'command')) {
    if (node.hasAttribute('alias')) continue;
    const [prototype] = children(node, 'proto');
    const name = childText(prototype, 'name');
    const parameters = children(node, 'param').map(readDeclaration);
    commands.set(name, {
      parameters,
      level: name === 'vkGetDeviceProcAddr' ? 'instance' : levelOf(parameters[0].type),
      result: childText(prototype, 'type'),
      reportsStatus: /TIMEOUT|NOT_READY|SUBOPTIMAL/.test(node.getAttribute('successcodes')),
    });
  }

  return {
    version: text.match(/VK_HEADER_VERSION<\/name> (\d+)/)[1],
    constants,
    results,
    commands,
    spirvCapabilities: new Set(
      Array.from(xml.getElementsByTagName('spirvcapability'), (node) =>
        nameOf(node).replace(/(KHR|EXT)$/, ''),
      ),
    ),
    structs: { has: isStruct, get: (type) => (isStruct(type) ? layOut(type) : undefined) },
    scalarOf,
  };
}

function levelOf(firstParameter) {
  if (['VkInstance', 'VkPhysicalDevice'].includes(firstParameter)) return 'instance';
  return ['VkDevice', 'VkQueue', 'VkCommandBuffer'].includes(firstParameter) ? 'device' : 'global';
}

/** Constants as source text, and the names of result codes by value. */
function readConstants(xml) {
  const constants = new Map();
  const results = new Map();
  for (const node of Array.from(xml.getElementsByTagName('enum')).filter(isForVulkan)) {
    const value = constantValue(node);
    if (value === undefined) continue;
    constants.set(nameOf(node), value);
    if (nameOf(node.parentNode) === 'VkResult' || /^VK_ERROR_\w+_KHR$/.test(nameOf(node))) {
      if (!/VIDEO/.test(nameOf(node))) results.set(Number(value), nameOf(node));
    }
  }
  return { constants, results };
}

function constantValue(node) {
  if (node.hasAttribute('bitpos')) return `0x${(1n << BigInt(node.getAttribute('bitpos'))).toString(16)}`;
  if (node.hasAttribute('offset')) {
    const extension = node.getAttribute('extnumber') ?? node.parentNode.parentNode.getAttribute('number');
    const block = FIRST_EXTENSION_VALUE + (extension - 1) * VALUES_FOR_EACH_EXTENSION;
    return `${node.getAttribute('dir') ?? ''}${block + Number(node.getAttribute('offset'))}`;
  }
  const value = node.getAttribute('value') ?? undefined;
  return (
    { '(~0U)': '0xffffffff', '(~0ULL)': '0xffffffffffffffffn' }[value] ?? value?.replace(/(\.\d+)F$/, '$1')
  );
}
