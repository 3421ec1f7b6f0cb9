/** The command line's flag for one of the studio's options, such as `--tone-mapping` for `toneMapping`. */
export const flagOf = (option: string): string =>
  `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
