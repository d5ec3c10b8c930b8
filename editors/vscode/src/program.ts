// Which program is run as the server.

import { constants } from "node:fs";
import { access, stat } from "node:fs/promises";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

const SUFFIX = process.platform === "win32" ? ".exe" : "";

async function firstProgram(candidates: string[]): Promise<string | undefined> {
  for (const candidate of candidates) {
    try {
      await access(candidate, constants.X_OK);
      if ((await stat(candidate)).isFile()) {
        return candidate;
      }
    } catch {
      // Try the next.
    }
  }
  return undefined;
}

/** Relative entries of PATH are left out, since they could lead into the workspace. */
function onPath(name: string): string[] {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const file = name.endsWith(SUFFIX) ? name : name + SUFFIX;
  return folders.filter((it) => path.isAbsolute(it)).map((it) => path.join(it, file));
}

function meanings(setting: string): string[] {
  if (/^~[/\\]/.test(setting)) {
    return [path.join(homedir(), setting.slice(2))];
  } else if (path.isAbsolute(setting)) {
    return [setting];
  } else if (path.basename(setting) === setting) {
    return onPath(setting);
  } else if (!vscode.workspace.isTrusted) {
    // The setting is the user's own, but the workspace would supply the file.
    throw new Error(`The TableGen server "${setting}" is in a workspace that is not trusted.`);
  }
  const folder = vscode.workspace.workspaceFolders?.[0];
  return folder ? [path.join(folder.uri.fsPath, setting)] : [];
}

/** The absolute path of the server. What it throws is for the user. */
export async function findProgram(extension: vscode.Uri): Promise<string> {
  // VS Code hides an untrusted workspace's value: see `restrictedConfigurations`.
  const setting = vscode.workspace.getConfiguration("tdls").get("server.path", "").trim();
  const bundled = path.join(extension.fsPath, "server", `tdls${SUFFIX}`);
  const program = await firstProgram(setting ? meanings(setting) : [bundled, ...onPath("tdls")]);
  if (program === undefined) {
    throw new Error(
      setting
        ? `The TableGen server "${setting}" is not a program. Mend or clear tdls.server.path.`
        : "This package has no TableGen server. Put tdls on PATH, or set tdls.server.path.",
    );
  }
  return program;
}
