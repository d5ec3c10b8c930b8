// The server's life, its custom requests and the statuses that it reports.

import * as path from "node:path";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { isTargetCpp, serveCpp } from "./cpp";
import { findProgram } from "./program";
import type { Requests, Status } from "./protocol";

export const LANGUAGE = "tablegen";

/** The settings that take a restart. The server follows the others by itself. */
const STARTUP_SETTINGS = ["tdls.server.path", "tdls.cpp.navigation"];

const EXTENSIONS: lsp.StaticFeature = {
  fillClientCapabilities(capabilities) {
    const commands = ["tdls.showExpansion", "tdls.explainSelection"];
    capabilities.experimental = { statusNotification: true, commands };
  },
  getState: () => ({ kind: "static" }),
  initialize: () => undefined,
  clear: () => undefined,
};

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether a request failed only because an edit overtook it. */
export function isOvertaken(error: unknown): boolean {
  return error instanceof lsp.ResponseError && error.code === lsp.LSPErrorCodes.ContentModified;
}

/** A client that leaves it to `Server` to tell the user of a failure, once and with a way out. */
class QuietClient extends lsp.LanguageClient {
  override error(message: string, data?: unknown, show?: boolean | "force"): void {
    super.error(message, data, show === "force" ? false : show);
  }
}

export class Server implements vscode.Disposable {
  /** Why the server does not run, if it should. */
  failure: string | undefined;

  readonly log = vscode.window.createOutputChannel("TableGen", { log: true });

  private readonly changed = new vscode.EventEmitter<void>();
  /** A status or the failure has changed. */
  readonly onDidChange = this.changed.event;

  private readonly ready = new vscode.EventEmitter<vscode.Uri>();
  /** A document's answers are complete, and may differ from earlier ones. */
  readonly onDidBecomeReady = this.ready.event;

  private client: lsp.LanguageClient | undefined;
  private isWanted = false;
  /** Starts and stops take turns. */
  private transition = Promise.resolve();
  private readonly statuses = new Map<string, Status>();
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly extension: vscode.Uri) {
    this.subscriptions = vscode.Disposable.from(
      this.log,
      this.changed,
      this.ready,
      vscode.workspace.onDidOpenTextDocument((document) => this.startFor(document)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.statuses.delete(uri.toString())),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.failure && this.restart()),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (STARTUP_SETTINGS.some((setting) => event.affectsConfiguration(setting))) {
          this.isWanted = false;
          this.stopInTurn();
          this.startForOpenDocuments();
        } else if (event.affectsConfiguration("tdls")) {
          // The server answers by asking for the settings.
          void this.client?.sendNotification("workspace/didChangeConfiguration", {
            settings: null,
          });
        }
      }),
    );
    this.startForOpenDocuments();
  }

  status(document: vscode.Uri): Status | undefined {
    return this.statuses.get(document.toString());
  }

  /** Asks about an open TableGen document. What it throws is for the user. */
  async request<Method extends keyof Requests>(
    method: Method,
    document: vscode.Uri,
    parameters: Requests[Method][0],
  ): Promise<Requests[Method][1]> {
    await this.transition;
    if (!this.client) {
      throw new Error(this.failure ?? "The TableGen server does not run.");
    }
    const textDocument = { uri: document.toString() };
    return this.client.sendRequest(method, { textDocument, ...parameters });
  }

  restart(): Promise<void> {
    this.isWanted = true;
    this.stopInTurn();
    this.transition = this.transition.then(() => this.start());
    return this.transition;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.forget(undefined);
    // A server that does not answer is ended by force, which is all that was wanted.
    await client?.dispose().catch(() => undefined);
  }

  /** Says what is wrong, with buttons that may mend it. */
  async offerHelp(): Promise<void> {
    const actions: { title: string; run: () => unknown }[] = [
      { title: "Restart", run: () => this.restart() },
      { title: "Show Log", run: () => this.log.show() },
      {
        title: "Open Setting",
        run: () =>
          vscode.commands.executeCommand("workbench.action.openSettings", "tdls.server.path"),
      },
    ];
    if (this.failure !== undefined) {
      const chosen = await vscode.window.showErrorMessage(this.failure, ...actions);
      await chosen?.run();
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private stopInTurn(): void {
    // A program that never answers would never end its turn, so it is stopped out of turn too.
    this.transition = Promise.all([this.transition, this.stop()]).then(() => this.stop());
  }

  private startForOpenDocuments(): void {
    vscode.workspace.textDocuments.forEach((document) => void this.startFor(document));
  }

  private async startFor(document: vscode.TextDocument): Promise<void> {
    const isServed = document.languageId === LANGUAGE || (await isTargetCpp(document));
    if (isServed && !this.isWanted) {
      await this.restart();
    }
  }

  private async start(): Promise<void> {
    let command: string;
    try {
      command = await findProgram(this.extension);
    } catch (error) {
      this.fail(messageOf(error));
      return;
    }
    this.log.info(`Starting ${command}`);
    const client = this.createClient(command);
    this.client = client;
    try {
      await client.start();
      serveCpp(client);
    } catch {
      if (this.client === client) {
        this.fail(`The TableGen server ${command} did not start.`);
      }
    }
  }

  private createClient(command: string): lsp.LanguageClient {
    const closed = (): lsp.CloseHandlerResult => {
      if (this.client === client) {
        this.fail(`The TableGen server ${command} has stopped.`);
      }
      return { action: lsp.CloseAction.DoNotRestart, handled: true };
    };
    const client = new QuietClient(
      "tdls",
      "TableGen",
      // In the workspace, a relative entry of PATH could choose the `llvm-config` that is run.
      { command, options: { cwd: path.dirname(command) } },
      {
        documentSelector: [{ language: LANGUAGE }],
        outputChannel: this.log,
        revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
        initializationOptions: vscode.workspace.getConfiguration().get("tdls"),
        initializationFailedHandler: () => false,
        errorHandler: { error: () => ({ action: lsp.ErrorAction.Continue }), closed },
      },
    );
    client.registerFeature(EXTENSIONS);
    client.onNotification("tdls/statusChanged", (status: Status) => {
      if (this.client === client) {
        const document = vscode.Uri.parse(status.uri);
        this.statuses.set(document.toString(), status);
        this.changed.fire();
        if (status.state === "ready") {
          this.ready.fire(document);
        }
      }
    });
    return client;
  }

  private forget(failure: string | undefined): void {
    this.client = undefined;
    this.failure = failure;
    this.statuses.clear();
    this.changed.fire();
  }

  private fail(failure: string): void {
    this.log.error(failure);
    this.forget(failure);
    void this.offerHelp();
  }
}
