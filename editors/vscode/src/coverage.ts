// Marks in the gutter that say which patterns the samples select.

import * as vscode from "vscode";
import type { Coverage } from "./protocol";
import { isOvertaken, messageOf, type Server } from "./server";

const LEVELS = ["covered", "partly-covered", "uncovered"] as const;

interface Count {
  patterns: number;
  selected: number;
}

function sum(counts: Count[]): Count {
  return {
    patterns: counts.reduce((total, it) => total + it.patterns, 0),
    selected: counts.reduce((total, it) => total + it.selected, 0),
  };
}

function levelOf({ patterns, selected }: Count): (typeof LEVELS)[number] {
  return selected === 0 ? "uncovered" : selected < patterns ? "partly-covered" : "covered";
}

function describe({ patterns, selected }: Count): string {
  return `Samples select ${selected} of ${patterns} ${patterns === 1 ? "pattern" : "patterns"}.`;
}

/** The marks while they are on. They follow edits until they are disposed of. */
export class CoverageMarks implements vscode.Disposable {
  private readonly decorations;
  private readonly summary = vscode.window.createStatusBarItem(
    "coverage",
    vscode.StatusBarAlignment.Left,
    0,
  );
  private readonly subscriptions: vscode.Disposable;
  private isDisposed = false;

  constructor(
    private readonly server: Server,
    extension: vscode.Uri,
  ) {
    this.decorations = LEVELS.map((level) => {
      const gutterIconPath = vscode.Uri.joinPath(extension, "icons", `${level}.svg`);
      return {
        level,
        type: vscode.window.createTextEditorDecorationType({
          gutterIconPath,
          gutterIconSize: "contain",
        }),
      };
    });
    this.summary.name = "TableGen Pattern Coverage";
    this.summary.command = "tdls.toggleCoverage";
    this.subscriptions = vscode.Disposable.from(
      this.summary,
      ...this.decorations.map((it) => it.type),
      server.onDidBecomeReady((uri) => this.refresh(uri)),
      vscode.window.onDidChangeVisibleTextEditors(() => this.refresh()),
    );
    this.refresh();
  }

  dispose(): void {
    this.isDisposed = true;
    this.subscriptions.dispose();
  }

  private refresh(only?: vscode.Uri): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const { uri } = editor.document;
      if (this.server.status(uri) && (only ?? uri).toString() === uri.toString()) {
        this.server.request("tdls/coverage", uri, {}).then(
          (statements) => this.draw(editor, statements ?? []),
          (error: unknown) => isOvertaken(error) || this.server.log.error(messageOf(error)),
        );
      }
    }
  }

  private draw(editor: vscode.TextEditor, statements: Coverage[]): void {
    if (this.isDisposed) {
      return;
    }
    const uri = this.server.status(editor.document.uri)?.uri;
    const lines = new Map<number, Count>();
    for (const statement of statements.filter((it) => it.location.uri === uri)) {
      const { line } = statement.location.range.start;
      const earlier = lines.get(line);
      lines.set(line, earlier ? sum([earlier, statement]) : statement);
    }
    for (const { level, type } of this.decorations) {
      const marks = [...lines].filter(([, count]) => levelOf(count) === level);
      editor.setDecorations(
        type,
        marks.map(([line]) => new vscode.Range(line, 0, line, 0)),
      );
    }
    const total = sum(statements);
    this.summary.text = `$(beaker) ${total.selected}/${total.patterns}`;
    this.summary.tooltip = `${describe(total)} Click to hide the marks.`;
    this.summary.show();
  }
}
