// The panel of the selection view, and what keeps it in step with the text. view/ draws it.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { Anchor, placeAt } from "./anchor";
import { isOvertaken, messageOf } from "./client";
import { Follower, WAITING } from "./follower";
import type { Explanation, Location, Position, ViewMessage, ViewState } from "./protocol";
import type { Server } from "./server";

interface Question {
  /** A TableGen file of the target. */
  document: vscode.Uri;
  /** Of a sample. */
  anchor?: Anchor;
  /** Of IR. */
  module?: vscode.TextDocument;
  ask(hasChanged: boolean): Promise<Explanation[]>;
}

const RUN_AGAIN = "This may have changed. Explain Selection runs llc again.";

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

export class SelectionView implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private question: Question | undefined;
  private follower: Follower<Explanation[]> | undefined;
  private state: ViewState = { explanations: [] };
  /** Count the user's commands and moves, so that a late answer does not replace a newer one. */
  private commands = 0;
  private moves = 0;
  /** The sample that an edit has just put in. The cursor may well end up outside it. */
  private pasted: { document: vscode.TextDocument; line: number } | undefined;
  private followTimer: NodeJS.Timeout | undefined;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly extension: vscode.Uri,
  ) {
    this.subscriptions = vscode.Disposable.from(
      vscode.workspace.onDidChangeTextDocument((event) => this.noteEdit(event)),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
        // Without a kind, a tab has only got its old cursor back.
        if (kind !== undefined) {
          this.followSoon(textEditor);
        }
      }),
    );
  }

  async explain(uri: vscode.Uri, position: Position): Promise<void> {
    const document = await vscode.workspace.openTextDocument(uri);
    await this.open(this.sampleAt(document, position), "Put the cursor in a // @sample comment.");
  }

  async select(document: vscode.Uri, text: string): Promise<void> {
    const ask = async () => (await this.server.request("tdls/select", document, { text })) ?? [];
    await this.open({ document, ask }, "There is no DAG in that text.");
  }

  /** Only the user's command may run llc, so this answer does not follow edits. */
  async explainIr(document: vscode.Uri, module: vscode.TextDocument, line: number): Promise<void> {
    const [text, version] = [module.getText(), module.version];
    let answer: Promise<Explanation[] | null> | undefined;
    const ask = async (hasChanged: boolean) => {
      if (hasChanged || module.version !== version) {
        throw new Error(RUN_AGAIN);
      }
      answer ??= this.server.request("tdls/selectIr", document, { text, line });
      return (await answer) ?? [];
    };
    await this.open({ document, module, ask }, "There is no function at the cursor.");
  }

  dispose(): void {
    clearTimeout(this.followTimer);
    this.panel?.dispose();
    this.subscriptions.dispose();
  }

  private sampleAt(document: vscode.TextDocument, start: Position): Question {
    const anchor = new Anchor(document.uri, placeAt(document, start));
    const ask = async () => {
      const place = await anchor.find();
      if (!place) {
        return [];
      }
      // A sample starts at its `@`, but its whole line should do.
      const character = /^\s*\/\/\s*/.exec(place.text)?.[0].length ?? place.character;
      const explanation = await this.server.request("tdls/explainSelection", document.uri, {
        position: { line: place.line, character },
      });
      if (explanation?.location && anchor.place === place && !document.isClosed) {
        // The start of a sample outlives edits better than the place of the cursor.
        anchor.place = placeAt(document, explanation.location.range.start);
      }
      return explanation ? [explanation] : [];
    };
    return { document: document.uri, anchor, ask };
  }

  private async open(question: Question, ifEmpty: string): Promise<void> {
    clearTimeout(this.followTimer);
    this.moves++;
    const ticket = ++this.commands;
    let explanations;
    try {
      explanations = await question.ask(false);
    } catch (error) {
      // The last answer must not pass for the answer to this question.
      if (this.panel && ticket === this.commands && !isOvertaken(error)) {
        this.adopt(question.anchor && question, this.outdated(messageOf(error)));
      }
      throw error;
    }
    if (explanations.length === 0) {
      void vscode.window.showInformationMessage(ifEmpty);
    } else if (ticket === this.commands) {
      this.panel ??= this.createPanel();
      if (!this.panel.visible) {
        this.panel.reveal(undefined, true);
      }
      this.adopt(question, { explanations });
    }
  }

  private adopt(question: Question | undefined, state: ViewState): void {
    this.question = question;
    this.follower?.dispose();
    this.follower =
      question &&
      new Follower(this.server, question.document, {
        ask: (hasChanged) => question.ask(hasChanged),
        show: (explanations) =>
          this.show(
            explanations.length > 0 ? { explanations } : this.outdated("The sample is gone."),
          ),
        outdate: (reason) => this.show(this.outdated(reason)),
      });
    this.show(state);
  }

  private outdated(problem: string): ViewState {
    return { explanations: this.state.explanations, problem, isWaiting: problem === WAITING };
  }

  private noteEdit(event: vscode.TextDocumentChangeEvent): void {
    const { document, contentChanges } = event;
    this.question?.anchor?.follow(event);
    if (this.question?.module === document && contentChanges.length > 0) {
      this.show(this.outdated(RUN_AGAIN));
    }
    const editor = vscode.window.activeTextEditor;
    const [change] = contentChanges;
    if (editor?.document === document && change) {
      const index = change.text.split("\n").findLastIndex((line) => line.includes("@sample"));
      const isPaste = index >= 0 && contentChanges.length === 1 && document.isDirty;
      this.pasted = isPaste ? { document, line: change.range.start.line + index } : undefined;
      this.followSoon(editor);
    }
  }

  private followSoon(editor: vscode.TextEditor): void {
    if (this.panel?.visible && this.server.status(editor.document.uri)) {
      clearTimeout(this.followTimer);
      const ticket = ++this.moves;
      this.followTimer = setTimeout(() => void this.follow(editor, ticket), FOLLOW_DELAY_MS);
    }
  }

  /** Turns to the sample that was pasted or is at the cursor, if there is one. */
  private async follow({ document, selection }: vscode.TextEditor, ticket: number): Promise<void> {
    const line = this.pasted?.document === document ? this.pasted.line : selection.active.line;
    this.pasted = undefined;
    if (line >= document.lineCount || !document.lineAt(line).text.includes("//")) {
      return;
    }
    const character = Math.max(0, document.lineAt(line).text.indexOf("@sample"));
    const question = this.sampleAt(document, { line, character });
    const state = await question.ask(false).then(
      (explanations) => explanations.length > 0 && { explanations },
      (error: unknown) => !isOvertaken(error) && this.outdated(messageOf(error)),
    );
    if (state && ticket === this.moves && this.panel) {
      this.adopt(question, state);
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
      this.adopt(undefined, { explanations: [] });
    });
    panel.webview.html = page(panel.webview, folder);
    return panel;
  }

  /** Shows a place beside the view, never over it. */
  private async reveal({ uri, range }: Location): Promise<void> {
    const other = vscode.window.tabGroups.all.find(
      (it) => it.viewColumn !== this.panel?.viewColumn,
    );
    const start = new vscode.Position(range.start.line, range.start.character);
    await vscode.window.showTextDocument(vscode.Uri.parse(uri), {
      viewColumn: other?.viewColumn ?? vscode.ViewColumn.Beside,
      selection: new vscode.Range(start, start),
      // A preview would take the place of the sample's file, and the server would forget that.
      preview: false,
    });
  }
}
