export {};

declare module '../base/errors.js' {
  interface ErrorCodes {
    /** A file is missing or cannot be read. */
    RP_FILE_UNREADABLE: true;
    /** A model is damaged or breaks the rules of glTF. */
    RP_BAD_MODEL: true;
    /** A model needs a glTF version or extension that is not supported. */
    RP_UNSUPPORTED_MODEL: true;
    /** A zip has several models, and none was chosen. */
    RP_AMBIGUOUS_MODEL: true;
    /** A model is past a stated limit. */
    RP_MODEL_TOO_LARGE: true;
    /** An image for `loadImage` or `loadEnvironment` is damaged, in an unknown format, or past a stated limit. */
    RP_BAD_IMAGE: true;
  }
}
