// The types that name something in one memory, and have no translation for the other.
import { quote } from '../base/errors.js';
import { type MirroredTable, needsIsolation } from '../memory/peer.js';

const QUOTED = /"(?:[^"\\]|\\.)*"/g;

/** The names of fields, tables and enum values are users' text, and may spell anything. */
function typesIn(signature: string): string {
  return signature.replaceAll('handle "rhiList"', 'rhiList').replace(QUOTED, '');
}

export function checkCommand(owner: string, args: string, result: string): void {
  if (/commandList|rhiList/.test(typesIn(args))) {
    throw needsIsolation(
      `${owner} cannot take a list from the page`,
      'Submit the list, or record it in a command',
    );
  }
  if (/commandList|rhiList|event/.test(typesIn(result))) {
    throw needsIsolation(`${owner} cannot return a list or an event`, 'Pass it an event to trigger');
  }
}

export function checkTable(table: MirroredTable): void {
  if (!typesIn(table.signature).includes('event') || !table.isKnownEverywhere()) return;
  throw needsIsolation(`table ${quote(table.name)} cannot hold events`, 'Pass them as arguments');
}
