// Keeps something that is shown about a root current, or has it say that it is not.

import * as vscode from "vscode";
import { isOvertaken, messageOf } from "./client";
import type { Status } from "./protocol";
import type { Server } from "./server";

/** An answer that is renewed within this time is never marked, so that typing does not flicker. */
const GRACE_MS = 500;

/** Each open file of a root reports that it is ready, and one question does for all. */
const GATHER_MS = 20;

export const WAITING = "Waiting for the server.";

export interface Subject<Answer> {
  /** `hasChanged` is false if the root may well be as it was at the last answer. */
  ask(hasChanged: boolean): Promise<Answer>;
  show(answer: Answer): void;
  /** What is shown no longer holds. */
  outdate(reason: string): void;
}

export class Follower<Answer> implements vscode.Disposable {
  private root: string | undefined;
  private hasChanged = false;
  /** Counts questions and changes, so that a late answer is not taken for current. */
  private latest = 0;
  private graceTimer: NodeJS.Timeout | undefined;
  private gatherTimer: NodeJS.Timeout | undefined;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly document: vscode.Uri,
    private readonly subject: Subject<Answer>,
  ) {
    this.root = server.status(document)?.root;
    this.subscriptions = vscode.Disposable.from(
      server.onDidChange((status) => this.receive(status)),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length > 0 && this.isOfRoot(server.status(document.uri))) {
          this.wait();
        }
      }),
      // VS Code closes an unseen document after some minutes. Asking opens it again.
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        if (uri.toString() === document.toString()) {
          this.refreshSoon();
        }
      }),
    );
  }

  async refresh(): Promise<void> {
    const ticket = ++this.latest;
    let conclude;
    try {
      const answer = await this.subject.ask(this.hasChanged);
      conclude = () => {
        this.hasChanged = false;
        this.subject.show(answer);
      };
    } catch (error) {
      const reason = this.server.trouble ?? (isOvertaken(error) ? WAITING : messageOf(error));
      conclude = () => this.subject.outdate(reason);
    }
    if (ticket === this.latest) {
      this.endGrace();
      conclude();
    }
  }

  dispose(): void {
    this.latest++;
    this.endGrace();
    clearTimeout(this.gatherTimer);
    this.subscriptions.dispose();
  }

  private isOfRoot(status: Status | undefined): boolean {
    return status !== undefined && status.root === this.root;
  }

  private receive(status: Status | undefined): void {
    this.root = this.server.status(this.document)?.root ?? this.root;
    if (this.server.trouble !== undefined) {
      this.hasChanged = true;
      this.latest++;
      this.endGrace();
      this.subject.outdate(this.server.trouble);
    } else if (!status) {
      this.wait();
      this.refreshSoon();
    } else if (this.isOfRoot(status) && status.state === "ready") {
      this.refreshSoon();
    } else if (this.isOfRoot(status) && status.state === "evaluating") {
      this.wait();
    }
  }

  private wait(): void {
    this.hasChanged = true;
    this.latest++;
    this.graceTimer ??= setTimeout(() => this.subject.outdate(WAITING), GRACE_MS);
  }

  private endGrace(): void {
    clearTimeout(this.graceTimer);
    this.graceTimer = undefined;
  }

  private refreshSoon(): void {
    clearTimeout(this.gatherTimer);
    this.gatherTimer = setTimeout(() => void this.refresh(), GATHER_MS);
  }
}
