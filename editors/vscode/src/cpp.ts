// Navigation from a target's C++ to its records, without getting in the way of clangd.

import { readdir } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import { type LanguageClient, TextDocumentSyncKind } from "vscode-languageclient/node";

const LANGUAGES = ["c", "cpp"];

/** How many folders above a C++ file may hold its target's `.td` files. */
const FOLDERS_ABOVE = 2;

const REGISTRATION = "tdls.cpp";

function isEnabled(): boolean {
  return vscode.workspace.getConfiguration("tdls").get("cpp.navigation", true);
}

/** Whether a document is a target's C++. Other C++ must not start the server. */
export async function isTargetCpp(document: vscode.TextDocument): Promise<boolean> {
  if (!LANGUAGES.includes(document.languageId) || document.uri.scheme !== "file" || !isEnabled()) {
    return false;
  }
  let folder = document.uri.fsPath;
  for (let level = 0; level <= FOLDERS_ABOVE; level++) {
    folder = path.dirname(folder);
    const names = await readdir(folder).catch(() => []);
    if (names.some((name) => name.endsWith(".td"))) {
      return true;
    }
  }
  return false;
}

/**
 * Gives a running client C++ documents, for definitions and hover alone. In its document selector
 * they would get every feature, and VS Code would ask which of two formatters to use.
 */
export function serveCpp(client: LanguageClient): void {
  if (!isEnabled()) {
    return;
  }
  const documentSelector = LANGUAGES.map((language) => ({ language, scheme: "file" }));
  const data = { id: REGISTRATION, registerOptions: { documentSelector } };
  const syncKind: TextDocumentSyncKind = TextDocumentSyncKind.Incremental;
  const incremental = { ...data, registerOptions: { documentSelector, syncKind } };
  client.getFeature("textDocument/didOpen").register(data);
  client.getFeature("textDocument/didChange").register(incremental);
  client.getFeature("textDocument/didClose").register(data);
  client.getFeature("textDocument/definition").register(data);
  client.getFeature("textDocument/hover").register(data);
}
