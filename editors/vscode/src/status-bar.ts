// The active file's root and subtarget in the status bar.

import * as path from "node:path";
import * as vscode from "vscode";
import type { Status } from "./protocol";
import { LANGUAGE, type Server } from "./server";

/** Longer flags are cut short. The tooltip has them whole. */
const SUBTARGET_WIDTH = 40;

function describe(status: Status): string {
  return [
    `Root: ${vscode.workspace.asRelativePath(vscode.Uri.parse(status.root))} (${status.state})`,
    `LLVM version: ${status.llvmVersion ?? "any"}`,
    ...status.includeFolders.map((it) => `Include folder: ${vscode.workspace.asRelativePath(it)}`),
    ...status.macros.map((it) => `Macro: ${it}`),
  ].join("\n");
}

function abbreviate(flags: string): string {
  const text = flags.replace(/-m(cpu|attr)=/g, "");
  return text.length > SUBTARGET_WIDTH ? `${text.slice(0, SUBTARGET_WIDTH - 1)}…` : text;
}

export class StatusBar implements vscode.Disposable {
  private readonly root = vscode.window.createStatusBarItem(
    "root",
    vscode.StatusBarAlignment.Left,
    2,
  );
  private readonly subtarget = vscode.window.createStatusBarItem(
    "subtarget",
    vscode.StatusBarAlignment.Left,
    1,
  );
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.root.name = "TableGen Root";
    this.subtarget.name = "TableGen Subtarget";
    this.subtarget.command = "tdls.chooseSubtarget";
    this.subscriptions = vscode.Disposable.from(
      this.root,
      this.subtarget,
      server.onDidChange(() => this.update()),
      vscode.window.onDidChangeActiveTextEditor(() => this.update()),
    );
    this.update();
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private update(): void {
    const { root, subtarget } = this;
    const document = vscode.window.activeTextEditor?.document;
    const status = document && this.server.status(document.uri);
    if (status) {
      // The later stages follow every keystroke, and would only flicker.
      const icon = status.state === "loading" ? "$(loading~spin)" : "$(type-hierarchy-sub)";
      root.text = `${icon} ${path.posix.basename(vscode.Uri.parse(status.root).path)}`;
      root.tooltip = describe(status);
      root.command = "tdls.chooseRoot";
      root.backgroundColor = undefined;
      root.show();
      subtarget.text = `$(chip) ${abbreviate(status.subtarget ?? "No subtarget")}`;
      subtarget.tooltip =
        `For samples that no @subtarget precedes\n${status.subtarget ?? ""}`.trim();
      subtarget.show();
    } else if (this.server.failure !== undefined && document?.languageId === LANGUAGE) {
      root.text = "$(error) tdls";
      root.tooltip = this.server.failure;
      root.command = "tdls.showFailure";
      root.backgroundColor = new vscode.ThemeColor("statusBarItem.errorBackground");
      root.show();
      subtarget.hide();
    } else {
      root.hide();
      subtarget.hide();
    }
  }
}
