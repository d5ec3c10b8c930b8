// Marks in the gutter that say which patterns the samples and recorded tests select.

import * as vscode from "vscode";
import { isAnalysed, LANGUAGE } from "./client";
import { Follower } from "./follower";
import type { Coverage } from "./protocol";
import type { Server } from "./server";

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
  const noun = patterns === 1 ? "pattern" : "patterns";
  return `Samples and recorded tests select ${selected} of ${patterns} ${noun}.`;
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
  private followers: Follower<Coverage[]>[] = [];
  /** For each editor, the count of its root, or why there is none. */
  private readonly totals = new WeakMap<vscode.TextEditor, Count | string>();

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
      vscode.window.onDidChangeVisibleTextEditors(() => this.follow()),
      vscode.window.onDidChangeActiveTextEditor(() => this.summarize()),
    );
    this.follow();
  }

  dispose(): void {
    vscode.Disposable.from(...this.followers, this.subscriptions).dispose();
  }

  private follow(): void {
    vscode.Disposable.from(...this.followers).dispose();
    const editors = vscode.window.visibleTextEditors.filter(
      ({ document }) => document.languageId === LANGUAGE && isAnalysed(document.uri),
    );
    this.followers = editors.map((editor) => {
      const { uri } = editor.document;
      const follower = new Follower(this.server, uri, {
        ask: async () => (await this.server.request("tdls/coverage", uri, {})) ?? [],
        show: (statements) => this.draw(editor, statements, sum(statements)),
        outdate: (reason) => this.draw(editor, [], reason),
      });
      void follower.refresh();
      return follower;
    });
  }

  private draw(editor: vscode.TextEditor, statements: Coverage[], total: Count | string): void {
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
    this.totals.set(editor, total);
    this.summarize();
  }

  private summarize(): void {
    const editor = vscode.window.activeTextEditor;
    const total = editor && this.totals.get(editor);
    if (total === undefined) {
      this.summary.hide();
      return;
    }
    const isKnown = typeof total !== "string";
    this.summary.text = `$(beaker) ${isKnown ? `${total.selected}/${total.patterns}` : "?"}`;
    this.summary.tooltip = `${isKnown ? describe(total) : total} Click to hide the marks.`;
    this.summary.show();
  }
}
