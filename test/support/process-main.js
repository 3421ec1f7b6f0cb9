// The main module of a process that `inProcess` starts.
const [programs, name, args] = process.argv.slice(2);

(await import(programs))[name](...JSON.parse(args));
