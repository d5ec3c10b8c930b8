//! The example target in a git repository, with lit tests and a mock `llc`.
//!
//! The mock logs what a test's comments say, in the form that LLVM 20 has. The instructions there
//! are those that the patterns of the example call for.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::tree::Tree;

/// The exit status, standard output and standard error. `command` is split at spaces, and the root
/// goes after its first word.
pub fn tdls(tree: &Tree, command: &str) -> (i32, String, String) {
    let mut words = command.split(' ');
    let mut tdls = Command::new(env!("CARGO_BIN_EXE_tdls"));
    tdls.args(words.next()).arg("Toy.td").args(words);
    let output = tdls.current_dir(&tree.top).env_remove("CLICOLOR_FORCE").output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

/// What a command prints that must succeed.
pub fn output(tree: &Tree, command: &str) -> String {
    let (status, output, errors) = tdls(tree, command);
    assert_eq!(status, 0, "{command}: {errors}");
    output
}

pub fn json(tree: &Tree, command: &str) -> Value {
    serde_json::from_str(&output(tree, &format!("{command} --json"))).unwrap()
}

#[track_caller]
pub fn assert_fails(tree: &Tree, command: &str, status: i32, message: &str) {
    let (found, _, errors) = tdls(tree, command);
    assert!(found == status && errors.contains(message), "{command}: {found}, {errors}");
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

/// One field of each item of a list.
pub fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

/// A function of one block. `t2` and `t4` are its arguments, and `t9` its result.
pub fn function(name: &str, nodes: &str, selected: &str) -> String {
    traced_function(name, nodes, "", selected)
}

/// `trace` is what `llc` logs between the two DAGs.
pub fn traced_function(name: &str, nodes: &str, trace: &str, selected: &str) -> String {
    let dag = |heading: &str, nodes: &str| {
        let lines = ["t0: ch,glue = EntryToken", "t2: i32,ch = CopyFromReg t0, Register:i32 %0"];
        let lines = lines.into_iter().chain(["t4: i32,ch = CopyFromReg t0, Register:i32 %1"]);
        let lines = lines.chain(nodes.split("; "));
        let lines = lines.chain(["t10: ch,glue = CopyToReg t0, Register:i32 $r1, t9"]);
        let lines: Vec<_> = lines.map(|line| format!("  {line}\n")).collect();
        let count = format!("SelectionDAG has {} nodes:", lines.len());
        format!("{heading} selection DAG: %bb.0 '{name}:'\n{count}\n{}\n", lines.concat())
    };
    let log = dag("Optimized legalized", nodes) + trace + &dag("Selected", selected);
    let log: String = log.lines().map(|line| format!("; LOG: {line}\n")).collect();
    format!("define i32 @{name}(i32 %a, i32 %b) {{\n{log}}}\n")
}

pub const RUN: &str = "; RUN: llc -mtriple=toy -mcpu=toy2 < %s | FileCheck %s\n";

impl Tree {
    /// The example with the mock as `bin/llc`, and three functions in two tests.
    #[cfg(unix)]
    pub fn with_tests() -> Self {
        let tree = Self::example();
        tree.write("tdls.toml", "llc = \"bin/llc\"\nrecording = \"recording\"\n");
        tree.link_llc("bin/llc");
        let difference = function("difference", "t9: i32 = sub t2, t4", "t9: i32 = SUBrr t2, t4");
        let fused = function(
            "fused",
            "t5: i32 = mul t2, t4; t9: i32 = add t5, t2",
            "t9: i32 = MAC t2, t2, t4",
        );
        tree.write("test/arithmetic.ll", &format!("{RUN}{difference}{fused}"));
        let back = function("back", "t9: i32 = sub t4, t2", "t9: i32 = SUBrr t4, t2");
        tree.write("test/more/back.ll", &format!("{RUN}{back}"));
        tree.commit();
        tree
    }

    #[cfg(unix)]
    pub fn link_llc(&self, name: &str) {
        self.write(&format!("{name}.runs"), "");
        std::os::unix::fs::symlink(fixture("llc"), self.top.join(name)).unwrap();
    }

    pub fn git(&self, command: &str) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        git.args(["-c", "commit.gpgsign=false"]).args(command.split(' '));
        let output = git.current_dir(&self.top).output().unwrap();
        assert!(output.status.success(), "git {command}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn commit(&self) {
        ["init -q", "add .", "commit -qm text"].iter().for_each(|step| _ = self.git(step));
    }

    /// Changes the only place of the root that has this text.
    #[track_caller]
    pub fn edit(&self, old: &str, new: &str) {
        let text = self.read("Toy.td");
        assert_eq!(text.matches(old).count(), 1, "{old}");
        self.write("Toy.td", &text.replace(old, new));
    }

    pub fn append(&self, text: &str) {
        self.write("Toy.td", &(self.read("Toy.td") + text + "\n"));
    }
}

pub fn fixture(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/program/fixtures").join(name)
}
