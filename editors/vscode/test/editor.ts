// A VS Code window on a copy of the sample project, driven with the keyboard and mouse.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import {
  chromium,
  type Browser,
  type FrameLocator,
  type Locator,
  type Page,
} from "playwright-core";
import { startCodeServer, writeSettings, type Options } from "./codeServer.ts";
import { eventually, FIXTURES, PATIENCE_MS, required } from "./support.ts";

const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** How long to wait for a key press to show its effect before pressing it again. */
export const BRIEFLY = { timeout: 4000 };

export class Editor {
  readonly home = fs.mkdtempSync(path.join(os.tmpdir(), "harnesslint-"));
  readonly folder = path.join(this.home, "storefront");
  page!: Page;

  /** Opens before the calling file's tests, and closes after them. */
  constructor(options: Options = {}) {
    fs.cpSync(path.join(FIXTURES, "project"), this.folder, { recursive: true });
    let server: ReturnType<typeof startCodeServer> | undefined;
    let browser: Browser | undefined;
    this.launch = async () => {
      server = startCodeServer(this.home, options);
      browser = await chromium.launch({ executablePath: required("CHROMIUM"), args: OFFLINE });
      this.page = await browser.newPage({ viewport: { width: 1100, height: 720 } });
      this.page.setDefaultTimeout(PATIENCE_MS);
      await this.page.goto(`${await server.address()}/?folder=${encodeURIComponent(this.folder)}`);
      await this.page.locator(".explorer-folders-view").getByText(".harness").first().waitFor();
    };
    after(async () => {
      await browser?.close();
      await server?.stop();
      fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
    });
  }

  private readonly launch: () => Promise<void>;
  private failed = false;

  /** Runs `prepare` on the files, then opens the window. */
  start(prepare?: () => void): void {
    before(async () => {
      prepare?.();
      await this.launch();
    });
  }

  /** Steps share the window and build on each other, so one failure fails the rest at once. */
  step(name: string, body: () => Promise<void>): void {
    test(name, async () => {
      assert.ok(!this.failed, "an earlier step failed");
      try {
        await body();
      } catch (error) {
        this.failed = true;
        await this.screenshot(`failed-${name.replace(/\W+/g, "-")}`);
        throw error;
      }
    });
  }

  read(file: string): string {
    return fs.readFileSync(path.join(this.folder, file), "utf8");
  }

  write(file: string, text: string): void {
    const target = path.join(this.folder, file);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, text, { mode: 0o755 });
  }

  setSettings(settings: object): void {
    writeSettings(this.home, settings);
  }

  async reload(): Promise<void> {
    const loaded = this.page.waitForEvent("load");
    await this.command("Developer: Reload Window");
    await loaded;
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Types into the quick input and accepts the row that shows `label`. */
  private async quickPick(query: string, label: string): Promise<void> {
    const widget = this.page.locator(".quick-input-widget");
    await eventually(async () => {
      await this.press("F1");
      await widget.locator("input[type=text]").fill(query, BRIEFLY);
      await widget.locator(".monaco-list-row.focused", { hasText: label }).waitFor(BRIEFLY);
    });
    await this.press("Enter");
  }

  command(title: string): Promise<void> {
    return this.quickPick(`>${title}`, title);
  }

  async open(file: string): Promise<void> {
    await this.quickPick(file, path.basename(file));
    await this.page.locator(`.monaco-editor.focused[data-uri$="${file}"]`).waitFor();
  }

  /** Opens the file with the cursor on the first `text` in it, as it is on disk. */
  async goTo(file: string, text: string): Promise<void> {
    await this.open(file);
    const { line, column } = this.place(file, text);
    await this.quickPick(`:${line}:${column}`, `line ${line}`);
    await this.expectCursor(file, text);
  }

  async expectCursor(file: string, text: string): Promise<void> {
    const { line, column } = this.place(file, text);
    await this.page.locator(`.monaco-editor.focused[data-uri$="${file}"]`).waitFor();
    await this.page
      .getByRole("button", { name: `Ln ${line}, Col ${column}`, exact: true })
      .waitFor();
  }

  private place(file: string, text: string) {
    const index = this.read(file).indexOf(text);
    assert.ok(index >= 0, `${file} has no ${text}`);
    const lines = this.read(file).slice(0, index).split("\n");
    return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
  }

  /** Saves until the file has these bytes: an edit may still be on its way at the first try. */
  async expectSaved(file: string, wanted: string): Promise<void> {
    await eventually(async () => {
      if (this.read(file) !== wanted) await this.press("Control+S");
      assert.equal(this.read(file), wanted);
    });
    // The window learns of the write later, and until then would ask before it closes the tab.
    await this.page.locator(".tab.active.dirty").waitFor({ state: "detached" });
  }

  /** Waits for the status bar's count of errors in the workspace. */
  async expectErrors(count: number): Promise<void> {
    await eventually(async () => {
      const text = await this.page.locator("#status\\.problems").innerText(BRIEFLY);
      assert.equal(parseInt(text.trim()), count);
    });
  }

  /** The page inside the one open webview. */
  webview(): FrameLocator {
    return this.page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-list-item", { hasText: text });
  }

  /** The top of the editor area, for `docs/images`. The side bar must be hidden. */
  async picture(name: string, height: number): Promise<void> {
    await this.screenshot(name, { x: 48, y: 35, width: 1052, height });
  }

  async screenshot(name: string, clip?: { x: number; y: number; width: number; height: number }) {
    const file = path.join(required("SCREENSHOTS"), `${name}.png`);
    await this.page.screenshot({ path: file, clip, animations: "disabled" });
  }
}

export function original(name: string): string {
  return fs.readFileSync(path.join(FIXTURES, "project/.harness", name), "utf8");
}

export function fixed(name: string): string {
  return fs.readFileSync(path.join(FIXTURES, "fixed", `${name}.fixed`), "utf8");
}
