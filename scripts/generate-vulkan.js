// Writes src/backends/vulkan/api/generated/ from the Vulkan registry. Only the commands, structs, members and
// constants that the back end's source names are written, so: use a new name, then run this.
// The numbers of SPIR-V's capabilities come from its grammar. Debian has the files in libvulkan-dev and spirv-headers.
//   node scripts/generate-vulkan.js [vk.xml] [spirv.core.grammar.json]
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readRegistry } from './generate-vulkan-registry.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const source = join(root, 'src/backends/vulkan');
const output = join(source, 'api/generated');
const registry = readRegistry(process.argv[2] ?? '/usr/share/vulkan/registry/vk.xml');
const grammar = JSON.parse(
  readFileSync(process.argv[3] ?? '/usr/include/spirv/unified1/spirv.core.grammar.json', 'utf8'),
);

/** These may come with every draw, so their callers fill in memory of their own. */
const PACKED_BY_CALLER = ['vkCmdSetViewport', 'vkCmdSetScissor'];

const named = new Set(
  readdirSync(source, { recursive: true })
    .filter((file) => file.endsWith('.ts') && !file.includes('generated'))
    .flatMap((file) => readFileSync(join(source, file), 'utf8').match(/\w+/g)),
);

/** The declarations of the structs in use, each after those that it refers to. */
const declared = new Map();

/** The codec of one value of a type, as source text. */
function codec(type) {
  const struct = registry.structs.get(type);
  if (!struct) return `c.${registry.scalarOf(type)}`;
  if (!declared.has(type)) {
    const members = struct.members
      .filter(({ name }) => named.has(name) && name !== 'sType')
      .map((member) => `${member.name}: [${member.offset}, ${memberCodec(member, struct)}]`);
    const tag = struct.tag ? `, ${registry.constants.get(struct.tag)}` : '';
    declared.set(type, `export const ${type} = c.struct(${struct.size}, { ${members.join(', ')} }${tag});`);
  }
  return type;
}

function memberCodec({ name, type, pointers, length, countedBy, offset }, struct) {
  if (name === 'pNext') return 'c.chain';
  if (length) return type === 'char' ? `c.chars(${length})` : `c.fixed(${codec(type)}, ${length})`;
  if (pointers === 0) return codec(type);
  if (type === 'char' && pointers === 1) return 'c.text';
  const item = type === 'char' ? 'c.text' : codec(type);
  if (!countedBy) return `c.pointerTo(${item})`;
  const count = struct.members.find((member) => member.name === countedBy);
  return `c.array(${item}${count ? `, ${count.offset - offset}` : ''})`;
}

/** How each C parameter is passed, and what is left of the signature for the caller. */
function describeCommand(name, { parameters, result, reportsStatus }) {
  const isStruct = ({ type }) => registry.structs.has(type) && !PACKED_BY_CALLER.includes(name);
  const last = parameters.at(-1);
  const fills =
    last.pointers > 0 && !last.constant && !reportsStatus && !registry.structs.get(last.type)?.tag;
  const enumerates = fills && parameters.some((other) => other.name === last.countedBy && other.pointers > 0);
  const kinds = parameters.map((parameter) => {
    const { type, pointers, constant, countedBy, length } = parameter;
    const counted = parameters.find((other) => other.countedBy === parameter.name);
    if (parameter.name === 'pAllocator') return 'p.allocator';
    if (fills && parameter === last) {
      return `p.${enumerates ? 'items' : 'output'}(${type === 'void' ? 'c.handle' : codec(type)})`;
    }
    if (enumerates && counted === last) return 'p.itemCount';
    if (counted?.constant && isStruct(counted)) return 'p.length';
    if (pointers === 0 && !length) return `p.${registry.scalarOf(type)}`;
    if (type === 'char') return 'p.text';
    if (constant && isStruct(parameter)) return `p.${countedBy ? 'structs' : 'struct'}(${codec(type)})`;
    return 'p.pointer';
  });
  const returns = { void: 'nothing', VkResult: 'status', VkBool32: 'status' }[result] ?? 'pointer';
  return `${name}: p.command('${returns}', ${kinds.join(', ')}),`;
}

const commands = { global: [], instance: [], device: [] };
const constants = [];
for (const name of [...named].sort()) {
  const command = registry.commands.get(name);
  if (command) commands[command.level].push(describeCommand(name, command));
  if (registry.structs.has(name)) codec(name);
  if (registry.constants.has(name)) constants.push(`export const ${name} = ${registry.constants.get(name)};`);
}
const failures = [...registry.results].filter(([value]) => value < 0);
constants.push(
  '',
  `export const resultNames: Record<number, string> = { ${failures.map(([value, name]) => `[${value}]: '${name}'`)} };`,
);

const table = ([level, lines]) => `\nexport const ${level}Commands = {\n${lines.join('\n')}\n};`;
const tables = Object.entries(commands).map(table).join('\n');
// A capability that became core is listed again, under the name of its extension.
const capabilities = grammar.operand_kinds
  .find(({ kind }) => kind === 'Capability')
  .enumerants.filter(({ value }, index, all) => all[index - 1]?.value !== value)
  .filter(({ enumerant }) => registry.spirvCapabilities.has(enumerant.replace(/(KHR|EXT)$/, '')));
const files = {
  spirv: `export const SpirvCapability = { ${capabilities.map(({ enumerant, value }) => `${enumerant}: ${value}`)} };`,
  constants: constants.join('\n'),
  structs: `import * as c from '../codecs.js';\n\n${[...declared.values()].join('\n')}`,
  commands: `import * as c from '../codecs.js';
import * as p from '../parameters.js';
import * as s from './structs.js';
${tables.replace(/\bVk\w+/g, 's.$&')}`,
};
mkdirSync(output, { recursive: true });
for (const [name, text] of Object.entries(files)) {
  const notice = `// Generated by scripts/generate-vulkan.js from vk.xml, version ${registry.version}. Do not edit.`;
  writeFileSync(join(output, `${name}.ts`), `${notice}\n${text}\n`);
}
execFileSync(process.execPath, ['node_modules/@biomejs/biome/bin/biome', 'format', '--write', output], {
  cwd: root,
  stdio: 'pipe',
});
