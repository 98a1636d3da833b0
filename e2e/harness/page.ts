import fs from 'node:fs';
import path from 'node:path';
import { type Browser, expect, type Page } from '@playwright/test';
import axe from 'axe-core';
import { launchFragment, type Scheme, startTelegramHost } from '../stand-ins/telegram-host.ts';

export const SIZES = {
  phone: { width: 390, height: 844 },
  narrow: { width: 320, height: 640 },
  desktop: { width: 1280, height: 800 },
};

export type Look = {
  /** Such as `session/ID/changes`. Home by default. */
  route?: string;
  size?: keyof typeof SIZES;
  scheme?: Scheme;
  /** False opens it as an ordinary browser does, with no Telegram around it. */
  telegram?: boolean;
  /** Device pixels to a CSS pixel. */
  scale?: number;
  /** A linked machine goes offline, so some requests get a 503. */
  meetsOutages?: boolean;
};

const DOCS_PICTURES = path.join(import.meta.dirname, '../../docs/screenshots');

/** Chromium itself logs each refused or cut request. The app shows those to the person, and tests provoke them. */
const BROWSER_NOTE = /^Failed to load resource: (the server responded with a status of 4|net::)|^WebSocket connection/;

/** The Mini App at `url`, signed in with `initData`, on a device of its own. */
export async function openPage(browser: Browser, url: string, initData: string, look: Look = {}) {
  const { route, size = 'phone', scheme = 'light', telegram = true, scale = 1 } = look;
  const context = await browser.newContext({
    viewport: SIZES[size],
    deviceScaleFactor: scale,
    colorScheme: scheme,
    hasTouch: size !== 'desktop',
    reducedMotion: 'reduce',
    locale: 'en-GB',
    ignoreHTTPSErrors: true,
  });
  const page = await context.newPage();
  const faults = watch(page, url, look.meetsOutages);
  const host = await startTelegramHost(page, scheme);
  const fragment = telegram ? launchFragment(initData, scheme) : `#${new URLSearchParams({ tgWebAppData: initData })}`;
  await page.goto(`${new URL(route ? `/?open=${route}` : '/', url)}${fragment}`);

  async function setScheme(next: Scheme) {
    await (telegram ? host.setScheme(next) : page.emulateMedia({ colorScheme: next }));
    await expect(page.locator('html')).toHaveAttribute('data-scheme', next);
  }

  /** With AIPAGER_SURVEY set to a folder, each checked state is saved there in every size and theme, to look at. */
  async function survey(folder: string, name: string) {
    const sizes = size === 'desktop' ? (['desktop'] as const) : (['phone', 'narrow'] as const);
    for (const shade of ['light', 'dark'] as const) {
      await setScheme(shade);
      for (const one of sizes) {
        await page.setViewportSize(SIZES[one]);
        await picture(page, path.join(folder, `${name}-${one}-${shade}.png`));
      }
    }
    await page.setViewportSize(SIZES[size]);
    await setScheme(scheme);
  }

  return {
    page,
    host,
    /** Errors in the console, uncaught ones, and requests to any other origin. */
    faults,
    setScheme,
    button: (name: string | RegExp) => page.getByRole('button', { name, exact: true }),
    async back() {
      if (!telegram) return page.getByRole('button', { name: 'Back', exact: true }).click();
      await expect.poll(host.backButtonShown).toBe(true);
      await host.emit('back_button_pressed');
    },
    /** What is on screen has no serious accessibility fault and does not scroll sideways, also at 320 px. */
    async check(name: string) {
      if (process.env.AIPAGER_SURVEY) await survey(process.env.AIPAGER_SURVEY, name);
      // Polled, since axe may catch a control in the middle of a fade.
      await expect.poll(() => seriousViolations(page), `accessibility of ${name}`).toEqual([]);
      for (const one of size === 'phone' ? (['narrow', size] as const) : [size]) {
        await page.setViewportSize(SIZES[one]);
        expect(await page.evaluate(tooWide), `${name} scrolls sideways at ${SIZES[one].width} px`).toEqual([]);
      }
      expect(faults).toEqual([]);
    },
    /** Writes `docs/screenshots/<name>.png`. */
    shot: (name: string) => picture(page, path.join(DOCS_PICTURES, `${name}.png`)),
    async close() {
      if (page.isClosed()) return;
      // A request that a test intercepts may still be under way, and its handler would fail on the closed page.
      await page.unrouteAll({ behavior: 'ignoreErrors' });
      await context.close();
    },
  };
}
export type App = Awaited<ReturnType<typeof openPage>>;

async function seriousViolations(page: Page): Promise<string[]> {
  await rested(page);
  // Loading axe costs more than most checks, so a page gets it once.
  if (await page.evaluate(() => !window.axe)) await page.evaluate(axe.source);
  const violations = await page.evaluate(
    async () => (await window.axe.run({ resultTypes: ['violations'] })).violations,
  );
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
}

function watch(page: Page, url: string, meetsOutages = false): string[] {
  const isNote = (text: string) => BROWSER_NOTE.test(text) || (meetsOutages && text.includes('status of 503'));
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(String(error)));
  page.on('console', (line) => line.type() === 'error' && !isNote(line.text()) && faults.push(line.text()));
  page.on('dialog', (dialog) => {
    faults.push(`A script opened a dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  page.on('request', (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) faults.push(`A request went to ${request.url()}`);
  });
  return faults;
}

/** Until nothing is loading or fading, and every control takes taps. */
async function rested(page: Page) {
  await page.waitForFunction(
    () =>
      !document.querySelector('.loading, .request-answers:disabled, .tap-guard:disabled') &&
      document.getAnimations().every(({ playState }) => playState !== 'running'),
  );
}

async function picture(page: Page, file: string) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  await rested(page);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  await page.screenshot({ path: file });
}

/** The page and its scrolling regions. Only a table inside one may scroll sideways. */
export function tooWide(): string[] {
  return [...document.querySelectorAll('html, .pane, .scroller, .sheet-body, .screen-foot')]
    .filter((box) => box.scrollWidth > box.clientWidth)
    .map((box) => `${box.tagName}.${box.className}: ${box.scrollWidth} > ${box.clientWidth}`);
}
