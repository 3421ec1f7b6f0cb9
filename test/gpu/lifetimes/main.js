// Runs the named programs of a module in turn, and prints the name of each that ends well.
import { install } from './driver.js';

install();
const [url, ...names] = process.argv.slice(2);
const { programs } = await import(url);

for (const name of names) {
  try {
    await programs[name]();
    console.log(name);
  } catch (error) {
    console.error(name, error);
  }
}
