// From the bytes of an entry's name to its path within the zip.
import { memoize } from '../../model/index.js';
import { segmentsOf } from '../uris.js';

/**
 * What a name may be in if it is not UTF-8. The format says CP437, but Windows writes its own region's code page, and
 * records nothing of which. Only a match with a URI of the model can tell.
 */
export const CODE_PAGES = ['cp437', 'gbk', 'shift_jis', 'euc-kr', 'big5', 'ibm866', 'windows-1252'] as const;
export type CodePage = (typeof CODE_PAGES)[number];

/** `TextDecoder` lacks this one. */
const CP437_FROM_128 =
  'ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐' +
  '└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0';

const decoderOf = memoize((encoding: string) => new TextDecoder(encoding));

/** macOS writes UTF-8 without the flag that says so, so the bytes decide. */
function decode(name: Uint8Array, codePage: CodePage): string {
  const text = decoderOf('utf-8').decode(name);
  if (!text.includes('\ufffd')) return text;
  if (codePage !== 'cp437') return decoderOf(codePage).decode(name);
  return Array.from(name, (byte) => CP437_FROM_128[byte - 128] ?? String.fromCharCode(byte)).join('');
}

/** With forward slashes, composed accents, and no drive or leading slash. It starts with `..` if it leads outside. */
export function cleanPath(path: string): string {
  return segmentsOf(path.replaceAll('\\', '/').replace(/^[a-z]:\//i, ''))
    .join('/')
    .normalize('NFC');
}

export const leadsOutside = (path: string): boolean => /^\.\.(\/|$)/.test(path);

export function pathOf(name: Uint8Array, codePage: CodePage = 'cp437'): string {
  return cleanPath(decode(name, codePage));
}

export function isFolder({ name, size }: { name: Uint8Array; size: number }): boolean {
  return size === 0 && /(^|[/\\])$/.test(decode(name, 'cp437'));
}

/** What macOS and version control leave in a folder, such as `__MACOSX/._chair.gltf`. */
export const isHidden = (path: string): boolean => /(^|\/)(\.|__MACOSX\/)/.test(path);
