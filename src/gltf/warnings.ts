/** docs/reference/gltf.md says what each means. */
type WarningCode =
  | 'RP_EXTENSION_IGNORED'
  | 'RP_TEXTURE_IGNORED'
  | 'RP_POINTER_IGNORED'
  | 'RP_INSTANCES_IGNORED'
  | 'RP_PRIMITIVE_SKIPPED'
  | 'RP_NOT_FINITE'
  | 'RP_NOTHING_TO_DRAW';

/** What a file asks for and will not get. Each warning is given once, and starts with its code as an error does. */
export class Warnings {
  readonly #given = new Set<string>();

  add(code: WarningCode, sentence: string): void {
    this.#given.add(`${code}: ${sentence}`);
  }

  list(): string[] {
    return [...this.#given];
  }
}
