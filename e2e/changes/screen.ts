import { type App, expect } from '../harness/app.ts';

/** The Changes tab, as a reader works it. */
export function changesOf({ page, button }: App) {
  const rows = page.locator('.file-row');
  const line = (text: string) => page.locator('.diff-line', { hasText: text });
  return {
    rows,
    line,
    row: (name: string) => rows.filter({ has: page.getByText(name, { exact: true }) }),
    title: page.locator('.file-head h2'),
    sheet: page.getByRole('dialog'),
    toast: page.locator('.toast'),
    show: (scope: string) => page.getByRole('tab', { name: scope, exact: true }).click(),
    async open(name: string) {
      if (await page.locator('.file-head').isVisible()) await button(/^All files/).click();
      await rows.getByText(name, { exact: true }).click();
      await expect(page.locator('.file-diff')).toBeVisible();
    },
    /** Leaves the editor open. */
    async comment(onLine: string, text: string) {
      await line(onLine).click();
      await expect(page.getByPlaceholder('What should Claude change?')).toBeFocused();
      await page.keyboard.insertText(text);
    },
  };
}
