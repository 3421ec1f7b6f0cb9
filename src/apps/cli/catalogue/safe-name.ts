// Makes text from a file fit to be a part of a file's name, by the same rules on every system.
import { createHash } from 'node:crypto';

/** What separates folders, what Windows forbids, what acts on a terminal, and what macOS refuses to store. */
const FORBIDDEN = /[/\\<>:"|?*\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\p{Noncharacter_Code_Point}]/gu;
/** A leading dot hides a file, a dash makes it a flag, and a tilde a home folder. Windows drops trailing dots. */
const FORBIDDEN_AT_ENDS = /^[.~-]|\.$/g;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)/i;

export const TAG = /~[\da-f]{8}/g;

/** What sets a name apart from those of everything with another `identity`. */
export function tagOf(identity: string): string {
  return `~${createHash('sha256').update(identity).digest('hex').slice(0, 8)}`;
}

/** It takes `mostBytes` of UTF-8 at most, with the tag. Text that is cut short always gets a tag. */
export function safeName(text: string, mostBytes: number, tag = ''): string {
  const name = text.normalize().trim().replace(FORBIDDEN, '_').replace(FORBIDDEN_AT_ENDS, '_') || 'unnamed';
  if (Buffer.byteLength(name + tag) <= mostBytes) return name + tag;
  const end = tag || tagOf(text);
  const { read } = new TextEncoder().encodeInto(name, new Uint8Array(mostBytes - end.length));
  return name.slice(0, read) + end;
}

/** For the whole name of a file or folder. On Windows, `nul.png` is not a file. */
export function avoidDevices(name: string): string {
  return WINDOWS_DEVICE.test(name) ? `_${name}` : name;
}

/** Equal for any two paths that some file system takes for one. */
export function folded(path: string): string {
  return path
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .normalize('NFD')
    .toLowerCase()
    .toUpperCase();
}
