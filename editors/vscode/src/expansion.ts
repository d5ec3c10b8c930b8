// The records that a statement makes, as a read-only document.

import * as vscode from "vscode";
import type { Position } from "./protocol";
import type { Server } from "./server";

const SCHEME = "tdls-expansion";

export class Expansions implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.texts.delete(uri.toString())),
  );

  constructor(private readonly server: Server) {}

  provideTextDocumentContent(uri: vscode.Uri): string | undefined {
    return this.texts.get(uri.toString());
  }

  async show(document: vscode.Uri, position: Position): Promise<void> {
    const expansion = await this.server.request("tdls/expansion", document, { position });
    if (!expansion) {
      void vscode.window.showInformationMessage("Put the cursor in a def, defm or foreach.");
      return;
    }
    const uri = vscode.Uri.from({
      scheme: SCHEME,
      path: `${expansion.title.replaceAll("/", " ")}.td`,
    });
    this.texts.set(uri.toString(), expansion.text);
    this.changed.fire(uri);
    await vscode.window.showTextDocument(uri, {
      viewColumn: vscode.ViewColumn.Beside,
      preserveFocus: true,
    });
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
