export {};

declare module '../base/errors.js' {
  interface ErrorCodes {
    /** A file cannot be written. */
    RP_FILE_UNWRITABLE: true;
    /** MP4 needs the program `ffmpeg`, which is not installed or cannot be started. */
    RP_NO_FFMPEG: true;
    /** An animation's encoder failed, or `ffmpeg` ended early. */
    RP_ENCODER_FAILED: true;
  }
}
