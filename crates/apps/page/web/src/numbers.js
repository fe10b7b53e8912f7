// Numbers and words, and how they are written.

/**
 * The low bound wins if the two cross.
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/** @param {number[]} numbers Too many, perhaps, to be arguments. */
export function greatest(numbers) {
  return numbers.reduce((most, number) => Math.max(most, number), 0);
}

/**
 * The nearest of some sorted numbers past one, going round at the ends.
 * @param {number[]} sorted
 * @param {number} from
 * @param {number} step Its sign is the direction.
 */
export function nextAmong(sorted, from, step) {
  if (step > 0) return sorted.find((number) => number > from) ?? sorted.at(0);
  return sorted.findLast((number) => number < from) ?? sorted.at(-1);
}

/** @param {number} count */
export function grouped(count) {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} text */
export function capital(text) {
  return `${text[0].toUpperCase()}${text.slice(1)}`;
}

/** @param {string} text */
export function sentence(text) {
  return `${capital(text)}.`;
}

/** @param {number} bytes */
export function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${(bytes / 1024 ** power).toFixed(power && 1)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}
