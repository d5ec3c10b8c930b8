// The entry point: makes the parts and registers the commands.

import * as vscode from "vscode";
import { CoverageMarks } from "./coverage";
import { Expansions } from "./expansion";
import { chooseRoot, chooseSubtarget } from "./pickers";
import type { LensArgument, Position } from "./protocol";
import { SelectionView } from "./selection";
import { isOvertaken, LANGUAGE, messageOf, Server } from "./server";
import { StatusBar } from "./status-bar";

let running: Server | undefined;

function activeEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.languageId !== LANGUAGE) {
    throw new Error("This command needs a TableGen file.");
  }
  return editor;
}

/** A code lens names its place. The palette passes nothing, and the context menu a URI. */
function placeOf(argument?: LensArgument | vscode.Uri): [vscode.Uri, Position] {
  if (argument && "textDocument" in argument) {
    return [vscode.Uri.parse(argument.textDocument.uri), argument.position];
  }
  const { document, selection } = activeEditor();
  return [document.uri, { line: selection.active.line, character: selection.active.character }];
}

/** The selected text of any editor, or else the clipboard's. */
async function chosenText(): Promise<string> {
  const editor = vscode.window.activeTextEditor;
  const isSelected = editor && !editor.selection.isEmpty;
  const text = isSelected
    ? editor.document.getText(editor.selection)
    : await vscode.env.clipboard.readText();
  if (text.trim() === "") {
    throw new Error("First select or copy a DAG, or the output of llc.");
  }
  return text;
}

export function activate({ extensionUri, subscriptions }: vscode.ExtensionContext): void {
  const server = new Server(extensionUri);
  running = server;
  const expansions = new Expansions(server);
  const view = new SelectionView(server, extensionUri);
  let coverage: CoverageMarks | undefined;
  let lastUsed: vscode.TextDocument | undefined;

  const noteUse = (editor: vscode.TextEditor | undefined) => {
    const document = editor?.document;
    if (document?.languageId === LANGUAGE && ["file", "untitled"].includes(document.uri.scheme)) {
      lastUsed = document;
    }
  };
  noteUse(vscode.window.activeTextEditor);

  /** A dump may lie in any editor or in the terminal. Its target is the one last worked on. */
  const targetDocument = () => {
    const open = vscode.workspace.textDocuments.filter((it) => server.status(it.uri));
    const document = open.find((it) => it === lastUsed) ?? open[0];
    if (!document) {
      throw new Error(server.failure ?? "First open a TableGen file of the target.");
    }
    return document;
  };

  const commands: Record<string, (argument?: LensArgument | vscode.Uri) => unknown> = {
    "tdls.explainSelection": (argument) => view.explain(...placeOf(argument)),
    "tdls.selectDump": async () => view.select(targetDocument(), await chosenText()),
    "tdls.showExpansion": (argument) => expansions.show(...placeOf(argument)),
    "tdls.toggleCoverage": () => {
      coverage?.dispose();
      coverage = coverage ? undefined : new CoverageMarks(server, extensionUri);
    },
    "tdls.chooseRoot": () => chooseRoot(server, activeEditor().document.uri),
    "tdls.chooseSubtarget": () => chooseSubtarget(server, activeEditor().document.uri),
    "tdls.restart": () => server.restart(),
    "tdls.showLog": () => server.log.show(),
    "tdls.showFailure": () => server.offerHelp(),
  };
  for (const [name, run] of Object.entries(commands)) {
    const reporting = async (argument?: LensArgument | vscode.Uri) => {
      try {
        await run(argument);
      } catch (error) {
        if (!isOvertaken(error)) {
          void vscode.window.showErrorMessage(messageOf(error));
        }
      }
    };
    subscriptions.push(vscode.commands.registerCommand(name, reporting));
  }
  subscriptions.push(
    vscode.window.onDidChangeActiveTextEditor(noteUse),
    new StatusBar(server),
    expansions,
    view,
    { dispose: () => coverage?.dispose() },
    server,
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
