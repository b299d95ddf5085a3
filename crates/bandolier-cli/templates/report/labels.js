// @ts-check
// What is written on the map, and where it fits.

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box In pixels. */
/** @typedef {{figure: Figure, text: string, ink: string}} Caption */

const MOST_LABELS = 80;
/** With more figures in view than this, only labels that hide none of them are written. */
const CROWD = 60;
const LINE_HEIGHT = 15;
/** The pixels that they cover, from the top right corner. */
const ZOOM_BUTTONS = [130, 42];
/** @type {Look[]} */
const IMPORTANCE = ['player', 'projectile', 'beast', 'breakable', 'charge', 'fire', 'loot', 'solid'];

/** @type {(center: Pixel, width: number, height: number) => Box} */
function boxAround([x, y], width, height) {
  const [across, down] = [Math.max(width / 2, 5), Math.max(height / 2, 5)];
  return { left: x - across, top: y - down, right: x + across, bottom: y + down };
}

/** @type {(a: Box, b: Box) => boolean} */
const overlap = (a, b) => a.left < b.right + 2 && b.left < a.right + 2 && a.top < b.bottom && b.top < a.bottom;

/**
 * The text for each figure, the most important first.
 * @type {(scene: Scene, figures: Figure[], blasts: Ring[], tick: number, names: boolean) => Caption[]}
 */
function captions(scene, figures, blasts, tick, names) {
  /** @type {Map<Figure, {damage: number, covered: boolean}>} */
  const struck = new Map();
  for (const [target, damage, covered] of blasts.flatMap((blast) => blast.strikes ?? [])) {
    const figure = scene.figures[target];
    struck.set(figure, { damage: (struck.get(figure)?.damage ?? 0) + damage, covered });
  }
  /** @type {(figure: Figure) => number} */
  const rank = (figure) => (struck.get(figure)?.damage ? -1 : IMPORTANCE.indexOf(figure.look));
  return figures
    .toSorted((a, b) => rank(a) - rank(b))
    .flatMap((figure) => {
      const { damage = 0, covered = false } = struck.get(figure) ?? {};
      if (tick >= (figure.until ?? Infinity) && damage === 0) return [];
      const [height, health] = [placeAt(figure, tick)[1], healthAt(figure, tick)];
      const parts = [
        names && figure.name,
        names && figure.look === 'projectile' && height > 50 && `↑${(height / 100).toFixed(1)} m`,
        damage > 0 ? `−${damage}` : covered && !figure.block && '(covered)',
        names && health && health !== figure.health?.[0][1] && `♥${health}`,
      ];
      const text = parts.filter(Boolean).join(' ');
      return text ? [{ figure, text, ink: damage > 0 ? 'blast' : figure.block || figure.look === 'loot' ? 'quiet' : 'ink' }] : [];
    });
}

/** Keeps labels off each other and, where it can, off the figures. */
class LabelLayout {
  /**
   * @param {{width: number, height: number}} size
   * @param {Box[]} figures
   */
  constructor({ width, height }, figures) {
    this.view = { left: 0, top: 0, right: width, bottom: height };
    this.figures = figures.filter((figure) => overlap(figure, this.view));
    /** @type {Box[]} The zoom buttons count as one. */
    this.labels = [{ left: width - ZOOM_BUTTONS[0], top: 0, right: width, bottom: ZOOM_BUTTONS[1] }];
    this.tries = 0;
  }

  /**
   * Claims the first free side of `beside`, if it has one.
   * @type {(measure: () => number, beside: Box) => Box | undefined}
   */
  place(measure, beside) {
    if (!overlap(beside, this.view) || this.labels.length >= MOST_LABELS || ++this.tries > 4 * MOST_LABELS)
      return undefined;
    // Of a long wall seen from close by, only the part in view can have a label beside it.
    const { right, bottom } = this.view;
    beside = {
      left: Math.max(beside.left, 0),
      top: Math.max(beside.top, 0),
      right: Math.min(beside.right, right),
      bottom: Math.min(beside.bottom, bottom),
    };
    const [width, x, y] = [measure(), (beside.left + beside.right) / 2, (beside.top + beside.bottom) / 2];
    const [aside, above] = [width / 2 + 5, LINE_HEIGHT / 2 + 2];
    /** @type {Pixel[]} */
    const sides = [
      [x, beside.top - above],
      [x, beside.bottom + above],
      [beside.right + aside, y],
      [beside.left - aside, y],
      [x, beside.top - above - LINE_HEIGHT],
      [x, beside.bottom + above + LINE_HEIGHT],
    ];
    const free = sides
      .map((center) => boxAround(center, width, LINE_HEIGHT))
      .filter((box) => box.left >= 0 && box.top >= 0 && box.right <= right && box.bottom <= bottom)
      .filter((box) => !this.labels.some((other) => overlap(box, other)));
    const clear = free.find((box) => !this.figures.some((other) => overlap(box, other)));
    const chosen = clear ?? (this.figures.length > CROWD ? undefined : free[0]);
    if (chosen) this.labels.push(chosen);
    return chosen;
  }
}
