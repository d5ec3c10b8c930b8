// The report of what the edits since the last commit change, as a read-only document.

import * as path from "node:path";
import * as vscode from "vscode";
import { LiveDocuments, liveUri, sourceOf } from "./live-documents";
import type { Server } from "./server";

const SCHEME = "tdls-effect";

export class EffectReports implements vscode.Disposable {
  private readonly documents: LiveDocuments;

  constructor(private readonly server: Server) {
    this.documents = new LiveDocuments(server, {
      scheme: SCHEME,
      leader: "#",
      ask: (uri) => this.ask(sourceOf(uri)),
    });
  }

  async show(document: vscode.Uri): Promise<void> {
    const text = await this.ask(document);
    const root = vscode.Uri.parse(this.server.status(document)?.root ?? document.toString());
    const name = `Effect on ${path.posix.basename(root.path, ".td")}.md`;
    await this.documents.show(liveUri(SCHEME, name, root), text);
  }

  dispose(): void {
    this.documents.dispose();
  }

  private async ask(document: vscode.Uri): Promise<string> {
    return (await this.server.request("tdls/diff", document, {})).markdown;
  }
}
