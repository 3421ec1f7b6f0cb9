/** The widths of pictures for which faults.js makes the driver fail. */
export const WIDTH = { losesDeviceOnce: 7, losesDevice: 11, hangsDevice: 13 };
