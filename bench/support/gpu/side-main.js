// The process of one side. It calls one export with the module's name, and then serves the methods that this gave.
const [file, name, module] = process.argv.slice(2);
const side = await (await import(file))[name](module);

process.on('message', async ({ method, args }) => process.send(await side[method](...args)));
process.on('disconnect', () => process.exit());
process.send(side.name);
