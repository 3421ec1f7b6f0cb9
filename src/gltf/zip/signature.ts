// Tells a zip by its content. The rest of this folder is loaded only for one.
const END = { signature: 'PK\x05\x06', bytes: 22 };

/** A local header, the end of an empty zip, or the mark of a zip that could have been split. */
const STARTS = ['PK\x03\x04', END.signature, 'PK\x07\x08', 'PK00'];

export function isZip(bytes: Uint8Array): boolean {
  const signatureAt = (at: number) => String.fromCharCode(...bytes.subarray(at, at + 4));
  // The last part of a split zip starts with anything, and it is the one that is named .zip.
  const endsAsZip = signatureAt(-END.bytes) === END.signature && signatureAt(0) !== 'glTF';
  return STARTS.includes(signatureAt(0)) || endsAsZip;
}
