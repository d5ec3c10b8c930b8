// Choosing a file's root and subtarget.

import * as path from "node:path";
import * as vscode from "vscode";
import type { Subtargets } from "./protocol";
import type { Server } from "./server";

export async function chooseRoot(server: Server, document: vscode.Uri): Promise<void> {
  const roots = await server.request("tdls/roots", document, {});
  const items = roots.map((root) => {
    const uri = vscode.Uri.parse(root);
    const current = root === server.status(document)?.root ? " (current)" : "";
    const description = vscode.workspace.asRelativePath(uri) + current;
    return { label: path.posix.basename(uri.path), description, root };
  });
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

/** Its flags: null for the configured ones, and undefined if the user gives up. */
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
      choose: () => vscode.window.showInputBox({ value: flags, prompt: "-mcpu=NAME -mattr=+a,-b" }),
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
    await server.request("tdls/setSubtarget", document, {
      subtarget: subtarget === "" ? null : subtarget,
    });
  }
}
