// Drives the VSIX that TDLS_VSIX names on a copy of the example. The steps share one session.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { test } from "node:test";
import { Workbench } from "./workbench";

const vsix = process.env.TDLS_VSIX;
assert(vsix, "set TDLS_VSIX to the package to test");

const scratch = fs.mkdtempSync(path.join(tmpdir(), "tdls-vscode-"));
const project = path.join(scratch, "toy");
const workbench = new Workbench(path.join(scratch, "home"));

/** The line of the sample that the steps edit. It is blank at first. */
const SAMPLE_LINE = 5;

const MARKUP = "<img src=x>";

function placeOf(file: string, text: string): [line: number, column: number] {
  const lines = fs.readFileSync(path.join(project, file), "utf8").split("\n");
  const index = lines.findIndex((line) => line.includes(text));
  assert(index >= 0, `${file} lacks ${text}`);
  return [index + 1, (lines[index]?.indexOf(text) ?? 0) + 1];
}

/** The workspace asks for a server of its own, which notes its process id and runs the real one. */
function prepareProject(): void {
  fs.cpSync("../../examples/toy", project, { recursive: true });
  const loser = `let AddedComplexity = -1 in def "${MARKUP}" : RegReg<0x70, "odd", sub>;\n`;
  fs.appendFileSync(path.join(project, "Toy.td"), loser);
  fs.writeFileSync(path.join(project, "Other.td"), 'include "llvm/Target/Target.td"\n');
  const script = `#!/bin/sh\necho $$ > '${scratch}/pid'\nexec '${scratch}'/home/extensions/tdls.*/server/tdls\n`;
  fs.writeFileSync(path.join(project, "own-server"), script, { mode: 0o755 });
  fs.mkdirSync(path.join(project, ".vscode"));
  configureWorkspace({ "tdls.server.path": path.join(project, "own-server") });
}

function configureWorkspace(settings: Record<string, unknown>): void {
  fs.writeFileSync(path.join(project, ".vscode", "settings.json"), JSON.stringify(settings));
}

async function writeSample(dag: string): Promise<void> {
  await workbench.goTo(SAMPLE_LINE, 1);
  await workbench.replaceLine(`// @sample ${dag}`);
}

async function awaitHint(text: string): Promise<void> {
  await workbench.line("// @sample").filter({ hasText: text }).waitFor();
}

async function jump(from: [string, string], to: [string, string]): Promise<void> {
  const [line, column] = placeOf(...from);
  await workbench.goTo(line, column + from[1].length - 1);
  await workbench.page.keyboard.press("F12");
  await workbench.find(".tab.active", path.basename(to[0])).waitFor();
  await workbench.awaitCursor(placeOf(...to)[0]);
}

const inView = (selector: string, text: string) =>
  workbench.view.locator(selector).filter({ hasText: text }).first();
const statusItem = (text: string) => workbench.find(".statusbar-item[id^='tdls.']", text);
const toast = (text: string) => workbench.find(".notification-toast", text);

const STEPS: Record<string, () => Promise<void>> = {
  async "the bundled server starts, not the one that an untrusted workspace names"() {
    await workbench.start(vsix, project, "Toy.td");
    await statusItem("Toy.td").waitFor();
    await workbench.find(".statusbar-item", "Restricted Mode").waitFor();
    assert(!fs.existsSync(path.join(scratch, "pid")));
  },

  async "nor does the user's own relative path lead into an untrusted workspace"() {
    workbench.configureUser({ "tdls.server.path": "./own-server" });
    await toast("not trusted").waitFor();
    assert(!fs.existsSync(path.join(scratch, "pid")));
    workbench.configureUser({});
    await statusItem("Toy.td").waitFor();
    await workbench.command("Notifications: Clear All Notifications");
  },

  async "definition of a subregister index that a foreach made"() {
    await jump(["Toy.td", "sub_lane2"], ["Toy.td", "def sub_lane#lane"]);
  },

  async "definition of a value type"() {
    await jump(["Toy.td", "[v4i1"], ["include/llvm/Target/Target.td", "def v4i1 "]);
  },

  async "the picker changes the root"() {
    for (const [from, to] of [
      ["Toy.td", "Other.td"],
      ["Other.td", "Toy.td"],
    ] as const) {
      await statusItem(from).click();
      await workbench.pick(to);
      await statusItem(to).waitFor();
    }
  },

  async "C++ leads to a record"() {
    await workbench.open("ToyISelLowering.cpp");
    await jump(["ToyISelLowering.cpp", "Toy::MASK"], ["Toy.td", "def MASK "]);
  },

  async "a sample's hint follows an edit"() {
    await writeSample("(xor i32:$a, (i32 7))");
    await awaitHint("XORri");
    await writeSample("(add i32:$c, (mul i32:$a, i32:$b))");
    await awaitHint("ADDrr");
  },

  async "the picker adds a feature"() {
    await statusItem("No subtarget").click();
    await workbench.pick("Choose Features");
    await workbench.find(".quick-input-list .monaco-list-row", "vector").click();
    await workbench.page.keyboard.press("Enter");
    await statusItem("+vector").waitFor();
  },

  async "the picker changes the subtarget"() {
    await statusItem("+vector").click();
    await workbench.pick("toy2");
    await statusItem("toy2").waitFor();
    await awaitHint("MAC");
  },

  async "the view shades what an instruction covers"() {
    await workbench.command("TableGen: Explain Selection");
    await inView(".candidate.wins", "MAC").waitFor();
    await inView(".candidate.loses", "ADDrr").waitFor();
    const shaded = await workbench.view
      .locator(".node[data-decision='0'] text:not(.types)")
      .allTextContents();
    assert.deepEqual(shaded.sort(), ["add", "mul"]);
    const left = async (label: string) => (await inView(".node", label).boundingBox())?.x ?? NaN;
    assert((await left("$c")) < (await left("mul")) && (await left("$a")) < (await left("$b")));
  },

  async "the view follows edits, and keeps names as text"() {
    await writeSample("(addd i32:$a, i32:$b)");
    await inView(".problem", "addd").waitFor();
    await writeSample("(sub i32:$a, i32:$b)");
    await inView("main:not(.outdated) .caption", "SUBrr").waitFor();
    await inView(".candidate.loses", MARKUP).waitFor();
    assert.equal(await workbench.view.locator("img").count(), 0);
  },

  async "the view follows the theme"() {
    const fill = () =>
      inView(".node", "sub")
        .locator("rect")
        .evaluate((it) => getComputedStyle(it).fill);
    const light = await fill();
    await workbench.command("Preferences: Toggle between Light/Dark Themes");
    await workbench.view.locator("body.vscode-dark").waitFor();
    assert.notEqual(await fill(), light);
  },

  async "a click in the view goes to the pattern"() {
    await inView(".node", "sub").click();
    await workbench.awaitCursor(placeOf("Toy.td", "def SUBrr")[0]);
  },

  async "a copied dump is selected"() {
    const dump = [
      "LLVM ERROR: Cannot select: t5: i32 = sra t2, t2",
      "  t2: i32,ch = CopyFromReg t0, Register:i32 %0",
    ].join("\n");
    await workbench.page.evaluate((text) => navigator.clipboard.writeText(text), dump);
    await workbench.command("TableGen: Select Instructions for a DAG or llc Dump");
    await inView(".node.unmatched", "sra").waitFor();
  },

  async "coverage shows in the gutter"() {
    await workbench.command("TableGen: Toggle Pattern Coverage");
    await workbench.page.waitForFunction(() => {
      const marks = Array.from(document.querySelectorAll(".glyph-margin-widgets > div"));
      const icons = marks.map((mark) => getComputedStyle(mark).backgroundImage).join();
      return ["/covered", "/uncovered"].every((it) => decodeURIComponent(icons).includes(it));
    });
    await workbench.command("TableGen: Toggle Pattern Coverage");
    await workbench.page
      .locator(".glyph-margin-widgets > div")
      .first()
      .waitFor({ state: "detached" });
  },

  async "a code lens shows an expansion"() {
    await workbench.page.getByRole("button", { name: "2 records", exact: true }).first().click();
    await workbench.page
      .locator("[data-uri^='tdls-expansion'] .view-line")
      .filter({ hasText: /def\s\w+r[ri]/ })
      .first()
      .waitFor();
  },

  async "a trusted workspace chooses the server, and a crash offers a restart"() {
    await workbench.command("Workspaces: Manage Workspace Trust");
    await workbench.page
      .locator(".workspace-trust-editor")
      .getByRole("button", { name: /^Trust/ })
      .first()
      .click();
    await workbench.page.keyboard.press("Escape");
    await workbench.open("Toy.td");
    await statusItem("No subtarget").waitFor();
    process.kill(Number(fs.readFileSync(path.join(scratch, "pid"), "utf8")), "SIGKILL");
    await toast("has stopped").getByRole("button", { name: "Restart" }).click();
    await writeSample("(and i32:$a, i32:$b)");
    await awaitHint("ANDrr");
  },

  async "a missing server is reported, and mending the setting starts it"() {
    configureWorkspace({ "tdls.server.path": "./absent" });
    await toast("is not a program").getByRole("button", { name: "Open Setting" }).waitFor();
    await statusItem("tdls").waitFor();
    configureWorkspace({ "tdls.cpp.navigation": false });
    await statusItem("Toy.td").waitFor();
  },

  async "a change of settings reaches the server"() {
    configureWorkspace({ "tdls.cpp.navigation": false, "tdls.subtarget": "-mcpu=toy1" });
    await statusItem("toy1").waitFor();
  },

  async "C++ navigation can be turned off"() {
    const isOffered = async () => {
      await workbench.page
        .locator(".editor-group-container.active .view-line")
        .first()
        .click({ button: "right" });
      await workbench.page.getByRole("menuitem", { name: "Copy" }).first().waitFor();
      const count = await workbench.page
        .getByRole("menuitem", { name: "Go to Definition" })
        .count();
      await workbench.page.keyboard.press("Escape");
      return count > 0;
    };
    assert(await isOffered());
    await workbench.open("ToyISelLowering.cpp");
    assert(!(await isOffered()));
  },
};

test("the installed extension", async (context) => {
  prepareProject();
  try {
    for (const [name, step] of Object.entries(STEPS)) {
      let failure: unknown;
      await context.test(name, () =>
        step().catch(async (error: unknown) => {
          failure = error;
          await workbench.page.screenshot({ path: "dist/test/failure.png" });
          throw error;
        }),
      );
      assert.equal(failure, undefined, "the later steps need this one; see dist/test/failure.png");
    }
  } finally {
    await workbench.stop();
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
});
