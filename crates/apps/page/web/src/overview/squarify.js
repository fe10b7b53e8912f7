// Areas as rectangles that fill a box.

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

/**
 * Bruls, Huizing and van Wijk's layout: a strip along the shorter side takes one more tile for as
 * long as that makes its worst tile squarer.
 * @param {number[]} weights
 * @param {Box} room
 */
export function squarify(weights, { x, y, width, height }) {
  const sum = (/** @type {number[]} */ numbers) => numbers.reduce((all, each) => all + each, 0);
  const scale = (width * height) / sum(weights);
  const areas = weights.map((weight) => weight * scale);
  /** @type {Box[]} */
  const boxes = [];
  while (areas.length > 0) {
    const [side, isUpright] = [Math.min(width, height), width >= height];
    const worst = (/** @type {number} */ count) => {
      const square = (sum(areas.slice(0, count)) / side) ** 2;
      return Math.max(...areas.slice(0, count).map((it) => Math.max(it / square, square / it)));
    };
    let count = 1;
    while (count < areas.length && worst(count + 1) <= worst(count)) count++;
    const strip = areas.splice(0, count);
    const depth = sum(strip) / side;
    let along = 0;
    for (const length of strip.map((area) => area / depth)) {
      if (isUpright) boxes.push({ x, y: y + along, width: depth, height: length });
      else boxes.push({ x: x + along, y, width: length, height: depth });
      along += length;
    }
    if (isUpright) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
  }
  return boxes;
}
