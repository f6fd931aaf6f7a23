// A VS Code window in Chromium, driven by keys and clicks. Every step waits for what it needs.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { KEYS, onPath } from './installation.mjs';

const PATIENCE_MS = Number(process.env.PLAN_LS_PATIENCE_MS ?? 180_000);

export async function until(what, condition) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await condition())) {
    assert(Date.now() < deadline, `Timed out waiting until ${what}`);
    await setTimeout(100);
  }
}

export class Window {
  static async launch(home) {
    const browser = await chromium.launch({
      executablePath: onPath('chromium'),
      // Chromium's sandbox does not work as root.
      chromiumSandbox: process.getuid() !== 0,
      env: { HOME: home, PATH: process.env.PATH },
      timeout: PATIENCE_MS,
      args: [
        '--disable-background-networking',
        '--disable-component-update',
        '--disable-domain-reliability',
        '--disable-sync',
        '--no-pings',
        '--no-proxy-server',
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      ],
    });
    const page = await browser.newPage({ viewport: { width: 1360, height: 860 }, locale: 'en-US' });
    page.setDefaultTimeout(PATIENCE_MS);
    return Object.assign(new Window(), { browser, page, keyboard: page.keyboard });
  }

  async open(address) {
    await this.page.goto(address);
    await this.#statusItem.waitFor();
  }

  get #statusItem() {
    return this.page.locator('[id="plan-ls.plan-ls.mode"]');
  }

  status(text) {
    return this.#statusItem.filter({ hasText: new RegExp(`^\\s*${text}\\s*$`) }).waitFor();
  }

  get #prompt() {
    return this.page.locator('.quick-input-widget');
  }

  prompted(title) {
    return this.#prompt.locator('.quick-input-title', { hasText: title }).waitFor();
  }

  async fill(title, text) {
    await this.prompted(title);
    await this.#prompt.locator('input[type=text], input[type=password]').fill(text);
    await this.keyboard.press('Enter');
  }

  #row(label) {
    return this.#prompt
      .locator('.monaco-list-row .label-name')
      .getByText(label, { exact: true })
      .first();
  }

  pick(label) {
    return this.#row(label).click();
  }

  /** An editor that takes the focus closes the palette, so it is opened until the row is there. */
  async #quickOpen(text, label) {
    await until(`the palette offers "${label}"`, async () => {
      await this.keyboard.press('F1');
      const briefly = { timeout: 5000 };
      try {
        await this.#prompt.locator('input[type=text]').fill(text, briefly);
        await this.#row(label).waitFor(briefly);
        return true;
      } catch (error) {
        if (error.name !== 'TimeoutError') throw error;
        return false;
      }
    });
    await this.pick(label);
  }

  command(title) {
    return this.#quickOpen(`>${title}`, title);
  }

  async openFile(name) {
    await this.#quickOpen(name, name);
    await this.editor(name).waitFor();
  }

  editor(name) {
    return this.page.locator(`.editor-instance > .monaco-editor[data-uri*="${name}"]`);
  }

  shows(name, text) {
    return this.editor(name).locator('.view-line', { hasText: text }).first().waitFor();
  }

  /** Types at the end of the line that has `text`. */
  async typeAfter(name, text, typed) {
    await this.editor(name)
      .locator('.view-line', { hasText: text })
      .first()
      .click({ position: { x: 2, y: 5 } });
    await this.keyboard.press('End');
    await this.keyboard.insertText(typed);
    await this.shows(name, typed.trim());
  }

  titleButton(label) {
    return this.page.locator(`.editor-actions [aria-label^="${label}"]`).first().click();
  }

  tab(label) {
    return this.page.locator('.tab', { hasText: label });
  }

  button(label) {
    return this.page
      .locator('.monaco-dialog-box')
      .getByRole('button', { name: label, exact: true })
      .click();
  }

  /**
   * The extension's notifications, once `expected` is among them. They are read in the centre, since
   * a toast may be gone before a slow machine gets to look. The centre closes whenever it empties.
   */
  async notifications(expected, button) {
    const rows = this.page.locator('.notifications-center.visible [aria-label*="source: plan-ls"]');
    await until(`a notification says "${expected}"`, async () => {
      await this.keyboard.press(KEYS['notifications.showList']);
      return rows.filter({ hasText: expected }).count();
    });
    const messages = await rows.locator('.notification-list-item-message').allInnerTexts();
    await (button ? rows.getByRole('button', { name: button }).click() : this.clearNotifications());
    return messages;
  }

  clearNotifications() {
    return this.keyboard.press(KEYS['notifications.clearAll']);
  }

  /** The pictures are for people to look at; nothing is compared with them. */
  screenshot(name) {
    return this.page.screenshot({ path: join(import.meta.dirname, 'screenshots', `${name}.png`) });
  }
}
