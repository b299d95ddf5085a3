// @ts-check
// The data of a run, and where things are at a tick. Lengths are in centimetres.

/** @typedef {[tick: number, x: number, y: number, z: number]} Point */
/** @typedef {[x: number, y: number, z: number]} Place */
/** @typedef {[x: number, y: number]} Pixel */
/** @typedef {'player' | 'beast' | 'solid' | 'breakable' | 'charge' | 'projectile' | 'loot' | 'fire'} Look */
/**
 * @typedef {object} Figure
 * @property {string} name
 * @property {Look} look
 * @property {Point[]} track Starts when the figure appears.
 * @property {[tick: number, health: number][]} [health] Each change.
 * @property {number} [until] The tick on which it went.
 * @property {[size: Place, yaw: number]} [block]
 * @property {number} [smoke] The radius of its cloud.
 * @property {number} [reach] The radius in which a fire burns, or a mine is set off.
 */
/** @typedef {[target: number, damage: number, covered: boolean]} Strike The target is an index of a figure. */
/** @typedef {{tick: number, at: Place, radius: number, name?: string, strikes?: Strike[]}} Ring */
/** @typedef {{area: [x: number, z: number, width: number, depth: number], url: string}} Picture */
/**
 * @typedef {object} Scene
 * @property {number} last_tick
 * @property {number} ticks_per_second
 * @property {Picture[]} level The level from above, coarse before fine.
 * @property {Figure[]} figures
 * @property {Ring[]} blasts
 * @property {Ring[]} flashes
 * @property {Ring[]} noises
 * @property {Ring[]} zones
 */

/** @type {(point: Point) => Place} */
const placeOf = ([, x, y, z]) => [x, y, z];

/** @type {(figure: Figure, tick: number) => Place} */
function placeAt({ track }, tick) {
  const next = track.findIndex((point) => point[0] > tick);
  const to = track[next < 0 ? track.length - 1 : next];
  const from = next > 0 ? track[next - 1] : to;
  const share = from === to ? 0 : (tick - from[0]) / (to[0] - from[0]);
  /** @type {(axis: number) => number} */
  const mix = (axis) => from[axis] + (to[axis] - from[axis]) * share;
  return [mix(1), mix(2), mix(3)];
}

/** @type {(figure: Figure, tick: number) => number | undefined} */
const healthAt = (figure, tick) => figure.health?.findLast((change) => change[0] <= tick)?.[1];

/**
 * The point of a figure's outline that is nearest to `from`, or a character's feet.
 * @type {(figure: Figure, tick: number, from: Place) => Place}
 */
function nearestPoint(figure, tick, from) {
  const [x, y, z] = placeAt(figure, tick);
  const [[width, , depth], yaw] = figure.block ?? [[0, 0, 0], 0];
  const [cos, sin, dx, dz] = [Math.cos(yaw), Math.sin(yaw), from[0] - x, from[2] - z];
  const along = Math.max(-width / 2, Math.min(width / 2, dx * cos - dz * sin));
  const across = Math.max(-depth / 2, Math.min(depth / 2, dx * sin + dz * cos));
  return [x + along * cos + across * sin, y, z - along * sin + across * cos];
}

/** @type {(figure: Figure) => boolean} */
const isFloor = ({ block }) => block !== undefined && block[0][1] * 4 < Math.min(block[0][0], block[0][2]);
