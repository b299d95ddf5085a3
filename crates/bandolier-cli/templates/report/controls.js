// @ts-check
// Joins the slider, the buttons and the list of events to the map.

/** @type {<T extends HTMLElement>(id: string, type: new () => T) => T} */
function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

/** @type {Scene} */
const scene = JSON.parse(element('scene', HTMLScriptElement).text);
const view = new MapView(element('map', HTMLCanvasElement), scene);
const slider = element('time', HTMLInputElement);
const playButton = element('play', HTMLButtonElement);
const log = element('log', HTMLOListElement);
const entries = Array.from(log.querySelectorAll('li'), (row) => ({ row, tick: Number(row.dataset.tick) }));

/** Between two ticks while playing. */
let now = 0;
/** The pending animation frame, or 0 when paused. */
let frame = 0;
/** Until the reader moves the map, it follows the size of the window. */
let isFitted = true;
/** Whether the list scrolls with the time. It stops when the reader scrolls it. */
let listFollows = true;
/**
 * Where each finger, or the mouse with its button down, last was.
 * @type {Map<number, Pixel>}
 */
const pointers = new Map();

/** @type {() => void} */
function redraw() {
  const [paths, blasts, flashes, noise, names] = ['paths', 'blasts', 'flashes', 'noise', 'names'].map(
    (id) => element(id, HTMLInputElement).checked,
  );
  view.draw(now, { paths, blasts, flashes, noise, names });
}

/** @type {(tick: number) => void} */
function seek(tick) {
  now = Math.min(tick, scene.last_tick);
  slider.valueAsNumber = Math.floor(now);
  slider.ariaValueText = `${(Math.floor(now) / scene.ticks_per_second).toFixed(2)} s`;
  element('clock', HTMLElement).textContent = slider.ariaValueText;
  const latest = entries.findLast((entry) => entry.tick <= now);
  for (const entry of entries) {
    entry.row.classList.toggle('now', entry.tick === latest?.tick);
    entry.row.classList.toggle('later', entry.tick > now);
  }
  if (listFollows) log.scrollTop = (latest?.row.offsetTop ?? 0) - log.clientHeight / 3;
  redraw();
}

/** @type {() => void} */
function pause() {
  cancelAnimationFrame(frame);
  frame = 0;
  playButton.textContent = 'Play';
}

/** @type {() => void} */
function play() {
  if (now >= scene.last_tick) now = 0;
  playButton.textContent = 'Pause';
  listFollows = true;
  /** @type {(time: number, before: number) => void} */
  const advance = (time, before) => {
    seek(now + ((time - before) / 1000) * scene.ticks_per_second * Number(element('speed', HTMLSelectElement).value));
    if (now < scene.last_tick) frame = requestAnimationFrame((next) => advance(next, time));
    else pause();
  };
  frame = requestAnimationFrame((time) => advance(time, time));
}

/** @type {(move: () => void, fits?: boolean) => void} */
function moveCamera(move, fits = false) {
  isFitted = fits;
  move();
  redraw();
}

/** @type {() => void} */
function refresh() {
  view.measure();
  if (isFitted) view.fit();
  redraw();
}

playButton.onclick = () => (frame ? pause() : play());
slider.oninput = () => {
  pause();
  listFollows = true;
  seek(slider.valueAsNumber);
};
log.onclick = ({ target }) => {
  const row = target instanceof Element && target.closest('li');
  if (!row) return;
  pause();
  listFollows = false;
  const { tick, x, z } = row.dataset;
  if (x && z && view.reveal(Number(x), Number(z))) isFitted = false;
  seek(Number(tick));
  view.canvas.scrollIntoView({ block: 'nearest' });
};
for (const input of ['wheel', 'pointerdown', 'keydown']) {
  log.addEventListener(input, () => (listFollows = false), { passive: true });
}
for (const box of document.querySelectorAll('.key input')) box.addEventListener('change', redraw);

element('zoom-in', HTMLElement).onclick = () => moveCamera(() => view.zoom(1.5));
element('zoom-out', HTMLElement).onclick = () => moveCamera(() => view.zoom(1 / 1.5));
element('fit', HTMLElement).onclick = () => moveCamera(() => view.fit(), true);
view.canvas.onwheel = (event) => {
  event.preventDefault();
  moveCamera(() => view.zoom(Math.exp(-event.deltaY / 500), [event.offsetX, event.offsetY]));
};
view.canvas.onkeydown = (event) => {
  /** @type {Record<string, (() => void) | undefined>} */
  const moves = {
    ArrowLeft: () => view.pan(60, 0),
    ArrowRight: () => view.pan(-60, 0),
    ArrowUp: () => view.pan(0, 60),
    ArrowDown: () => view.pan(0, -60),
    '+': () => view.zoom(1.5),
    '=': () => view.zoom(1.5),
    '-': () => view.zoom(1 / 1.5),
    0: () => view.fit(),
  };
  const move = moves[event.key];
  // With a modifier these keys are the browser's own.
  if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  moveCamera(move, event.key === '0');
};
view.canvas.onpointerdown = (event) => {
  view.canvas.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
};
view.canvas.onpointerup = view.canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
view.canvas.onpointermove = (event) => {
  const last = pointers.get(event.pointerId);
  if (!last) return;
  const [x, y] = [event.offsetX, event.offsetY];
  const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
  pointers.set(event.pointerId, [x, y]);
  moveCamera(() => {
    if (!other) return view.pan(x - last[0], y - last[1]);
    // A pinch: the point midway between the fingers stays between them.
    /** @type {(finger: Pixel) => number} */
    const spread = (finger) => Math.max(1, Math.hypot(finger[0] - other[0], finger[1] - other[1]));
    view.pan((x - last[0]) / 2, (y - last[1]) / 2);
    view.zoom(spread([x, y]) / spread(last), [(x + other[0]) / 2, (y + other[1]) / 2]);
  });
};

for (const { image } of view.level) image.onload = redraw;
new ResizeObserver(refresh).observe(view.canvas);
matchMedia('(prefers-color-scheme: dark)').onchange = refresh;
refresh();
seek(0);
