export {};

declare module '../base/errors.js' {
  interface ErrorCodes {
    /** The call needs a back end, and none was given. */
    RP_NO_BACKEND: true;
    /** A descriptor is malformed or contradicts itself. */
    RP_BAD_DESCRIPTOR: true;
    /** A range lies outside its resource, or is misaligned. */
    RP_OUT_OF_BOUNDS: true;
    /** A resource is used in a way that it was not created for. */
    RP_WRONG_USAGE: true;
    /** A draw or dispatch lacks a pipeline, bind group or buffer. */
    RP_UNBOUND: true;
    /** A pipeline, bind group or attachment does not match where it is used. */
    RP_INCOMPATIBLE: true;
    /** An RHI list is finished, in use by another task, or has something left open. */
    RP_RHI_LIST_STATE: true;
    /** A shader does not compile, or does not match its pipeline. */
    RP_BAD_SHADER: true;
    /** There is no graphics library or driver. */
    RP_NO_DRIVER: true;
    /** No device fits the choice or the requirements. */
    RP_NO_DEVICE: true;
    /** The device or back end lacks a feature, or a limit of it is exceeded. */
    RP_UNSUPPORTED: true;
    /** The device has no memory left, or the heap cannot be reserved. */
    RP_OUT_OF_MEMORY: true;
    /** The device was lost. */
    RP_DEVICE_LOST: true;
    /** A graphics API call failed. */
    RP_API_FAILED: true;
    /** A window cannot be opened or presented to. */
    RP_NO_WINDOW: true;
  }
}
