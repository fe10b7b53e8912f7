// Random choices that are the same in each run. `ISASCOPE_TEST_SEED` gives others.

export const SEED = Number(process.env.ISASCOPE_TEST_SEED ?? 1);

/** Returns `below`, for a whole number under a limit, and `among`, for an item of a list. */
export function seeded(salt) {
  // Park and Miller's generator.
  let state = [...salt].reduce((sum, it) => (31 * sum + it.charCodeAt(0)) % 2147483646, SEED) + 1;
  const below = (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
  return { below, among: (all) => all[below(all.length)] };
}
