// A profile's samples as shading.

/**
 * Shades a part of the page by its samples. The root keeps small shares in sight.
 * @param {HTMLElement} made
 * @param {number} samples
 * @param {number} most
 */
export function heated(made, samples, most) {
  if (samples > 0) {
    made.classList.add("hot");
    made.style.setProperty("--heat", Math.sqrt(samples / most).toFixed(2));
  }
  return made;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function share(part, whole) {
  const rounded = Math.round((100 * part) / whole);
  return rounded === 0 && part > 0 ? "<1%" : `${rounded}%`;
}

/**
 * @param {number[]} samples For each row.
 * @param {number[]} rows
 */
export function sumOver(samples, rows) {
  return rows.reduce((sum, row) => sum + samples[row], 0);
}
