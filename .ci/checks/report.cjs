// Drives the report of the built-in raid in Chromium, at the sizes of a desktop and of a phone held either way.

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { after, before, test } = require('node:test');
const { pathToFileURL } = require('node:url');
const { chromium } = require('playwright-core');

const folder = mkdtempSync(join(tmpdir(), 'report-'));
const [report, elsewhere] = ['raid.html', 'elsewhere.html'].map((name) => join(folder, name));
let browser;

before(async () => {
  execFileSync('bandolier', ['run', '--report', report]);
  writeFileSync(elsewhere, '<p>Another page');
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
});
after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** Keeps what the latest frame wrote on the map. Each frame starts by scaling the canvas. */
function spyOnTheMap() {
  const pen = CanvasRenderingContext2D.prototype;
  const { fillText, scale } = pen;
  pen.scale = function (...args) {
    window.written = [];
    scale.apply(this, args);
  };
  pen.fillText = function (text, x, y) {
    window.written.push({ text, x, y, width: this.measureText(text).width });
    fillText.call(this, text, x, y);
  };
}

const written = (page) => page.evaluate(() => window.written);
const texts = async (page) => (await written(page)).map((label) => label.text);
const label = async (page, start) => (await written(page)).find(({ text }) => text.startsWith(start));
const choose = (page, words) => page.locator('#log li', { hasText: words }).first().locator('button').click();
const nextFrames = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** The pixels to a metre, by the numbers along the bottom edge. */
async function zoomOf(page) {
  const numbers = (await written(page)).filter(({ text, x }) => x > 8 && Number.isFinite(Number(text)));
  return (numbers[1].x - numbers[0].x) / (numbers[1].text - numbers[0].text);
}

const checks = {
  async 'each blast names its charge, in the list and on the map'(page, shoot) {
    await choose(page, 'left charge explodes');
    assert.ok((await texts(page)).includes('left charge explodes'));
    await choose(page, 'right charge explodes');
    assert.equal(await page.textContent('#clock'), '25.36 s');
    assert.ok((await label(page, 'left charge explodes')) && (await label(page, 'right charge explodes')));
    await shoot('breach');
  },

  async 'nothing covers the controls, and the map, the controls and the list all fit'(page) {
    for (const selector of ['#map', '#fit', '#play', '#time', '#speed', '#blasts', '#names', '#log']) {
      const isReachable = await page.$eval(selector, (element) => {
        const { left, top, right, bottom } = element.getBoundingClientRect();
        const onTop = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
        return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight && element.contains(onTop);
      });
      assert.ok(isReachable, selector);
    }
  },

  async 'the keyboard pans and zooms'(page) {
    await page.focus('#map');
    const [start, zoom] = [await label(page, 'raider'), await zoomOf(page)];
    await page.keyboard.press('ArrowLeft');
    assert.ok((await label(page, 'raider')).x > start.x + 20);
    await page.keyboard.press('+');
    assert.ok((await zoomOf(page)) > 1.4 * zoom);
    await page.keyboard.press('0');
    assert.deepEqual(await label(page, 'raider'), start);
  },

  async 'a pinch zooms'(page) {
    const [zoom, map] = [await zoomOf(page), await page.locator('#map').boundingBox()];
    const session = await page.context().newCDPSession(page);
    const fingers = (gap) => [-gap, gap].map((side, id) => ({ id, x: map.x + map.width / 2 + side, y: map.y + map.height / 2 }));
    await session.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: fingers(40) });
    for (const gap of [60, 80]) await session.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: fingers(gap) });
    await session.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    await nextFrames(page);
    assert.ok(Math.abs((await zoomOf(page)) / zoom - 2) < 0.05);
  },

  async 'zoomed in, a chosen event comes into view and no label leaves the map'(page, shoot) {
    const map = await page.locator('#map').boundingBox();
    for (let step = 0; step < 5; step++) await page.click('#zoom-in');
    for (const event of ['Flashbang flashes', 'Frag explodes', 'left charge explodes']) {
      await choose(page, event);
      assert.ok(await label(page, event), event);
      await shoot('zoomed');
      await page.focus('#map');
      for (let step = 0; step < 8; step++) {
        for (const { text, x, y, width } of await written(page)) {
          assert.ok(x >= 0 && x + width <= map.width && y >= 10 && y <= map.height, `${text} at ${x}, ${y}`);
        }
        await page.keyboard.press('ArrowDown');
      }
    }
  },

  async 'after Back, the slider agrees with the clock'(page) {
    await page.locator('#time').fill('600');
    await page.goto(pathToFileURL(elsewhere).href);
    await page.goBack();
    await nextFrames(page);
    assert.equal(await page.textContent('#clock'), `${((await page.inputValue('#time')) / 50).toFixed(2)} s`);
  },

  async 'the list can be scrolled during play'(page) {
    await page.selectOption('#speed', '0.25');
    await page.click('#play');
    await page.hover('#log');
    await page.mouse.wheel(0, 400);
    await page.waitForFunction(() => document.getElementById('log').scrollTop > 300);
    const clock = await page.textContent('#clock');
    await page.waitForFunction((before) => document.getElementById('clock').textContent !== before, clock);
    assert.ok((await page.$eval('#log', (log) => log.scrollTop)) > 300);
  },

  async 'hiding blast radii keeps the damage'(page) {
    await choose(page, 'left charge explodes');
    const pixels = () => page.$eval('#map', (map) => map.toDataURL());
    const withRadii = await pixels();
    await page.uncheck('#blasts');
    assert.notEqual(await pixels(), withRadii);
    assert.ok((await texts(page)).some((text) => /^front wall −\d+/.test(text)));
  },

  async 'flashes, noises and items on the ground are drawn'(page, shoot) {
    await choose(page, 'Flashbang flashes');
    assert.ok(await label(page, 'Flashbang flashes'));
    await shoot('flash');
    await choose(page, 'raider makes a noise');
    assert.ok(await label(page, 'noise 8 m'));
    // From afar, more important labels take its room.
    for (let step = 0; step < 3; step++) await page.click('#zoom-in');
    await choose(page, 'raider picks up');
    await page.locator('#time').fill('1450');
    assert.ok(await label(page, 'Thermite'));
  },
};

for (const [device, width, height] of [['desktop', 1440, 900], ['landscape', 844, 390], ['portrait', 390, 844]]) {
  for (const [name, check] of Object.entries(checks)) {
    test(`${device}: ${name}`, async () => {
      const colorScheme = device === 'portrait' ? 'dark' : 'light';
      const page = await browser.newPage({ viewport: { width, height }, hasTouch: true, colorScheme });
      const errors = [];
      page.setDefaultTimeout(120_000);
      page.on('pageerror', (error) => errors.push(error));
      await page.addInitScript(spyOnTheMap);
      await page.goto(pathToFileURL(report).href);
      await nextFrames(page);
      const { SCREENSHOTS } = process.env;
      await check(page, async (shot) => SCREENSHOTS && page.screenshot({ path: join(SCREENSHOTS, `${device}-${shot}.png`) }));
      assert.deepEqual(errors, []);
      await page.close();
    });
  }
}
