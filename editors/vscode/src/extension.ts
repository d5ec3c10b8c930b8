// The entry point: makes the parts and registers the commands.

import * as vscode from "vscode";
import { isOvertaken, LANGUAGE, messageOf } from "./client";
import { CoverageMarks } from "./coverage";
import { EffectReports } from "./effect";
import { Expansions } from "./expansion";
import { chooseRoot, chooseSubtarget, chooseTarget } from "./pickers";
import { checkLlc } from "./program";
import type { LensArgument, Position } from "./protocol";
import { SelectionView } from "./selection";
import { Server } from "./server";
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
function isFromLens(argument?: LensArgument | vscode.Uri): argument is LensArgument {
  return argument !== undefined && "textDocument" in argument;
}

function placeOf(argument?: LensArgument | vscode.Uri): [vscode.Uri, Position] {
  if (isFromLens(argument)) {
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

/** Only another extension gives IR a language. */
function isIr({ languageId, uri }: vscode.TextDocument): boolean {
  return languageId === "llvm" || uri.path.endsWith(".ll");
}

/** A root may take a while to load. */
function withProgress(title: string, work: Promise<void>): Thenable<void> {
  return vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title },
    () => work,
  );
}

export function activate(context: vscode.ExtensionContext): void {
  const { extensionUri, subscriptions, workspaceState } = context;
  const server = new Server(context);
  running = server;
  const expansions = new Expansions(server, workspaceState);
  const reports = new EffectReports(server);
  const view = new SelectionView(server, extensionUri);
  let coverage: CoverageMarks | undefined;

  const explainIr = async ({ document, selection }: vscode.TextEditor) => {
    checkLlc();
    const target = await chooseTarget(server, document.getText());
    if (target) {
      await withProgress("Running llc", view.explainIr(target, document, selection.active.line));
    }
  };

  const commands: Record<string, (argument?: LensArgument | vscode.Uri) => unknown> = {
    "tdls.explainSelection": (argument) => {
      const editor = vscode.window.activeTextEditor;
      return editor && isIr(editor.document) && !isFromLens(argument)
        ? explainIr(editor)
        : withProgress("Selecting", view.explain(...placeOf(argument)));
    },
    "tdls.selectDump": async () => {
      const text = await chosenText();
      const target = await chooseTarget(server, text);
      if (target) {
        await withProgress("Selecting", view.select(target, text));
      }
    },
    "tdls.showExpansion": (argument) => expansions.show(...placeOf(argument)),
    "tdls.showEffect": () => withProgress("Comparing", reports.show(activeEditor().document.uri)),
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
    new StatusBar(server),
    expansions,
    reports,
    view,
    { dispose: () => coverage?.dispose() },
    server,
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
