// The language client: what it tells the server of itself and of the settings, and what it logs.

import * as path from "node:path";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

export const LANGUAGE = "tablegen";

const EXTENSIONS: lsp.StaticFeature = {
  fillClientCapabilities(capabilities) {
    const commands = ["tdls.showExpansion", "tdls.explainSelection"];
    capabilities.experimental = { statusNotification: true, commands };
  },
  getState: () => ({ kind: "static" }),
  initialize: () => undefined,
  clear: () => undefined,
};

/** Other texts, such as old revisions and expansions, get no root. */
export function isAnalysed(document: vscode.Uri): boolean {
  return ["file", "untitled"].includes(document.scheme);
}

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

/** Trust comes last, since a workspace could write that key into its own settings. */
function settings(): object {
  const section = vscode.workspace.getConfiguration().get<object>("tdls");
  return { ...section, trustWorkspace: vscode.workspace.isTrusted };
}

/** The client traces only to a channel whose level is Trace. This one's level is the setting. */
function traceChannel(log: vscode.LogOutputChannel): vscode.LogOutputChannel {
  const level = () =>
    vscode.workspace.getConfiguration("tdls").get<string>("trace.server", "off") === "off"
      ? vscode.LogLevel.Off
      : vscode.LogLevel.Trace;
  return {
    ...log,
    logLevel: level(),
    onDidChangeLogLevel: (listener) =>
      vscode.workspace.onDidChangeConfiguration(() => void listener(level())),
    trace: (message) => log.info(message),
  };
}

export function createClient(
  command: string,
  log: vscode.LogOutputChannel,
  onClosed: () => void,
): lsp.LanguageClient {
  const client = new QuietClient(
    "tdls",
    "TableGen",
    // In the workspace, a relative entry of PATH could choose the `llvm-config` that is run.
    { command, options: { cwd: path.dirname(command) } },
    {
      documentSelector: [{ language: LANGUAGE }],
      outputChannel: log,
      traceOutputChannel: traceChannel(log),
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      initializationOptions: settings,
      initializationFailedHandler: () => false,
      middleware: { workspace: { configuration: ({ items }) => items.map(settings) } },
      errorHandler: {
        error: () => ({ action: lsp.ErrorAction.Continue }),
        closed() {
          onClosed();
          return { action: lsp.CloseAction.DoNotRestart, handled: true };
        },
      },
    },
  );
  client.registerFeature(EXTENSIONS);
  return client;
}
