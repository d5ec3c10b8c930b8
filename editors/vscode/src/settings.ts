// Leading the user to a setting, and keeping quiet while one is typed.

import * as vscode from "vscode";

/** Opens the tab of the settings editor on which this setting takes effect. */
export async function openSetting(name: string): Promise<void> {
  let command = "workbench.action.openSettings";
  const own = vscode.workspace.getConfiguration().inspect(name)?.workspaceValue;
  if (own !== undefined && vscode.workspace.isTrusted) {
    command = "workbench.action.openWorkspaceSettings";
  } else if (vscode.env.remoteName !== undefined) {
    // There, the user's tab hides the settings of a machine.
    command = "workbench.action.openRemoteSettings";
  }
  await vscode.commands.executeCommand(command, { query: name });
}

/** The settings editor is no text editor, and the files of settings have their own language. */
function mayBeEditingSettings(): boolean {
  const language = vscode.window.activeTextEditor?.document.languageId;
  return language === undefined || language === "jsonc";
}

/**
 * A setting is saved at each pause in typing it. So complaints that follow a change wait until the
 * user is back at work, and are dropped by the next change.
 */
export class Complaints implements vscode.Disposable {
  private held: (() => unknown)[] | undefined;

  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("tdls")) {
        this.held = mayBeEditingSettings() ? [] : undefined;
      }
    }),
    vscode.window.onDidChangeActiveTextEditor(() => {
      if (!mayBeEditingSettings()) {
        this.held?.forEach((show) => show());
        this.held = undefined;
      }
    }),
  );

  make(show: () => unknown): void {
    if (this.held) {
      this.held.push(show);
    } else {
      show();
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
