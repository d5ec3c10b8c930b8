// A place in a document that stays with its line through edits.

import * as vscode from "vscode";
import type { Position } from "./protocol";

/** It can be stored. The text finds the line again after a move, or a change on disk. */
export interface Place extends Position {
  text: string;
}

export function placeAt(document: vscode.TextDocument, { line, character }: Position): Place {
  return { line, character, text: document.lineAt(line).text };
}

export class Anchor {
  /** Its line has been taken out, so `place.line` is that of another. */
  private isLost = false;

  constructor(
    readonly document: vscode.Uri,
    public place: Place,
  ) {}

  follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (document.uri.toString() !== this.document.toString() || this.isLost) {
      return;
    }
    let { line, character } = this.place;
    for (const { range, text } of contentChanges) {
      const [here, added] = [new vscode.Position(line, character), text.split("\n")];
      if (range.end.isBeforeOrEqual(here)) {
        if (range.end.line === line) {
          const start = added.length === 1 ? range.start.character : 0;
          character += start + (added.at(-1)?.length ?? 0) - range.end.character;
        }
        line += added.length - 1 - (range.end.line - range.start.line);
      } else if (range.start.isBeforeOrEqual(here)) {
        this.isLost ||= !range.isSingleLine;
        character = range.start.character;
      }
    }
    if (!this.isLost && line < document.lineCount) {
      this.place = placeAt(document, { line, character });
    }
  }

  /** Where it is now, unless its line is gone. */
  async find(): Promise<Place | undefined> {
    const document = await vscode.workspace.openTextDocument(this.document);
    const { line: last, text } = this.place;
    const holds = (line: number) =>
      line >= 0 && line < document.lineCount && document.lineAt(line).text === text;
    for (let distance = 0; distance <= Math.max(last, document.lineCount); distance++) {
      const line = [last + distance, last - distance].find(holds);
      if (line !== undefined) {
        this.isLost = false;
        this.place = { ...this.place, line };
        return this.place;
      }
    }
    this.isLost = true;
    return undefined;
  }
}
