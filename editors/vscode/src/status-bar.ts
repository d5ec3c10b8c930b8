// The active file's root, and the subtarget at its cursor, in the status bar.

import * as path from "node:path";
import * as vscode from "vscode";
import { LANGUAGE } from "./client";
import type { Status } from "./protocol";
import type { Server } from "./server";

/** Longer flags are cut short. The tooltip has them whole. */
const SUBTARGET_WIDTH = 40;

/** How long the cursor must rest before the server is asked about its line. */
const REST_MS = 100;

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
  private restTimer: NodeJS.Timeout | undefined;

  constructor(private readonly server: Server) {
    this.root.name = "TableGen Root";
    this.subtarget.name = "TableGen Subtarget";
    this.subtarget.command = "tdls.chooseSubtarget";
    this.subscriptions = vscode.Disposable.from(
      this.root,
      this.subtarget,
      server.onDidChange(() => this.update()),
      vscode.window.onDidChangeActiveTextEditor(() => {
        this.subtarget.hide();
        this.update();
      }),
      vscode.window.onDidChangeTextEditorSelection(() => this.update()),
    );
    this.update();
  }

  dispose(): void {
    clearTimeout(this.restTimer);
    this.subscriptions.dispose();
  }

  private update(): void {
    const { root, server } = this;
    const editor = vscode.window.activeTextEditor;
    const status = editor && server.status(editor.document.uri);
    clearTimeout(this.restTimer);
    this.restTimer = undefined;
    if (status && server.trouble === undefined) {
      // The later stages follow every keystroke, and would only flicker.
      const icon = status.state === "loading" ? "$(loading~spin)" : "$(type-hierarchy-sub)";
      root.text = `${icon} ${path.posix.basename(vscode.Uri.parse(status.root).path)}`;
      root.tooltip = describe(status);
      root.command = "tdls.chooseRoot";
      root.backgroundColor = undefined;
      root.show();
      this.restTimer = setTimeout(() => void this.showSubtarget(editor), REST_MS);
      return;
    }
    this.subtarget.hide();
    if (editor?.document.languageId !== LANGUAGE) {
      root.hide();
    } else if (server.trouble !== undefined) {
      root.text = "$(error) tdls";
      root.tooltip = server.trouble;
      root.command = "tdls.showFailure";
      root.backgroundColor = new vscode.ThemeColor("statusBarItem.errorBackground");
      root.show();
    } else if (editor.document.uri.scheme === "file") {
      root.text = "$(loading~spin) tdls";
      root.tooltip = "The TableGen server is starting.";
      root.command = "tdls.showLog";
      root.backgroundColor = undefined;
      root.show();
    } else {
      root.hide();
    }
  }

  private async showSubtarget({ document, selection }: vscode.TextEditor): Promise<void> {
    const { subtarget: item, restTimer } = this;
    const position = { line: selection.active.line, character: selection.active.character };
    const found = await this.server
      .request("tdls/subtargetAt", document.uri, { position })
      .catch(() => null);
    if (restTimer !== this.restTimer) {
      return;
    } else if (!found) {
      item.hide();
      return;
    }
    const { subtarget, isWritten } = found;
    const origin = isWritten
      ? "From the @subtarget line above. A click chooses for samples that none precedes."
      : "For samples that no @subtarget precedes";
    item.text = `$(chip) ${abbreviate(subtarget) || (isWritten ? "Default subtarget" : "No subtarget")}`;
    item.tooltip = `${origin}\n${subtarget}`.trim();
    item.show();
  }
}
