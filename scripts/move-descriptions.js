// A program can read a built-in setting's description only through `settingsTable`. This plugin moves the descriptions
// from their declarations into a pure call that gives that export, so a bundler drops them from a page that does not
// import it (test/browser/packed.check.js).
import MagicString from 'magic-string';
import { Visitor } from 'rolldown/utils';

/** `entry` is the module that exports the table and imports all the declarations. */
export function moveDescriptions(settingsTable, entry) {
  const descriptions = Object.fromEntries(
    Object.entries(settingsTable).map(([name, { description }]) => [name, description]),
  );
  const describedTable = `
import { settingsTable as declaredSettings } from './core.js';
function describeSettings(descriptions) {
  for (const name in descriptions) declaredSettings[name].description = descriptions[name];
  return declaredSettings;
}
export const settingsTable = /* @__PURE__ */ describeSettings(${JSON.stringify(descriptions, null, 2)});
`;
  return {
    name: 'move-descriptions',
    transform(code, id) {
      if (id !== entry && !code.includes('= defineSettings(')) return null;
      const text = new MagicString(code);
      if (id === entry) text.append(describedTable);
      new Visitor({
        Property({ key, value }) {
          const [before, last] = value.arguments?.slice(-2) ?? [];
          if (last?.type === 'Literal' && last.value === descriptions[key.value ?? key.name])
            text.remove(before.end, last.end);
        },
      }).visit(this.parse(code));
      return { code: text.toString(), map: text.generateMap({ hires: 'boundary' }) };
    },
  };
}
