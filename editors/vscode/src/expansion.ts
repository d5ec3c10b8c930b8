// The records that a statement makes, as a read-only document.

import * as vscode from "vscode";
import { Anchor, type Place, placeAt } from "./anchor";
import { LiveDocuments, liveUri, sourceOf } from "./live-documents";
import type { Position } from "./protocol";
import type { Server } from "./server";

const SCHEME = "tdls-expansion";

/** The key under which the statements of the latest expansions are stored for a reload. */
const STORE = "expansions";
const MOST_STORED = 50;

export class Expansions implements vscode.Disposable {
  private readonly anchors = new Map<string, Anchor>();
  private readonly documents: LiveDocuments;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly store: vscode.Memento,
  ) {
    for (const [uri, place] of store.get<[string, Place][]>(STORE, [])) {
      this.anchors.set(uri, new Anchor(sourceOf(vscode.Uri.parse(uri)), place));
    }
    this.documents = new LiveDocuments(server, {
      scheme: SCHEME,
      leader: "//",
      ask: (uri) => this.ask(uri),
    });
    this.subscriptions = vscode.Disposable.from(
      this.documents,
      vscode.workspace.onDidChangeTextDocument((event) =>
        this.anchors.forEach((anchor) => anchor.follow(event)),
      ),
      vscode.languages.registerDefinitionProvider(
        { scheme: SCHEME },
        { provideDefinition: (document, position) => this.definition(document, position) },
      ),
    );
  }

  async show(source: vscode.Uri, position: Position): Promise<void> {
    const place = placeAt(await vscode.workspace.openTextDocument(source), position);
    const expansion = await this.expand(source, place);
    if (!expansion) {
      void vscode.window.showInformationMessage("Put the cursor in a def, defm or foreach.");
      return;
    }
    const uri = liveUri(SCHEME, `${expansion.title}.td`, source);
    this.anchors.delete(uri.toString());
    this.anchors.set(uri.toString(), new Anchor(source, place));
    await this.save();
    await this.documents.show(uri, expansion.text);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** The indentation and the end of a line would belong to the statement around it. */
  private expand(source: vscode.Uri, { line, character, text }: Place) {
    const inside = Math.min(Math.max(character, text.search(/\S/)), text.trimEnd().length - 1);
    const position = { line, character: Math.max(inside, 0) };
    return this.server.request("tdls/expansion", source, { position });
  }

  private async ask(uri: vscode.Uri): Promise<string> {
    const place = await this.anchors.get(uri.toString())?.find();
    const expansion = place && (await this.expand(sourceOf(uri), place));
    if (!expansion) {
      throw new Error("The statement is gone.");
    }
    await this.save();
    return expansion.text;
  }

  private async save(): Promise<void> {
    const places = [...this.anchors].map(([uri, { place }]) => [uri, place]);
    await this.store.update(STORE, places.slice(-MOST_STORED));
  }

  private async definition(
    document: vscode.TextDocument,
    position: vscode.Position,
  ): Promise<vscode.Location | undefined> {
    const word = document.getWordRangeAtPosition(position, /\w+/);
    if (!word) {
      return undefined;
    }
    const found = await this.server.request("tdls/definitionOfName", sourceOf(document.uri), {
      name: document.getText(word),
    });
    if (!found) {
      return undefined;
    }
    const { start, end } = found.range;
    const range = new vscode.Range(start.line, start.character, end.line, end.character);
    return new vscode.Location(vscode.Uri.parse(found.uri), range);
  }
}
