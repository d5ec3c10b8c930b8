// Read-only documents that follow a root. They form a file system, as only then does VS Code bring
// their tabs back after a reload.

import * as vscode from "vscode";
import { Follower, WAITING } from "./follower";
import type { Server } from "./server";

/** The document's name, and the TableGen file that it is about. */
export function liveUri(scheme: string, name: string, source: vscode.Uri): vscode.Uri {
  const path = `/${name.replace(/[/\\]/g, " ")}`;
  return vscode.Uri.from({ scheme, path, query: source.toString() });
}

export function sourceOf(uri: vscode.Uri): vscode.Uri {
  return vscode.Uri.parse(uri.query);
}

export interface Kind {
  scheme: string;
  /** What starts a line that stands apart from the text. */
  leader: string;
  ask(uri: vscode.Uri): Promise<string>;
}

interface Entry {
  follower: Follower<string>;
  text: string;
  /** Why the text does not hold. */
  reason: string | undefined;
  mtime: number;
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}

export class LiveDocuments implements vscode.FileSystemProvider, vscode.Disposable {
  private readonly entries = new Map<string, Entry>();
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  private readonly subscriptions: vscode.Disposable;

  readonly onDidChangeFile = this.changed.event;
  readonly readDirectory = refuse;
  readonly createDirectory = refuse;
  readonly writeFile = refuse;
  readonly delete = refuse;
  readonly rename = refuse;

  constructor(
    private readonly server: Server,
    private readonly kind: Kind,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      vscode.workspace.registerFileSystemProvider(kind.scheme, this, {
        isCaseSensitive: true,
        isReadonly: true,
      }),
      vscode.workspace.onDidOpenTextDocument(({ uri }) => {
        // A restored tab, or one whose language has changed.
        if (uri.scheme === kind.scheme && this.entry(uri).reason === WAITING) {
          void this.entry(uri).follower.refresh();
        }
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        this.entries.get(uri.toString())?.follower.dispose();
        this.entries.delete(uri.toString());
      }),
    );
  }

  async show(uri: vscode.Uri, text: string): Promise<void> {
    this.update(uri, { text, reason: undefined });
    // `showTextDocument` would keep the document open, and followed, after its tab is closed.
    await vscode.commands.executeCommand("vscode.open", uri, {
      viewColumn: vscode.ViewColumn.Beside,
      preserveFocus: true,
    });
  }

  /** Every change is reported, watched or not. */
  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    const mtime = this.entries.get(uri.toString())?.mtime ?? 0;
    return { type: vscode.FileType.File, ctime: 0, mtime, size: this.readFile(uri).length };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    // VS Code also looks for folders of settings here.
    if (uri.query === "" || uri.path.lastIndexOf("/") > 0) {
      throw vscode.FileSystemError.FileNotFound(uri);
    }
    const { text, reason } = this.entries.get(uri.toString()) ?? { text: "", reason: WAITING };
    const warning = reason?.replace(/\s+/g, " ");
    return Buffer.from(warning ? `${this.kind.leader} OUT OF DATE. ${warning}\n${text}` : text);
  }

  dispose(): void {
    this.entries.forEach(({ follower }) => follower.dispose());
    this.subscriptions.dispose();
  }

  private entry(uri: vscode.Uri): Entry {
    const entry = this.entries.get(uri.toString()) ?? {
      follower: new Follower(this.server, sourceOf(uri), {
        ask: () => this.kind.ask(uri),
        show: (text) => this.update(uri, { text, reason: undefined }),
        outdate: (reason) => this.update(uri, { reason }),
      }),
      text: "",
      reason: WAITING,
      mtime: 0,
    };
    this.entries.set(uri.toString(), entry);
    return entry;
  }

  private update(uri: vscode.Uri, change: { text?: string; reason: string | undefined }): void {
    const entry = this.entry(uri);
    Object.assign(entry, change, { mtime: Math.max(Date.now(), entry.mtime + 1) });
    this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
  }
}
