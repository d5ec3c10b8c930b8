// Drives the VSIX that TDLS_VSIX names on a copy of the example. The steps share one session.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { test } from "node:test";
import { persist, Workbench } from "./workbench";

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
  fs.cpSync("../fixtures", project, { recursive: true });
  const loser = `let AddedComplexity = -1 in def "${MARKUP}" : RegReg<0x70, "odd", sub>;\n`;
  fs.appendFileSync(path.join(project, "Toy.td"), loser);
  fs.writeFileSync(path.join(project, "Unrelated.td"), 'include "llvm/Target/Target.td"\n');
  const samples = 'include "Toy.td"\n// @sample (srl i32:$a, i32:$b) => SRLrr\n';
  fs.mkdirSync(path.join(project, "samples"));
  fs.writeFileSync(path.join(project, "samples", "more.td"), samples);
  const script = `#!/bin/sh\necho $$ > '${scratch}/pid'\nexec '${scratch}'/home/extensions/tdls.*/server/tdls\n`;
  fs.writeFileSync(path.join(project, "own-server"), script, { mode: 0o755 });
  fs.mkdirSync(path.join(project, ".vscode"));
  fs.writeFileSync(path.join(project, "tdls.toml"), 'llc = "./llc"\n');
  configureWorkspace({
    "tdls.server.path": path.join(project, "own-server"),
    "tdls.llc": path.join(project, "llc"),
    "tdls.trustWorkspace": true,
  });
  const git = (...words: string[]) => execFileSync("git", words, { cwd: project });
  git("init", "-q");
  git("add", ".");
  git("-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-qm", "Start");
}

function llcRuns(): number {
  const notes = path.join(project, "llc.runs");
  return fs.existsSync(notes) ? fs.readFileSync(notes, "utf8").trim().split("\n").length : 0;
}

function signalServer(signal: NodeJS.Signals): void {
  process.kill(Number(fs.readFileSync(path.join(scratch, "pid"), "utf8")), signal);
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
const openPicker = (text: string) =>
  persist(async (briefly) => {
    await statusItem(text).click(briefly);
    await workbench.page.locator(".quick-input-box input").waitFor(briefly);
  });
const toast = (text: string) => workbench.find(".notification-toast", text);

const marks = () => workbench.page.locator(".glyph-margin-widgets > div");
const inExpansion = (text: string) =>
  workbench.find("[data-uri^='tdls-expansion'] .view-line", text);
const inReport = (text: string) => workbench.find("[data-uri^='tdls-effect'] .view-line", text);
const gone = { state: "hidden" } as const;

const SELECT_DUMP = "TableGen: Select Instructions for a DAG or llc Dump";
const CLEAR_TOASTS = "Notifications: Clear All Notifications";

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
    await workbench.command(CLEAR_TOASTS);
  },

  async "definition of a subregister index that a foreach made"() {
    await jump(["Toy.td", "sub_lane2"], ["Toy.td", "def sub_lane#lane"]);
  },

  async "definition of a value type"() {
    await jump(["Toy.td", "[v4i1"], ["include/llvm/Target/Target.td", "def v4i1 "]);
  },

  async "the picker changes the root"() {
    for (const [from, to] of [
      ["Toy.td", "Unrelated.td"],
      ["Unrelated.td", "Toy.td"],
    ] as const) {
      await openPicker(from);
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

  async "the status bar has the subtarget that is written above the cursor"() {
    await workbench.goTo(...placeOf("Toy.td", "=> MAC"));
    await statusItem("toy2").waitFor();
    await workbench.goTo(SAMPLE_LINE, 1);
    await statusItem("No subtarget").waitFor();
  },

  async "typed flags may be bare features, but not an unknown processor"() {
    await openPicker("No subtarget");
    await workbench.pick("Type Flags");
    await workbench.find(".quick-input-message", "-mcpu=NAME").waitFor();
    const box = workbench.page.locator(".quick-input-box input");
    await box.fill("-mcpu=toy9");
    await box.press("Enter");
    await workbench.find(".quick-input-message", "toy9").waitFor();
    await box.fill("+mul");
    await box.press("Enter");
    await statusItem("+mul").waitFor();
  },

  async "the picker adds a feature"() {
    await openPicker("+mul");
    await workbench.pick("Choose Features");
    await workbench.find(".quick-input-list .monaco-list-row", "vector").click();
    await workbench.page.keyboard.press("Enter");
    await statusItem("+mul,+vector").waitFor();
  },

  async "the picker changes the subtarget"() {
    await openPicker("+vector");
    await workbench.pick("toy2");
    await statusItem("toy2").waitFor();
    await awaitHint("MAC");
  },

  async "the view shades what an instruction covers"() {
    await workbench.command("TableGen: Explain Selection");
    await inView(".candidate.wins", "MAC").waitFor();
    await inView(".candidate.loses", "ADDrr").waitFor();
    await inView(".target", "Toy, -mcpu=toy2").waitFor();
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

  async "the view follows a pasted sample, though the cursor ends up below it"() {
    await workbench.copy("// @sample (or i32:$a, i32:$b)\n");
    await workbench.goTo(SAMPLE_LINE + 1, 1);
    await workbench.page.keyboard.press("Control+V");
    await inView("main:not(.outdated) .caption", "ORrr").waitFor();
    await workbench.page.keyboard.press("Control+Z");
    await inView(".problem", "The sample is gone").waitFor();
    await workbench.goTo(SAMPLE_LINE, 1);
    await inView("main:not(.outdated) .caption", "SUBrr").waitFor();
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
    const [line] = placeOf("Toy.td", "def SUBrr");
    await persist(async (briefly) => {
      await inView(".node", "sub").click(briefly);
      await workbench.awaitCursor(line, briefly);
    });
  },

  async "a dump names its target, which need not be open"() {
    await workbench.copy(fs.readFileSync(path.join(project, "tiny-crash.txt"), "utf8"));
    await workbench.command(SELECT_DUMP);
    await inView(".target", "Tiny, ").waitFor();
    await inView(".candidate.wins", "FLIP").waitFor();
  },

  async "an untrusted workspace can neither choose llc nor declare itself trusted"() {
    await workbench.open("two.ll");
    await workbench.command("TableGen: Explain Selection");
    await toast("llc").waitFor();
    await inView(".problem", "llc").waitFor();
    assert.equal(llcRuns(), 0);
    await workbench.command(CLEAR_TOASTS);
  },

  async "the user is asked for the target of a dump that names none, and told a remedy once"() {
    const dump = [
      "LLVM ERROR: Cannot select: t5: i32 = mul t2, t2",
      "  t2: i32,ch = CopyFromReg t0, Register:i32 %0",
      "0.\tProgram arguments: llc -mcpu=generic a.ll",
    ];
    await workbench.copy(dump.join("\n"));
    await workbench.command(SELECT_DUMP);
    await workbench.find(".quick-input-list .monaco-list-row", "Tiny.td").waitFor();
    await workbench.pick("Toy.td");
    await inView(".node.unmatched", "mul").waitFor();
    const text = await workbench.view.locator("main").innerText();
    assert.equal(text.match(/\+mul would give|With \+mul/g)?.length, 1, text);
    await workbench.open("Toy.td");
  },

  async "coverage shows in the gutter"() {
    await workbench.goTo(...placeOf("Toy.td", "=> MAC"));
    await workbench.command("TableGen: Toggle Pattern Coverage");
    await workbench.page.waitForFunction(() => {
      const marks = Array.from(document.querySelectorAll(".glyph-margin-widgets > div"));
      const icons = marks.map((mark) => getComputedStyle(mark).backgroundImage).join();
      return ["/covered", "/uncovered"].every((it) => decodeURIComponent(icons).includes(it));
    });
    await workbench.command("TableGen: Toggle Pattern Coverage");
    await marks().first().waitFor(gone);
  },

  async "a trusted workspace chooses the server, and the subtarget outlives the restart"() {
    await workbench.command("Workspaces: Manage Workspace Trust");
    await workbench.page
      .locator(".workspace-trust-editor")
      .getByRole("button", { name: /^Trust/ })
      .first()
      .click();
    await workbench.page.keyboard.press("Escape");
    await workbench.open("Toy.td");
    await writeSample("(add i32:$c, (mul i32:$a, i32:$b))");
    await awaitHint("MAC");
    await statusItem("toy2").waitFor();
    assert(fs.existsSync(path.join(scratch, "pid")));
  },

  async "llc lowers the function at the cursor, and only on command"() {
    await workbench.open("two.ll");
    await workbench.goTo(...placeOf("two.ll", "sub i32"));
    await workbench.command("TableGen: Explain Selection");
    await inView("main:not(.outdated) .candidate.wins", "SUBrr").waitFor();
    assert.equal(await workbench.view.locator("article").count(), 1);
    // One command may take several, since the server starts again if a file changes meanwhile.
    const runs = llcRuns();
    await workbench.open("Toy.td");
    await workbench.goTo(...placeOf("Toy.td", "def FeatureMul"));
    await workbench.page.keyboard.insertText(" ");
    await inView(".problem", "runs llc again").waitFor();
    assert.equal(llcRuns(), runs);
  },

  async "a silent server and a crash outdate the view and the marks"() {
    await workbench.goTo(...placeOf("Toy.td", "=> MAC"));
    await workbench.command("TableGen: Toggle Pattern Coverage");
    await marks().first().waitFor();
    await inView("main:not(.outdated) .caption", "MAC").waitFor();
    signalServer("SIGSTOP");
    await workbench.page.keyboard.insertText(" ");
    await inView("main.outdated", "MAC").waitFor();
    await marks().first().waitFor(gone);
    await inView(".problem", "does not answer").waitFor();
    await toast("does not answer").waitFor();
    await statusItem("tdls").waitFor();
    signalServer("SIGKILL");
    await inView(".problem", "has stopped").waitFor();
    await toast("has stopped").getByRole("button", { name: "Restart" }).click();
    await inView("main:not(.outdated) .caption", "MAC").waitFor();
    await marks().first().waitFor();
    await workbench.command(CLEAR_TOASTS);
    await workbench.open("Toy.td");
  },

  async "the report of the changes follows edits"() {
    await workbench.command("TableGen: Show Effect of My Changes");
    await inReport("Changes since").or(inReport("Nothing has changed")).waitFor();
    assert.equal(await inReport("SUBrr").count(), 0);
    const [line, column] = placeOf("Toy.td", '06, "sub"');
    await workbench.goTo(line, column);
    await workbench.page.keyboard.press("Delete");
    await workbench.page.keyboard.insertText("6");
    await inReport("SUBrr").waitFor();
  },

  async "a code lens shows an expansion"() {
    await workbench.goTo(...placeOf("Toy.td", "foreach lane"));
    const lens = workbench.page.getByRole("button", { name: "4 records", exact: true }).first();
    await persist(async (briefly) => {
      await lens.click(briefly);
      await inExpansion("def sub_lane0").waitFor(briefly);
    });
  },

  async "an expansion has its name, and follows its statement"() {
    const [line, column] = placeOf("Toy.td", 'shl", shl');
    await workbench.goTo(line, column);
    await workbench.command("TableGen: Show Expansion");
    await workbench.find(".tab.active", "SHL").waitFor();
    await workbench.page.keyboard.insertText("x");
    await inExpansion('"xshl"').waitFor();
    await workbench.page.keyboard.press("Control+Shift+K");
    await inExpansion("OUT OF DATE. The statement is gone").waitFor();
    await workbench.page.keyboard.press("Control+Z");
    await inExpansion("OUT OF DATE").waitFor(gone);
    await workbench.page.keyboard.press("Control+S");
    await workbench.page.locator(".tab.dirty").waitFor(gone);
  },

  async "an expansion and the subtarget outlive a reload"() {
    await workbench.reload();
    await inExpansion('"xshl"').waitFor();
    await workbench.open("Toy.td");
    await workbench.goTo(1, 1);
    await openPicker("toy2");
    await workbench.pick("Use the Configured Subtarget");
    await statusItem("No subtarget").waitFor();
  },

  async "an expansion leads to definitions"() {
    const name = inExpansion("def SHL").getByText(/^SHLr[ri]$/);
    await persist(async (briefly) => {
      await name.click(briefly);
      await workbench.page.keyboard.press("F12");
      await workbench.awaitCursor(placeOf("Toy.td", "def rr")[0], briefly);
    });
    await workbench.command("View: Close All Editors");
    await workbench.open("Toy.td");
    await workbench.goTo(1, 1);
  },

  async "a listed file of samples has its target's coverage"() {
    fs.appendFileSync(path.join(project, "tdls.toml"), 'samples = ["samples"]\n');
    await workbench.goTo(...placeOf("Toy.td", "defm SRL"));
    await workbench.line("defm SRL").filter({ hasText: "wins" }).waitFor();
    await workbench.command("TableGen: Toggle Pattern Coverage");
    const count = statusItem("/");
    const ofTarget = (await count.innerText()).trim();
    await workbench.open("more.td");
    await awaitHint("✓");
    await statusItem(ofTarget).waitFor();
    await workbench.command("TableGen: Toggle Pattern Coverage");
    await workbench.open("Toy.td");
    await workbench.goTo(1, 1);
  },

  async "a field that is declared again becomes a let, and is an override"() {
    const text = "class A { int Width = 1; }\ndef B : A {\n  int Width = 2;\n}\n";
    fs.writeFileSync(path.join(project, "Unrelated.td"), text);
    await workbench.open("Unrelated.td");
    await workbench.find(".editor-group-container.active .view-line", "Width = 2").waitFor();
    await workbench.page.locator(".squiggly-warning").first().waitFor();
    await workbench.goTo(1, 16);
    await workbench.command("Go to Implementations");
    await workbench.awaitCursor(3);
    await workbench.command("Quick Fix");
    await workbench.find(".action-widget .monaco-list-row.focused", "let").waitFor();
    await workbench.page.keyboard.press("Enter");
    await workbench.line("let Width = 2").waitFor();
    await workbench.open("Toy.td");
  },

  async "a missing server is reported, but not while its path is being typed"() {
    configureWorkspace({});
    workbench.configureUser({ "tdls.server.path": "./absent" });
    const error = toast("is not a program");
    await error.getByRole("button", { name: "Open Setting" }).click();
    const box = workbench.page.locator(".settings-editor [data-key='tdls.server.path'] input");
    for (const typed of ["./ab", "./abs"]) {
      await box.fill(typed);
      await workbench.awaitLog(`"${typed}" is not a program`);
    }
    assert.equal(await error.count(), 0);
    await workbench.page.keyboard.press("Escape");
    await workbench.open("Toy.td");
    await toast('"./abs" is not a program').waitFor();
    assert.equal(await toast('"./ab"').count(), 0);
    await statusItem("tdls").waitFor();
    await workbench.command(CLEAR_TOASTS);
  },

  async "if the bundled server cannot start, the one on PATH does"() {
    const extensions = path.join(scratch, "home", "extensions");
    const own = fs.readdirSync(extensions).find((name) => name.startsWith("tdls.")) ?? "";
    const bundled = path.join(extensions, own, "server", "tdls");
    fs.renameSync(bundled, path.join(workbench.programs, "tdls"));
    fs.writeFileSync(bundled, "#!/bin/sh\nexit 127\n", { mode: 0o755 });
    workbench.configureUser({ "tdls.cpp.navigation": false, "tdls.subtarget": "-mcpu=toy1" });
    await statusItem("toy1").waitFor();
  },

  async "a setting from the start can be cleared, and messages can be traced"() {
    workbench.configureUser({ "tdls.cpp.navigation": false, "tdls.trace.server": "messages" });
    await statusItem("No subtarget").waitFor();
    await workbench.awaitLog("Sending request 'tdls/subtargetAt");
  },

  async "C++ navigation can be turned off"() {
    const isOffered = async () => {
      const line = workbench.page.locator(".editor-group-container.active .view-line").first();
      await persist(async (briefly) => {
        await line.click({ button: "right", ...briefly });
        await workbench.page.getByRole("menuitem", { name: "Copy" }).first().waitFor(briefly);
      });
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
