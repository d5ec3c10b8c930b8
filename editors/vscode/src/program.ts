// Which programs may be run.

import { execFile } from "node:child_process";
import { constants } from "node:fs";
import { access, stat } from "node:fs/promises";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { messageOf } from "./client";

const SUFFIX = process.platform === "win32" ? ".exe" : "";

const VERSION_TIMEOUT_MS = 20_000;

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

const HOME = /^~[/\\]/;

function isInWorkspace(setting: string): boolean {
  return !HOME.test(setting) && !path.isAbsolute(setting) && path.basename(setting) !== setting;
}

function meanings(setting: string): string[] {
  if (HOME.test(setting)) {
    return [path.join(homedir(), setting.slice(2))];
  } else if (!isInWorkspace(setting)) {
    return path.isAbsolute(setting) ? [setting] : onPath(setting);
  } else if (!vscode.workspace.isTrusted) {
    // The setting is the user's own, but the workspace would supply the file.
    throw new Error(`The TableGen server "${setting}" is in a workspace that is not trusted.`);
  }
  const folder = vscode.workspace.workspaceFolders?.[0];
  return folder ? [path.join(folder.uri.fsPath, setting)] : [];
}

/** The bundled program may be for another processor, or need a newer C library. */
async function defaultProgram(extension: vscode.Uri, log: vscode.LogOutputChannel) {
  const bundled = path.join(extension.fsPath, "server", `tdls${SUFFIX}`);
  try {
    await promisify(execFile)(bundled, ["--version"], { timeout: VERSION_TIMEOUT_MS });
    return bundled;
  } catch (error) {
    log.warn(`The bundled server cannot start, so PATH is tried. ${messageOf(error)}`);
    return firstProgram(onPath("tdls"));
  }
}

/** The absolute path of the server. What it throws is for the user. */
export async function findProgram(
  extension: vscode.Uri,
  log: vscode.LogOutputChannel,
): Promise<string> {
  // VS Code hides an untrusted workspace's value: see `restrictedConfigurations`.
  const setting = vscode.workspace.getConfiguration("tdls").get("server.path", "").trim();
  const program = await (setting
    ? firstProgram(meanings(setting))
    : defaultProgram(extension, log));
  if (program === undefined) {
    throw new Error(
      setting
        ? `The TableGen server "${setting}" is not a program. Mend or clear tdls.server.path.`
        : "The bundled TableGen server cannot start. Put tdls on PATH, or set tdls.server.path.",
    );
  }
  return program;
}

/** Throws if the user's own `llc` would lead into a workspace that is not trusted. */
export function checkLlc(): void {
  const setting = vscode.workspace.getConfiguration("tdls").get("llc", "");
  if (isInWorkspace(setting) && !vscode.workspace.isTrusted) {
    throw new Error(`The llc "${setting}" is in a workspace that is not trusted.`);
  }
}
