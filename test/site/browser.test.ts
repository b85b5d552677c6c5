import { pathToFileURL } from 'node:url';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { chromiumBinary } from '../../scripts/chromium.mjs';
import { docs, profile, rollback, run } from '../../src/index.ts';
import { folder, write } from '../cli/harness.ts';
import { awkward, files, markup, served, shop, unfinished, withParam } from './project.ts';

const soon = (read: () => unknown) => expect.poll(read, { timeout: 15_000 });
const texts = async (page: Page, selector: string) =>
  (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim());
const focused = (page: Page) => page.evaluate(() => document.activeElement?.getAttribute('title'));
const siteOf = async (dir: string) => pathToFileURL((await docs({ dir })).index).href;

describe.runIf(process.env.TEST_BROWSER)('in Chromium', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: chromiumBinary() });
  });
  afterAll(() => browser.close());

  /** A page that fails its test if it logs an error or asks for anything outside the site. */
  async function open(url: string, options = {}): Promise<Page> {
    const page = await browser.newPage(options);
    const trouble: string[] = [];
    const home = new URL('.', url).href;
    page.on('pageerror', (error) => trouble.push(error.message));
    page.on('console', (message) => trouble.push(message.text()));
    page.on('request', (request) => request.url().startsWith(home) || trouble.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(trouble).toEqual([]);
    });
    await page.goto(url);
    return page;
  }

  test('a target shows its mapping in business names, its pipeline and its last run', async () => {
    const dir = folder(files);
    await run({ dir });
    const page = await open(`${await siteOf(dir)}#/target/dw.sales`);
    await soon(() => texts(page, '[aria-label=Faults] tbody tr')).toEqual(['bad_value born quarantined 1']);
    expect(await texts(page, '.stage h3')).toEqual(['Read', 'Derive', 'Filter', 'Load: table']);
    expect(await texts(page, '.facts dd')).toEqual(expect.arrayContaining(['finance', 'Approved by controlling']));
    const [, amount, placed] = await texts(page, '.of-columns tbody tr');
    expect(amount).toBe(
      'Gross Amount amount With Tax orders.Quantité orders.Unit Price With Tax(Net) Net = qty * price integer USD block quarantine in Quantité Approved by tax',
    );
    expect(placed).toContain('Europe/Oslo');
    expect(await page.locator('.shares span').count()).toBe(3);
    await page.click('.of-columns >> text=With Tax');
    await soon(() => texts(page, 'section[aria-label=Examples] tbody tr')).toEqual(['4 8']);
  });

  test('a restored target has no counts', async () => {
    const dir = folder(files);
    await run({ dir });
    await run({ dir });
    await rollback({ dir });
    const page = await open(await siteOf(dir));
    await soon(() => texts(page, '[aria-label="Last run"] tbody tr')).toEqual([
      expect.stringMatching(/restored Run 3/),
    ]);
    await page.click('[aria-label="Last run"] a');
    await soon(() => texts(page, '[aria-label="Last run"] .card')).toEqual(['A rollback undid its last load.']);
  });

  test('a blocked load is not drawn as a success', async () => {
    const dir = folder({ ...files, 'mapwright.yaml': shop.replace('    on_error: quarantine', '    on_error: block') });
    await run({ dir });
    const page = await open(await siteOf(dir));
    await soon(() => texts(page, '[aria-label="Last run"] .badge')).toEqual(['blocked']);
    expect(await page.locator('.shares').count()).toBe(0);
  });

  test('every page opens, fits a phone, and keeps text as text', async () => {
    const dir = folder({
      ...files,
      'mapwright.yaml': withParam,
      'model/more.yaml': unfinished,
      'model/odd.yaml': awkward,
    });
    const page = await open(await siteOf(dir), { viewport: { width: 360, height: 700 } });
    await page.waitForSelector('h1');
    const hrefs = await page.$$eval('nav a', (links) => links.map((link) => link.getAttribute('href')));
    const seen: Record<string, string> = {};
    for (const href of hrefs) {
      await page.evaluate((hash) => (location.hash = hash), href);
      await page.waitForSelector(`nav a[aria-current][href="${href}"]`, { state: 'attached' });
      seen[href] = await page.innerText('main');
      expect(await page.locator('body :is(img, b, script)').count()).toBe(0);
      expect(await page.$eval('main', (main) => main.scrollWidth - main.clientWidth), href).toBe(0);
    }
    expect(hrefs).toHaveLength(18);
    for (const href of ['#/', '#/lineage', '#/target/dw.sales', '#/codes/status']) expect(seen[href]).toContain(markup);
    expect(seen['#/work']).toContain('Ask purchasing for the cost');
    expect(seen['#/work']).toContain('finds nothing else');
    expect(seen['#/source/erp.orders']).toContain('Version 3');
    expect(seen['#/source/erp.orders']).not.toContain('_row');
    expect(seen['#/param/first']).toContain('The oldest order');
  });

  test('long names stay in their cells, a wide dataset shows its path, and a circle runs forward', async () => {
    const site = await siteOf(folder({ 'mapwright.yaml': `name: odd\n${awkward}` }));
    const page = await open(`${site}#/target/dw.dim`);
    await page.click('.pipeline .chip');
    await page.waitForSelector('section[aria-label=Contract]');
    const spilt = await page.$$eval('td, th', (cells) => cells.filter((each) => each.scrollWidth > each.clientWidth));
    expect(spilt).toHaveLength(0);
    await page.click('.column-name >> text=c30');
    await soon(() => texts(page, '.node:has(.chosen) .note')).toEqual(['49 more']);
    const left = (name: string) => page.$eval(`.node-head[title="${name}"]`, (head) => head.getBoundingClientRect().x);
    expect(await left('dw.dim')).toBeLessThan(await left('dw.step'));
    expect(await left('dw.step')).toBeLessThan(await left('dw.fact'));
    await page.click('[title="dw.dim.c0"]');
    await soon(() => page.locator('.node a.direct[title="dw.step.parent"]').count()).toBe(1);
  });

  test('search finds a rule, and shows the line', async () => {
    const page = await open(await siteOf(folder(files)));
    await page.click('.find');
    await page.keyboard.type('qty * price');
    await soon(() => texts(page, '[role=option]')).toEqual(['Sales Net = qty * price Target']);
    await page.fill('[role=combobox]', 'tax(net');
    expect(await texts(page, '[role=option]')).toEqual(['Gross Amount With Tax(Net) Sales']);
  });

  test('search, a column and its path are reached by keys alone', async () => {
    const dir = folder(files);
    const page = await open(await siteOf(dir));
    await page.waitForSelector('h1');
    await page.keyboard.press('/');
    await page.keyboard.type('QUANTITE');
    expect(await texts(page, '[role=option] strong')).toEqual(['Quantité']);
    await page.keyboard.press('Enter');
    await page.waitForSelector('tr.chosen:focus');
    for (const key of ['Tab', 'Enter']) await page.keyboard.press(key);
    await soon(() => focused(page)).toBe('erp.orders.qty');
    await page.keyboard.press('ArrowRight');
    expect(await focused(page)).toBe('dw.sales.amount');
    await page.keyboard.press('Enter');
    await page.waitForSelector('[title="dw.sales.amount"].chosen:focus');

    const lit = (state: string) => page.$$eval(`.node a.${state}`, (all) => all.map((each) => each.title).sort());
    expect(await lit('direct')).toEqual(['board', 'erp.orders.price', 'erp.orders.qty', 'revenue', 'with_tax']);
    expect(await lit('indirect')).toEqual(['dw.sales', 'erp.orders', 'erp.orders.status', 'status']);
    const dashes = (sort: string) => page.$eval(`path.${sort}`, (path) => getComputedStyle(path).strokeDasharray);
    expect([await dashes('direct'), await dashes('indirect')]).toEqual(['none', '5px, 4px']);
    await page.uncheck('.legend input');
    expect(await lit('indirect')).toEqual([]);
  });

  test('it follows the system into the dark, unless told otherwise', async () => {
    const page = await open(await siteOf(folder(files)), { colorScheme: 'dark' });
    const background = () => page.$eval('html', (html) => getComputedStyle(html).backgroundColor);
    expect(await background()).toBe('rgb(15, 17, 23)');
    await page.click('.tool.theme');
    await page.reload();
    expect(await background()).toBe('rgb(255, 255, 255)');
  });

  test('a served page follows saves and shows errors, and keeps its place', async () => {
    const dir = folder(files);
    const page = await open(`${await served({ dir })}#/target/dw.sales`);
    await page.waitForSelector('text=no run is shown');
    await page.$eval('main', (main) => main.scrollTo(0, 300));
    write(dir, { 'mapwright.yaml': shop.replace('qty * price', 'qty * prize') });
    await soon(() => texts(page, '.alerts mark')).toEqual(['prize']);
    expect(await texts(page, 'h1')).toEqual(['Sales']);
    write(dir, { 'mapwright.yaml': shop.replace('label: Sales', 'label: Turnover') });
    await soon(() => texts(page, 'h1')).toEqual(['Turnover']);
    expect(await texts(page, '.alerts')).toEqual(['']);
    await soon(() => page.$eval('main', (main) => main.scrollTop)).toBe(300);
    await page.click('nav a[title="erp.orders"]');
    await page.waitForSelector('text=None is stored');
    await profile({ dir, of: 'erp.orders' });
    await page.waitForSelector('text=Rows: 3');
  });
});
