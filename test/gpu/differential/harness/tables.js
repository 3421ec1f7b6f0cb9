// The two forms in which cases are written. A case is `{ name, run(t) }`.

/** `bodies` maps each promise to the function that shows it. */
export const cases = (topic, bodies) =>
  Object.entries(bodies).map(([promise, run]) => ({ name: `${topic}: ${promise}`, run }));

/** One case for each row, which `run(t, row)` receives. */
export const variants = (topic, run, rows) =>
  Object.entries(rows).map(([promise, row]) => ({ name: `${topic}: ${promise}`, run: (t) => run(t, row) }));

export const rowsFor = (values, name) => Object.fromEntries(values.map((value) => [name(value), value]));

/**
 * Validation rules. A row is `[accepted, ...refused]`: arguments for `attempt(t, argument)` on both sides of a boundary.
 * The refusal is `refusal`, unless the row ends in `at(another)`.
 */
export function rules(topic, refusal, attempt, rows) {
  return variants(
    topic,
    async (t, [accepted, ...rest]) => {
      const expected = rest.at(-1)?.refusal ?? refusal;
      await t.step('accepted', () => attempt(t, accepted), null);
      for (const [index, refused] of rest.filter((value) => !value?.refusal).entries()) {
        await t.refused(expected, () => attempt(t, refused), `refused ${index + 1}`);
      }
    },
    rows,
  );
}

export const at = (refusal) => ({ refusal });

/** An argument that needs objects is a function of `t`. */
export const given = (t, argument) => (typeof argument === 'function' ? argument(t) : argument);
