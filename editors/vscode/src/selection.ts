// The panel of the selection view, and what keeps it in step with the text. view/ draws it.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Explanation, Location, Position, ViewMessage, ViewState } from "./protocol";
import { isOvertaken, messageOf, type Server } from "./server";

/** What is explained: the sample at an offset, or a text against the document's target. */
type Question = { document: vscode.TextDocument } & ({ offset: number } | { text: string });

/** How long the cursor must rest in another sample before the view follows it. */
const FOLLOW_DELAY_MS = 150;

function page(webview: vscode.Webview, folder: vscode.Uri): string {
  const nonce = randomUUID();
  const address = (name: string) =>
    webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="${policy}">
        <link rel="stylesheet" href="${address("view.css")}">
      </head>
      <body><script nonce="${nonce}" src="${address("view.js")}"></script></body>
    </html>`;
}

function toPosition({ line, character }: Position): vscode.Position {
  return new vscode.Position(line, character);
}

export class SelectionView implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private question: Question | undefined;
  private state: ViewState = { explanations: [] };
  /** Counts requests, so that a late answer does not replace a newer one. */
  private latest = 0;
  private followTimer: NodeJS.Timeout | undefined;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly extension: vscode.Uri,
  ) {
    this.subscriptions = vscode.Disposable.from(
      vscode.workspace.onDidChangeTextDocument((event) => this.shift(event)),
      vscode.window.onDidChangeTextEditorSelection((event) => this.followSoon(event.textEditor)),
      server.onDidBecomeReady(async (uri) => {
        if (this.question?.document.uri.toString() === uri.toString()) {
          await this.refresh(this.question);
        }
      }),
    );
  }

  async explain(uri: vscode.Uri, position: Position): Promise<void> {
    const document = await vscode.workspace.openTextDocument(uri);
    const question = { document, offset: document.offsetAt(toPosition(position)) };
    await this.open(question, "Put the cursor in a // @sample comment.");
  }

  async select(document: vscode.TextDocument, text: string): Promise<void> {
    await this.open({ document, text }, "There is no DAG in that text.");
  }

  dispose(): void {
    clearTimeout(this.followTimer);
    this.panel?.dispose();
    this.subscriptions.dispose();
  }

  private async ask(question: Question): Promise<Explanation[]> {
    const { document } = question;
    if ("text" in question) {
      return (
        (await this.server.request("tdls/select", document.uri, { text: question.text })) ?? []
      );
    }
    const { version } = document;
    const { line, character } = document.positionAt(question.offset);
    // A sample starts at its `@`, but its whole line should do.
    const leader = /^\s*\/\/\s*/.exec(document.lineAt(line).text)?.[0];
    const position = { line, character: leader?.length ?? character };
    const explanation = await this.server.request("tdls/explainSelection", document.uri, {
      position,
    });
    if (explanation?.location && document.version === version) {
      // The start of a sample outlives edits better than the place of the cursor.
      question.offset = document.offsetAt(toPosition(explanation.location.range.start));
    }
    return explanation ? [explanation] : [];
  }

  private async open(question: Question, ifEmpty: string): Promise<void> {
    const explanations = await this.ask(question);
    if (explanations.length === 0) {
      void vscode.window.showInformationMessage(ifEmpty);
      return;
    }
    this.latest++;
    this.question = question;
    this.panel ??= this.createPanel();
    if (!this.panel.visible) {
      this.panel.reveal(undefined, true);
    }
    this.show({ explanations });
  }

  /** Asks again, or about another sample. The view stays as it is if that turns out to be none. */
  private async refresh(question: Question): Promise<void> {
    const ticket = ++this.latest;
    let state: ViewState = { explanations: this.state.explanations };
    try {
      const explanations = await this.ask(question);
      if (explanations.length > 0) {
        state = { explanations };
      } else if (question === this.question) {
        state.problem = "The sample is gone.";
      } else {
        // This request may have displaced one for the current question.
        await (this.question && ticket === this.latest && this.refresh(this.question));
        return;
      }
    } catch (error) {
      if (isOvertaken(error)) {
        return;
      }
      state.problem = messageOf(error);
    }
    if (ticket === this.latest && this.panel) {
      this.question = question;
      this.show(state);
    }
  }

  private shift({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const { question } = this;
    if (question?.document === document && "offset" in question) {
      for (const { rangeOffset, rangeLength, text } of contentChanges) {
        if (rangeOffset + rangeLength < question.offset) {
          question.offset += text.length - rangeLength;
        } else {
          question.offset = Math.min(question.offset, rangeOffset + text.length);
        }
      }
    }
  }

  private followSoon({ document, selection }: vscode.TextEditor): void {
    clearTimeout(this.followTimer);
    const isInComment = document.lineAt(selection.active).text.includes("//");
    if (this.panel?.visible && isInComment && this.server.status(document.uri)) {
      const question = { document, offset: document.offsetAt(selection.active) };
      this.followTimer = setTimeout(() => void this.refresh(question), FOLLOW_DELAY_MS);
    }
  }

  private show(state: ViewState): void {
    this.state = state;
    void this.panel?.webview.postMessage(state);
  }

  private createPanel(): vscode.WebviewPanel {
    const folder = vscode.Uri.joinPath(this.extension, "dist");
    const panel = vscode.window.createWebviewPanel(
      "tdls.selection",
      "Selection",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableFindWidget: true, localResourceRoots: [folder] },
    );
    panel.webview.onDidReceiveMessage(async (message: ViewMessage) => {
      if (message.kind === "open") {
        await this.reveal(message.location);
      } else {
        this.show(this.state);
      }
    });
    panel.onDidDispose(() => {
      this.panel = undefined;
      this.question = undefined;
    });
    panel.webview.html = page(panel.webview, folder);
    return panel;
  }

  /** Shows a place beside the view, never over it. */
  private async reveal({ uri, range }: Location): Promise<void> {
    const other = vscode.window.tabGroups.all.find(
      (it) => it.viewColumn !== this.panel?.viewColumn,
    );
    const start = toPosition(range.start);
    await vscode.window.showTextDocument(vscode.Uri.parse(uri), {
      viewColumn: other?.viewColumn ?? vscode.ViewColumn.Beside,
      selection: new vscode.Range(start, start),
      // A preview would take the place of the sample's file, and the server would forget that.
      preview: false,
    });
  }
}
