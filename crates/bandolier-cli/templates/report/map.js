// @ts-check
// Draws the scene from above at one moment. X runs to the right and Z down the page.

/** @typedef {{paths: boolean, blasts: boolean, flashes: boolean, noise: boolean, names: boolean}} Layers */

const CHARACTER_RADIUS = 40;
/** Seconds for which a blast or a noise stays lit. */
const AFTERGLOW = 1.5;
/** With more paths than this, the map shows only the last moments and not the whole run. */
const MOST_PATHS = 40;
/** Of each sort of ring, only the latest few are named. */
const MOST_RING_LABELS = 4;
const INKS = {
  player: 'player',
  beast: 'beast',
  solid: 'solid',
  breakable: 'built',
  charge: 'blast',
  projectile: 'blast',
  loot: 'loot',
  fire: 'blast',
};

class MapView {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Scene} scene
   */
  constructor(canvas, scene) {
    this.canvas = canvas;
    this.scene = scene;
    this.level = scene.level.map(({ area, url }) => ({ area, image: Object.assign(new Image(), { src: url }) }));
    this.isCrowded = scene.figures.filter((figure) => figure.track.length > 1).length > MOST_PATHS;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    /** The place in the middle, and the pixels to a centimetre. */
    this.camera = { x: 0, z: 0, scale: 1 };
    this.size = { width: 0, height: 0 };
    /** @type {Record<string, string>} */
    this.colors = {};
    this.layout = new LabelLayout(this.size, []);
  }

  /** Reads the canvas's size and the colour scheme. */
  measure() {
    this.size = { width: this.canvas.clientWidth, height: this.canvas.clientHeight };
    const style = getComputedStyle(this.canvas);
    for (const name of ['paper', 'grid', 'ink', 'quiet', 'noise', ...Object.values(INKS)]) {
      this.colors[name] = style.getPropertyValue(`--${name}`);
    }
  }

  /** Frames every path and blast. */
  fit() {
    let [left, right, top, bottom] = [Infinity, -Infinity, Infinity, -Infinity];
    /** @type {(x: number, z: number, reach: number) => void} */
    const include = (x, z, reach) => {
      [left, right] = [Math.min(left, x - reach), Math.max(right, x + reach)];
      [top, bottom] = [Math.min(top, z - reach), Math.max(bottom, z + reach)];
    };
    for (const { track, block, smoke, reach: radius } of this.scene.figures) {
      // A long wall or a wide floor should not shrink the action.
      const reach = radius ?? (block ? Math.min(Math.max(block[0][0], block[0][2]) / 2, 1000) : (smoke ?? 200));
      for (const [, x, , z] of track) include(x, z, reach);
    }
    for (const { at, radius } of this.scene.blasts) include(at[0], at[2], radius);
    if (left > right) include(0, 0, 1000);
    const scale = 0.86 * Math.min(this.size.width / (right - left + 100), this.size.height / (bottom - top + 100));
    this.camera = { x: (left + right) / 2, z: (top + bottom) / 2, scale };
  }

  /** @type {(factor: number, around?: Pixel) => void} */
  zoom(factor, [x, y] = [this.size.width / 2, this.size.height / 2]) {
    const [dx, dy] = [x - this.size.width / 2, y - this.size.height / 2];
    this.pan(-dx, -dy);
    this.camera.scale = Math.max(0.0001, Math.min(5, this.camera.scale * factor));
    this.pan(dx, dy);
  }

  /** @type {(dx: number, dy: number) => void} */
  pan(dx, dy) {
    this.camera.x -= dx / this.camera.scale;
    this.camera.z -= dy / this.camera.scale;
  }

  /**
   * Centres a place, unless it is well inside the view already.
   * @type {(x: number, z: number) => boolean} Whether the map moved.
   */
  reveal(x, z) {
    const [[across, down], { width, height }] = [this.pixel([x, 0, z]), this.size];
    const isByTheButtons = across > width - ZOOM_BUTTONS[0] && down < ZOOM_BUTTONS[1] + LINE_HEIGHT;
    if (!isByTheButtons && Math.abs(across / width - 0.5) < 0.45 && Math.abs(down / height - 0.5) < 0.45) return false;
    Object.assign(this.camera, { x, z });
    return true;
  }

  /** @type {(place: Place) => Pixel} */
  pixel([x, , z]) {
    const { camera, size } = this;
    return [size.width / 2 + (x - camera.x) * camera.scale, size.height / 2 + (z - camera.z) * camera.scale];
  }

  /** @type {(tick: number, layers: Layers) => void} */
  draw(tick, layers) {
    const { canvas, pen, scene } = this;
    [canvas.width, canvas.height] = [this.size.width * devicePixelRatio, this.size.height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = '12px system-ui, sans-serif';
    pen.lineJoin = 'round';
    /** @type {(ring: Ring) => number} */
    const glow = (ring) => (ring.tick > tick ? 0 : 1 - (tick - ring.tick) / scene.ticks_per_second / AFTERGLOW);
    /** @type {(rings: Ring[], shown: boolean) => Ring[]} */
    const lit = (rings, shown) => (shown ? rings.filter((ring) => glow(ring) > 0) : []);
    const [blasts, flashes] = [lit(scene.blasts, true), lit(scene.flashes, true)];
    const born = scene.figures.filter((figure) => figure.track[0][0] <= tick);

    const axes = this.drawGrid();
    this.drawLevel();
    for (const zone of scene.zones)
      this.circle(zone.at, zone.radius).fill('player', 0.07).stroke('player', 0.5, 1, [2, 3]);
    const noises = lit(scene.noises, layers.noise);
    for (const noise of noises) {
      this.circle(noise.at, noise.radius).stroke('noise', glow(noise) / (this.isCrowded ? 3 : 1), 1.5);
    }
    // However many overlap, what lies under them stays in sight.
    const thinning = 1 / Math.max(1, blasts.length / 2);
    const radii = layers.blasts ? blasts : [];
    for (const blast of radii) this.circle(blast.at, blast.radius).fill('blast', 0.16 * glow(blast) * thinning);
    for (const blast of layers.blasts && !this.isCrowded ? scene.blasts : radii) {
      const strength = Math.max(glow(blast), blast.tick > tick ? 0.25 : 0.4);
      this.circle(blast.at, blast.radius).stroke('blast', strength, 1.25, blast.tick > tick ? [3, 5] : []);
    }
    for (const flash of flashes) {
      if (layers.flashes) this.circle(flash.at, flash.radius).fill('ink', 0.06 * glow(flash)).stroke('ink', 0.4 * glow(flash), 1, [8, 4]);
      this.circle(flash.at, 0, 5).fill('ink', glow(flash));
    }
    for (const figure of born) if (figure.block) this.drawBlock(figure, tick);
    for (const figure of layers.paths ? scene.figures : []) this.drawPath(figure, tick);
    for (const blast of blasts) this.drawStrikes(blast, glow(blast));
    for (const figure of born) if (!figure.block) this.drawMover(figure, tick);

    for (const [text, x, y] of axes) this.write(text, x, y, 'quiet');
    this.drawLabels(born, blasts, flashes, tick, layers.names);
    for (const zone of layers.names ? scene.zones : [])
      this.label('safe zone', boxAround(this.pixel(zone.at), 0, 0), 'player');
    for (const { at, radius } of layers.names ? noises.slice(-MOST_RING_LABELS) : [])
      this.label(`noise ${radius / 100} m`, boxAround(this.pixel([at[0], 0, at[2] - radius]), 0, 0), 'noise');
  }

  /**
   * Returns the labels of the lines, to be written over the scene.
   * @type {() => [text: string, x: number, y: number][]}
   */
  drawGrid() {
    const {
      camera,
      size: { width, height },
    } = this;
    const decade = 10 ** Math.floor(Math.log10(64 / camera.scale));
    const step = decade * ([1, 2, 5].find((digit) => digit * decade * camera.scale >= 64) ?? 10);
    /** @type {(middle: number, pixels: number) => number[]} */
    const lines = (middle, pixels) => {
      const first = Math.ceil((middle - pixels / 2 / camera.scale) / step);
      return Array.from({ length: Math.ceil(pixels / camera.scale / step) }, (_, index) => (first + index) * step);
    };
    /** @type {[string, number, number][]} */
    const labels = [
      ['z (m)', 8, 18],
      ['x (m)', width - 40, height - 8],
    ];
    this.pen.beginPath();
    for (const value of lines(camera.x, width)) {
      const [x] = this.pixel([value, 0, 0]);
      this.pen.rect(Math.round(x), 0, 1, height);
      if (x > 30 && x < width - 90) labels.push([`${value / 100}`, x + 4, height - 8]);
    }
    for (const value of lines(camera.z, height)) {
      const [, y] = this.pixel([0, 0, value]);
      this.pen.rect(0, Math.round(y), width, 1);
      if (y > 40 && y < height - 20) labels.push([`${value / 100}`, 8, y - 4]);
    }
    this.fill('grid', 1);
    return labels;
  }

  /** Lets the paper show through, so that the level suits either colour scheme. */
  drawLevel() {
    const { pen, camera } = this;
    for (const [index, { area, image }] of this.level.entries()) {
      const [left, top] = this.pixel([area[0], 0, area[1]]);
      const [width, height] = [area[2] * camera.scale, area[3] * camera.scale];
      if (index > 0) pen.clearRect(left, top, width, height);
      pen.globalAlpha = 0.5;
      pen.drawImage(image, left, top, width, height);
    }
  }

  /** @type {(figure: Figure, tick: number) => void} */
  drawBlock(figure, tick) {
    const [[width, , depth], yaw] = figure.block ?? [[0, 0, 0], 0];
    const isGone = tick >= (figure.until ?? Infinity);
    if (isGone && healthAt(figure, tick) !== 0) return;
    const [across, down] = [width, depth].map((side) =>
      Math.max(side * this.camera.scale, figure.look === 'charge' ? 7 : 2),
    );
    if (figure.reach && !isGone) this.circle(placeAt(figure, tick), figure.reach).stroke('blast', 0.6, 1, [2, 3]);
    const { pen } = this;
    pen.save();
    pen.translate(...this.pixel(placeAt(figure, tick)));
    pen.rotate(-yaw);
    pen.beginPath();
    pen.rect(-across / 2, -down / 2, across, down);
    pen.restore();
    if (isGone) this.stroke(INKS[figure.look], 0.7, 1, [3, 3]);
    else this.fill(INKS[figure.look], isFloor(figure) ? 0.25 : 0.9);
  }

  /**
   * The way so far as a line, and the way still to go as dots.
   * @type {(figure: Figure, tick: number) => void}
   */
  drawPath(figure, tick) {
    if (figure.track.length < 2) return;
    if (this.isCrowded) return this.drawTrail(figure, tick);
    const places = figure.track.map(placeOf);
    const [passed, here] = [figure.track.findLastIndex((point) => point[0] <= tick) + 1, placeAt(figure, tick)];
    this.line([here, ...places.slice(passed)]).stroke(INKS[figure.look], 0.4, 1, [2, 4]);
    this.line([...places.slice(0, passed), here]).stroke(INKS[figure.look], 0.55, 1.5);
  }

  /** @type {(figure: Figure, tick: number) => void} */
  drawTrail(figure, tick) {
    const since = tick - AFTERGLOW * this.scene.ticks_per_second;
    if (tick < figure.track[0][0] || since > figure.track[figure.track.length - 1][0]) return;
    const between = figure.track.filter((point) => since < point[0] && point[0] < tick).map(placeOf);
    this.line([placeAt(figure, since), ...between, placeAt(figure, tick)]).stroke(INKS[figure.look], 0.4, 1);
  }

  /** @type {(blast: Ring, glow: number) => void} */
  drawStrikes({ at, tick, strikes = [] }, glow) {
    for (const [target, damage] of strikes) {
      this.line([at, nearestPoint(this.scene.figures[target], tick, at)]);
      if (damage > 0) this.stroke('blast', glow, 1.25);
      else this.stroke('quiet', glow, 1, [4, 4]);
    }
    this.circle(at, 0, 4).fill('blast', glow);
  }

  /** @type {(figure: Figure, tick: number) => void} */
  drawMover(figure, tick) {
    const [place, ink] = [placeAt(figure, tick), INKS[figure.look]];
    if (healthAt(figure, tick) === 0) {
      const [x, y] = this.pixel(place);
      this.pen.beginPath();
      const arm = this.isCrowded ? 2.5 : 5;
      for (const side of [-arm, arm]) {
        this.pen.moveTo(x - arm, y - side);
        this.pen.lineTo(x + arm, y + side);
      }
      this.stroke(ink, 0.9, arm / 2.5);
    } else if (tick >= (figure.until ?? Infinity)) {
      return;
    } else if (figure.look === 'fire') {
      this.circle(place, figure.reach ?? 0).fill(ink, 0.25).stroke(ink, 0.8, 1);
    } else if (figure.look === 'loot') {
      const [x, y] = this.pixel(place);
      this.pen.beginPath();
      for (const [across, down] of [[5, 0], [0, 5], [-5, 0], [0, -5]]) this.pen.lineTo(x + across, y + down);
      this.fill(ink, 1);
    } else {
      if (figure.smoke) this.circle(place, figure.smoke).fill('quiet', 0.22);
      if (figure.look === 'projectile') this.circle(place, 10, this.isCrowded ? 2 : 4);
      else this.circle(place, CHARACTER_RADIUS, this.isCrowded ? 2.5 : 5);
      this.stroke('paper', 1, 2).fill(ink, 1);
    }
  }

  /** @type {(figures: Figure[], blasts: Ring[], flashes: Ring[], tick: number, names: boolean) => void} */
  drawLabels(figures, blasts, flashes, tick, names) {
    const present = figures.filter((figure) => tick < (figure.until ?? Infinity) && !isFloor(figure));
    this.layout = new LabelLayout(
      this.size,
      present.map((figure) => this.outline(figure, tick)),
    );
    for (const { at } of blasts.slice(-MOST_RING_LABELS)) this.layout.labels.push(boxAround(this.pixel(at), 0, 0));
    for (const { at, name } of names ? blasts.slice(-MOST_RING_LABELS) : [])
      this.label(`${name} explodes`, boxAround(this.pixel(at), 0, 0), 'blast');
    for (const { at, name } of names ? flashes.slice(-MOST_RING_LABELS) : [])
      this.label(`${name} flashes`, boxAround(this.pixel(at), 0, 0), 'ink');
    for (const { figure, text, ink } of captions(this.scene, figures, blasts, tick, names)) {
      this.label(text, this.outline(figure, tick), ink);
    }
  }

  /** @type {(figure: Figure, tick: number) => Box} */
  outline(figure, tick) {
    const [[width, , depth], yaw] = figure.block ?? [[2 * CHARACTER_RADIUS, 0, 2 * CHARACTER_RADIUS], 0];
    const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)].map((part) => Math.abs(part) * this.camera.scale);
    return boxAround(this.pixel(placeAt(figure, tick)), width * cos + depth * sin, width * sin + depth * cos);
  }

  /** @type {(text: string, beside: Box, ink: string) => void} */
  label(text, beside, ink) {
    const box = this.layout.place(() => this.pen.measureText(text).width, beside);
    if (box) this.write(text, box.left, box.bottom - 3, ink);
  }

  /** @type {(text: string, x: number, y: number, ink: string) => void} */
  write(text, x, y, ink) {
    Object.assign(this.pen, {
      globalAlpha: 1,
      lineWidth: 3,
      strokeStyle: this.colors.paper,
      fillStyle: this.colors[ink],
    });
    this.pen.setLineDash([]);
    this.pen.strokeText(text, x, y);
    this.pen.fillText(text, x, y);
  }

  /** @type {(center: Place, radius: number, leastPixels?: number) => MapView} */
  circle(center, radius, leastPixels = 0) {
    this.pen.beginPath();
    this.pen.arc(...this.pixel(center), Math.max(radius * this.camera.scale, leastPixels), 0, 2 * Math.PI);
    return this;
  }

  /** @type {(places: Place[]) => MapView} */
  line(places) {
    this.pen.beginPath();
    for (const place of places) this.pen.lineTo(...this.pixel(place));
    return this;
  }

  /** @type {(ink: string, alpha: number) => MapView} */
  fill(ink, alpha) {
    Object.assign(this.pen, { globalAlpha: alpha, fillStyle: this.colors[ink] }).fill();
    return this;
  }

  /** @type {(ink: string, alpha: number, width: number, dashes?: number[]) => MapView} */
  stroke(ink, alpha, width, dashes = []) {
    this.pen.setLineDash(dashes);
    Object.assign(this.pen, { globalAlpha: alpha, strokeStyle: this.colors[ink], lineWidth: width }).stroke();
    return this;
  }
}
