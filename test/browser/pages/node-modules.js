// What test/support/process.js imports from Node. The tests that use it do not run in a page.
export const execFile = undefined;
export const fileURLToPath = undefined;
