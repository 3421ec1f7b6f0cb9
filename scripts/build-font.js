// Writes the overlay's default font into a module, so that Node and every bundler load it in the same way.
import { readFileSync, writeFileSync } from 'node:fs';

const read = (file) => readFileSync(new URL(import.meta.resolve(`@fontsource/inter/${file}`)));

// The licence must stay with each copy of the font, and minifiers can keep a comment that starts like this.
writeFileSync(
  new URL('../dist/overlay/default-font.js', import.meta.url),
  `/*! ${read('LICENSE')} */\n` +
    `export const defaultFontFile = '${read('files/inter-latin-500-normal.woff').toString('base64')}';\n`,
);
