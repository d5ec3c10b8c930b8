// The server's life, its custom requests and the statuses that it reports.

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { createClient, isAnalysed, isOvertaken, LANGUAGE, messageOf } from "./client";
import { isTargetCpp, serveCpp } from "./cpp";
import { findProgram } from "./program";
import type { Requests, Status, Targets } from "./protocol";
import { Complaints, openSetting } from "./settings";

/** The settings that take a restart. The server follows the others by itself. */
const STARTUP_SETTINGS = ["tdls.server.path", "tdls.cpp.navigation"];

/** How long the server may take over a question that needs no work. */
const PATIENCE_MS = 8000;

const SILENCE = "The TableGen server does not answer.";

export class Server implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel("TableGen", { log: true });

  private readonly changed = new vscode.EventEmitter<Status | undefined>();
  /** A status has come, or else the server has started, stopped or fallen silent. */
  readonly onDidChange = this.changed.event;

  private client: lsp.LanguageClient | undefined;
  private isWanted = false;
  private failure: string | undefined;
  private isSilent = false;
  /** Runs from a question that needs no work until its answer. */
  private silenceTimer: NodeJS.Timeout | undefined;
  /** Starts and stops take turns. */
  private transition = Promise.resolve();
  private readonly statuses = new Map<string, Status>();
  /** By root, the request that gives it back the subtarget which the user chose earlier. */
  private readonly restorations = new Map<string, Promise<void>>();
  private readonly complaints = new Complaints();
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly context: vscode.ExtensionContext) {
    this.subscriptions = vscode.Disposable.from(
      this.log,
      this.changed,
      this.complaints,
      vscode.workspace.onDidOpenTextDocument((document) => this.startFor(document)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.statuses.delete(uri.toString())),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.probe(document.uri)),
      vscode.workspace.onDidGrantWorkspaceTrust(() =>
        this.failure === undefined ? this.announceSettings() : this.restart(),
      ),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (STARTUP_SETTINGS.some((setting) => event.affectsConfiguration(setting))) {
          this.isWanted = false;
          this.stopInTurn();
          this.startForOpenDocuments();
        } else if (event.affectsConfiguration("tdls")) {
          this.announceSettings();
        }
      }),
    );
    this.startForOpenDocuments();
  }

  /** Why the server does not serve, if it should. */
  get trouble(): string | undefined {
    return this.isSilent ? SILENCE : this.failure;
  }

  status(document: vscode.Uri): Status | undefined {
    return this.statuses.get(document.toString());
  }

  /** Asks about a TableGen file, which is opened unseen if need be. Errors are for the user. */
  async request<Method extends keyof Requests>(
    method: Method,
    document: vscode.Uri,
    parameters: Requests[Method][0],
  ): Promise<Requests[Method][1]> {
    const { uri, languageId } = await vscode.workspace.openTextDocument(document);
    if (languageId !== LANGUAGE) {
      throw new Error(`The language of ${vscode.workspace.asRelativePath(uri)} is not TableGen.`);
    }
    await this.running();
    const { root } = await this.firstStatus(uri);
    this.probe(uri);
    await this.restorations.get(root);
    return this.send(method, uri, parameters);
  }

  /** The roots that a text may be for, seen from any file. */
  targets(near: vscode.Uri, text: string): Promise<Targets> {
    return this.send("tdls/targets", near, { text });
  }

  /** Chooses the subtarget of a document's root, also for later sessions. */
  async setSubtarget(document: vscode.Uri, subtarget: string | null): Promise<void> {
    const status = await this.request("tdls/setSubtarget", document, { subtarget });
    if (status) {
      await this.context.workspaceState.update(`subtarget ${status.root}`, subtarget ?? undefined);
    }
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
      { title: "Open Setting", run: () => openSetting("tdls.server.path") },
    ];
    if (this.trouble !== undefined) {
      const chosen = await vscode.window.showErrorMessage(this.trouble, ...actions);
      await chosen?.run();
    }
  }

  dispose(): void {
    clearTimeout(this.silenceTimer);
    this.subscriptions.dispose();
  }

  private async send<Result>(method: string, uri: vscode.Uri, parameters: object): Promise<Result> {
    const client = await this.running();
    const textDocument = { uri: uri.toString() };
    try {
      return await client.sendRequest<Result>(method, { textDocument, ...parameters });
    } catch (error) {
      // The client's own words for a lost connection tell the user nothing.
      throw this.failure === undefined ? error : new Error(this.failure);
    }
  }

  private async running(): Promise<lsp.LanguageClient> {
    if (!this.isWanted) {
      void this.restart();
    }
    return this.until(() => (this.client?.isRunning() ? this.client : undefined));
  }

  /** It shows that the server has the document. */
  private firstStatus(document: vscode.Uri): Promise<Status> {
    if (!isAnalysed(document)) {
      throw new Error("This text belongs to no target. Use the file itself.");
    }
    return this.until(() => this.status(document));
  }

  /** Waits for a value, unless there is trouble first. */
  private async until<T>(look: () => T | undefined): Promise<T> {
    while (this.trouble === undefined) {
      const value = look();
      if (value !== undefined) {
        return value;
      }
      await new Promise<void>((resolve) => {
        const listener = this.onDidChange(() => {
          listener.dispose();
          resolve();
        });
      });
    }
    throw new Error(this.trouble);
  }

  /** The server answers by asking for them. */
  private announceSettings(): void {
    void this.client?.sendNotification("workspace/didChangeConfiguration", { settings: null });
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
      command = await findProgram(this.context.extensionUri, this.log);
    } catch (error) {
      this.fail(messageOf(error));
      return;
    }
    this.log.info(`Starting ${command}`);
    let hasStarted = false;
    const onFailure = () => {
      if (this.client === client) {
        this.fail(
          `The TableGen server ${command} ${hasStarted ? "has stopped" : "did not start"}.`,
        );
      }
    };
    const client = createClient(command, this.log, onFailure);
    client.onNotification("tdls/statusChanged", (status: Status) => {
      if (this.client === client) {
        this.receive(status);
      }
    });
    client.onNotification(lsp.ShowMessageNotification.type, ({ message }) => {
      this.log.warn(message);
      this.complaints.make(() => vscode.window.showWarningMessage(message));
    });
    this.client = client;
    try {
      await this.expectSoon(client.start());
      hasStarted = true;
      serveCpp(client);
      this.changed.fire(undefined);
    } catch {
      onFailure();
    }
  }

  private receive(status: Status): void {
    const document = vscode.Uri.parse(status.uri);
    if (vscode.workspace.textDocuments.some(({ uri }) => uri.toString() === document.toString())) {
      // The server forgets a subtarget when it frees the root.
      if (![...this.statuses.values()].some(({ root }) => root === status.root)) {
        this.restorations.set(status.root, this.restoreSubtarget(document, status.root));
      }
      this.statuses.set(document.toString(), status);
      this.changed.fire(status);
    }
  }

  private async restoreSubtarget(document: vscode.Uri, root: string): Promise<void> {
    const subtarget = this.context.workspaceState.get<string>(`subtarget ${root}`);
    try {
      if (subtarget !== undefined) {
        await this.send("tdls/setSubtarget", document, { subtarget });
      }
    } catch (error) {
      if (isOvertaken(error)) {
        await this.restoreSubtarget(document, root);
      } else if (this.status(document)?.root === root) {
        void vscode.window.showWarningMessage(
          `The subtarget ${subtarget ?? ""} is no longer used: ${messageOf(error)}`,
        );
        await this.context.workspaceState.update(`subtarget ${root}`, undefined);
      }
    }
  }

  /** Real work may take minutes, but a live server gives a status at once. */
  private probe(document: vscode.Uri): void {
    if (this.status(document) && !this.silenceTimer) {
      // A failure is reported when the connection closes.
      this.expectSoon(this.send("tdls/status", document, {})).catch(() => undefined);
    }
  }

  private async expectSoon(answer: Promise<unknown>): Promise<void> {
    const timer = setTimeout(() => {
      this.isSilent = true;
      this.log.error(SILENCE);
      this.changed.fire(undefined);
      this.complaints.make(() => this.offerHelp());
    }, PATIENCE_MS);
    this.silenceTimer = timer;
    try {
      await answer;
    } finally {
      clearTimeout(timer);
      if (this.silenceTimer === timer) {
        this.silenceTimer = undefined;
        if (this.isSilent) {
          this.isSilent = false;
          this.changed.fire(undefined);
        }
      }
    }
  }

  private forget(failure: string | undefined): void {
    clearTimeout(this.silenceTimer);
    this.silenceTimer = undefined;
    this.isSilent = false;
    this.client = undefined;
    this.failure = failure;
    this.statuses.clear();
    this.restorations.clear();
    this.changed.fire(undefined);
  }

  private fail(failure: string): void {
    this.log.error(failure);
    this.forget(failure);
    this.complaints.make(() => this.offerHelp());
  }
}
