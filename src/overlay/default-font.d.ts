// scripts/build-font.js writes this module.

/** A WOFF file, as base64. */
export const defaultFontFile: string;
