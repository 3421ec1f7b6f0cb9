// What the core's test kit imports from Node. The tests that run in a page use only the first.
export const threadId = crypto.randomUUID();
export const execFile = undefined;
export const fileURLToPath = undefined;
