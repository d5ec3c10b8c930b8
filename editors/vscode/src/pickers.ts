// Choosing a text's target, and a file's root and subtarget.

import * as path from "node:path";
import * as vscode from "vscode";
import { messageOf } from "./client";
import type { Subtargets } from "./protocol";
import type { Server } from "./server";

function rootItem(root: string, remark = "") {
  const uri = vscode.Uri.parse(root);
  const description = vscode.workspace.asRelativePath(uri) + remark;
  return { label: path.posix.basename(uri.path), description, root };
}

/** A TableGen file of the target that a dump or IR is for. Undefined if the user gives up. */
export async function chooseTarget(server: Server, text: string): Promise<vscode.Uri | undefined> {
  const active = vscode.window.activeTextEditor?.document.uri;
  const files = vscode.workspace.textDocuments.map(({ uri }) => uri);
  const near = [active, vscode.workspace.workspaceFolders?.[0]?.uri, ...files].find(
    (uri) => uri?.scheme === "file",
  );
  const { roots, sure } = near ? await server.targets(near, text) : { roots: [], sure: false };
  const own = active && server.status(active)?.root;
  const [first] = roots;
  if (own !== undefined && (!sure || own === first)) {
    return active;
  } else if (first === undefined) {
    throw new Error("No target was found. Open its folder, or one of its TableGen files.");
  } else if (sure || roots.length === 1) {
    return vscode.Uri.parse(first);
  }
  const picked = await vscode.window.showQuickPick(
    roots.map((root) => rootItem(root)),
    { placeHolder: "The text does not say which target it is for", matchOnDescription: true },
  );
  return picked && vscode.Uri.parse(picked.root);
}

export async function chooseRoot(server: Server, document: vscode.Uri): Promise<void> {
  const roots = await server.request("tdls/roots", document, {});
  const current = server.status(document)?.root;
  const items = roots.map((root) => rootItem(root, root === current ? " (current)" : ""));
  const automatic = { label: "Automatic", description: "Leave it to the server", root: null };
  const picked = await vscode.window.showQuickPick([...items, automatic], {
    placeHolder: "The root inside which this file is analysed",
    matchOnDescription: true,
  });
  if (picked) {
    await server.request("tdls/setRoot", document, { root: picked.root });
  }
}

interface Subtarget {
  processor: string | undefined;
  /** Each with its sign. */
  features: string[];
  /** `-mtriple` and the like. */
  others: string[];
}

function parse(flags: string): Subtarget {
  const features = [...flags.matchAll(/-mattr=(\S+)/g)].flatMap((it) => it[1]?.split(",") ?? []);
  const others = flags.split(/\s+/).filter((it) => !/-m(cpu|attr)=/.test(it));
  return { processor: /-mcpu=(\S+)/.exec(flags)?.[1], features, others };
}

function format({ processor, features, others }: Subtarget): string | null {
  const flags = [
    ...others,
    processor && `-mcpu=${processor}`,
    features.length > 0 && `-mattr=${features.join(",")}`,
  ];
  return flags.filter(Boolean).join(" ") || null;
}

async function chooseFeatures(known: Subtargets, current: Subtarget) {
  const items = known.features.map(({ name, description }) => ({
    label: name,
    description: description ?? "",
    picked: current.features.includes(`+${name}`),
  }));
  const picked = await vscode.window.showQuickPick(items, {
    placeHolder: "Features to add to those of the processor",
    canPickMany: true,
    matchOnDescription: true,
  });
  if (!picked) {
    return undefined;
  }
  const removed = current.features.filter((it) => it.startsWith("-"));
  return format({ ...current, features: [...removed, ...picked.map((it) => `+${it.label}`)] });
}

/** Stays open until the server accepts the flags, so that a slip can be mended. */
function typeFlags(server: Server, document: vscode.Uri, flags: string): undefined {
  const box = vscode.window.createInputBox();
  box.value = flags;
  box.prompt = "-mcpu=NAME -mattr=+a,-b, or only +a,-b";
  box.onDidChangeValue(() => (box.validationMessage = undefined));
  box.onDidHide(() => box.dispose());
  box.onDidAccept(async () => {
    box.busy = true;
    try {
      await server.setSubtarget(document, box.value.trim() || null);
      box.hide();
    } catch (error) {
      box.busy = false;
      box.validationMessage = messageOf(error);
    }
  });
  box.show();
}

/** Its flags: null for the configured ones, and undefined if there is nothing to set. */
type Choice = string | null | undefined;

export async function chooseSubtarget(server: Server, document: vscode.Uri): Promise<void> {
  const known = await server.request("tdls/subtargets", document, {});
  if (!known) {
    throw new Error("This file has no root.");
  }
  const flags = server.status(document)?.subtarget ?? "";
  const current = parse(flags);
  const items: (vscode.QuickPickItem & { choose?: () => Choice | Thenable<Choice> })[] = [
    {
      label: "$(checklist) Choose Features…",
      description: current.features.join(","),
      choose: () => chooseFeatures(known, current),
    },
    {
      label: "$(edit) Type Flags…",
      choose: () => typeFlags(server, document, flags),
    },
    { label: "$(discard) Use the Configured Subtarget", choose: () => null },
    { label: "Processors", kind: vscode.QuickPickItemKind.Separator },
    ...known.processors.map((processor) => ({
      label: processor,
      description: processor === current.processor ? "(current)" : "",
      choose: () => format({ ...current, processor }),
    })),
  ];
  const placeHolder = "The subtarget for samples that no @subtarget precedes";
  const subtarget = await (await vscode.window.showQuickPick(items, { placeHolder }))?.choose?.();
  if (subtarget !== undefined) {
    await server.setSubtarget(document, subtarget);
  }
}
