// VS Code for a test: code-server with the VSIX installed, in Chromium, on a scratch folder.

import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type Browser,
  chromium,
  type FrameLocator,
  type Locator,
  type Page,
} from "playwright-core";

/** Generous, for loaded machines. Nothing waits this long when all is well. */
const TIMEOUT_MS = Number(process.env.TDLS_TIMEOUT_MS ?? 120_000);

const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.accessibilitySupport": "off",
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** The editor draws spaces as no-break spaces. */
function loosely(text: string): RegExp {
  return new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(" ", "\\s+"));
}

/**
 * Repeats a gesture until it takes. The editor loses a click on something that it is just drawing
 * anew, and closes a menu when a late tab takes the focus.
 */
export async function persist(gesture: (briefly: { timeout: number }) => Promise<void>) {
  const deadline = Date.now() + TIMEOUT_MS;
  for (;;) {
    try {
      await gesture({ timeout: 10_000 });
      return;
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
    }
  }
}

export class Workbench {
  private server: ChildProcess | undefined;
  private browser: Browser | undefined;
  private openPage: Page | undefined;

  /** @param home An empty folder for the editor's own files. */
  constructor(private readonly home: string) {}

  get page(): Page {
    assert(this.openPage, "the editor has not started");
    return this.openPage;
  }

  /** A folder that is on the editor's PATH. */
  get programs(): string {
    return path.join(this.home, "bin");
  }

  /** Opens a folder, which is not trusted, and one file in it. */
  async start(vsix: string, folder: string, file: string): Promise<void> {
    const user = path.join(this.home, "data", "User");
    mkdirSync(user, { recursive: true });
    writeFileSync(path.join(user, "settings.json"), JSON.stringify(SETTINGS));
    this.configureUser({});
    const port = await this.startServer(vsix);
    this.browser = await chromium.launch({
      executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
      args: [
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    });
    this.openPage = await this.browser.newPage({
      viewport: { width: 1400, height: 800 },
      permissions: ["clipboard-read", "clipboard-write"],
    });
    this.page.setDefaultTimeout(TIMEOUT_MS);
    const host = `127.0.0.1:${port}`;
    const payload = JSON.stringify([
      ["openFile", `vscode-remote://${host}${path.join(folder, file)}`],
    ]);
    await this.page.goto(`http://${host}/?${new URLSearchParams({ folder, payload }).toString()}`);
  }

  async reload(): Promise<void> {
    // With a file to open in its address, the window would restore no tabs.
    const address = new URL(this.page.url());
    address.searchParams.delete("payload");
    await this.page.evaluate((it) => history.replaceState(null, "", it), address.href);
    const reloaded = this.page.waitForEvent("load");
    await this.command("Developer: Reload Window");
    await reloaded;
  }

  /** Replaces the user's own settings for the machine that the folder is on. */
  configureUser(settings: Record<string, unknown>): void {
    const folder = path.join(this.home, "data", "Machine");
    mkdirSync(folder, { recursive: true });
    writeFileSync(path.join(folder, "settings.json"), JSON.stringify(settings));
  }

  async stop(): Promise<void> {
    try {
      await this.browser?.close();
    } finally {
      // The whole group, or the language server would stay behind.
      if (this.server?.pid !== undefined && this.server.exitCode === null) {
        process.kill(-this.server.pid, "SIGKILL");
      }
    }
  }

  /** The elements of a selector that show a text. */
  find(selector: string, text: string): Locator {
    return this.page
      .locator(selector)
      .filter({ hasText: loosely(text), visible: true })
      .first();
  }

  /** A visible line of an editor, with its hints. */
  line(text: string): Locator {
    return this.find(".view-line", text);
  }

  get view(): FrameLocator {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  /** Types into the open picker, and takes the entry with that label. */
  async pick(typed: string, label = typed): Promise<void> {
    await this.page.locator(".quick-input-box input").fill(typed);
    await this.find(".quick-input-list .monaco-list-row.focused", label).waitFor();
    await this.page.keyboard.press("Enter");
  }

  async command(title: string): Promise<void> {
    await this.quickAccess(`>${title}`, title);
  }

  async open(name: string): Promise<void> {
    await this.quickAccess(name, name);
    // The tab comes before its text, and keys would be lost until then.
    await this.page.locator(`.monaco-editor.focused[data-uri$="${name}"]`).waitFor();
  }

  /** Lines and columns count from 1. */
  async goTo(line: number, column: number): Promise<void> {
    await this.quickAccess(`:${line}:${column}`, `line ${line}`, "");
    await this.awaitCursor(line);
  }

  async awaitCursor(line: number, options?: { timeout: number }): Promise<void> {
    await this.find(".statusbar-item", `Ln ${line},`).waitFor(options);
  }

  /** Replaces the cursor's line, without the closing brackets that typing would add. */
  async replaceLine(text: string): Promise<void> {
    await this.page.keyboard.press("Home");
    await this.page.keyboard.press("Shift+End");
    await this.page.keyboard.insertText(text);
    await this.page.keyboard.press("Escape");
  }

  /** Waits until the extension has logged a text. */
  async awaitLog(text: string): Promise<void> {
    const folder = path.join(this.home, "data", "logs");
    const isLogged = () =>
      readdirSync(folder, { recursive: true, encoding: "utf8" })
        .filter((name) => name.endsWith("TableGen.log"))
        .some((name) => readFileSync(path.join(folder, name), "utf8").includes(text));
    const deadline = Date.now() + TIMEOUT_MS;
    while (!isLogged()) {
      assert(Date.now() < deadline, `the log lacks ${text}`);
      await sleep(100);
    }
  }

  async copy(text: string): Promise<void> {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
  }

  private async quickAccess(typed: string, label: string, row = ".focused"): Promise<void> {
    await persist(async (briefly) => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(typed, briefly);
      await this.find(`.quick-input-list .monaco-list-row${row}`, label).waitFor(briefly);
    });
    await this.page.keyboard.press("Enter");
  }

  private startServer(vsix: string): Promise<string> {
    const at = (name: string) => path.join(this.home, name);
    const folders = [
      "--config",
      at("config.yaml"),
      "--user-data-dir",
      at("data"),
      "--extensions-dir",
      at("extensions"),
    ];
    mkdirSync(this.programs);
    const PATH = `${this.programs}${path.delimiter}${process.env.PATH ?? ""}`;
    const env = {
      ...process.env,
      PATH,
      // Otherwise extensions get the PATH of a login shell.
      VSCODE_CLI: "1",
      EXTENSIONS_GALLERY: "{}",
      XDG_DATA_HOME: this.home,
    };
    execFileSync("code-server", [...folders, "--install-extension", vsix], { env });
    const offline = ["--disable-proxy", "--disable-telemetry", "--disable-update-check"];
    const server = spawn(
      "code-server",
      [...folders, ...offline, "--bind-addr", "127.0.0.1:0", "--auth", "none"],
      {
        env,
        detached: true,
        stdio: ["ignore", "pipe", "ignore"],
      },
    );
    this.server = server;
    return new Promise((resolve, reject) => {
      let output = "";
      server.stdout.on("data", (data: Buffer) => {
        output += data.toString();
        const port = /listening on http:\/\/127\.0\.0\.1:(\d+)\//.exec(output)?.[1];
        if (port !== undefined) {
          resolve(port);
        }
      });
      server.on("exit", () => reject(new Error(`code-server has ended:\n${output}`)));
    });
  }
}
