export {};

declare module '../base/errors.js' {
  interface ErrorCodes {
    /** A file cannot be written. */
    RP_FILE_UNWRITABLE: true;
    /** MP4 needs the program `ffmpeg`, which is not installed or cannot be started. */
    RP_NO_FFMPEG: true;
    /** An animation's encoder failed, or `ffmpeg` ended early. */
    RP_ENCODER_FAILED: true;
    /** The studio worked on a call for longer than its `timeout`. */
    RP_TIMEOUT: true;
    /** A model has warnings, and `strict` was asked for. */
    RP_STRICT: true;
    /** The studio's process could not start, or died twice while it worked on this call. */
    RP_STUDIO_FAILED: true;
  }
}
